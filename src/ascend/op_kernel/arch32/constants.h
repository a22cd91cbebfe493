// Written by src/ascend/constants.sollya: change that, and run tools/generate_constants.py.
#ifndef LOGADDEXP_ARCH32_CONSTANTS_H
#define LOGADDEXP_ARCH32_CONSTANTS_H

#include "basics.h"

// clang-format off
namespace logaddexp {
namespace ascend {

// log(1 + t) for 0 <= t <= 1.0003, with certified relative errors.
template <Base kBase>
struct AtanhConstants;

template <>
struct AtanhConstants<Base::e> {
  // With s = t / (2 + t): slope s + s^3 scale ((s^2 + shift)^2 + offset), within 3.3 2^-24.
  static constexpr float kSeriesSlope = 0x1p1f;
  static constexpr float kSeriesScale = 0x1.5c047ep-2f;
  static constexpr float kSeriesShift = 0x1.2a8e24p-1f;
  static constexpr float kSeriesOffset = 0x1.9f2beap0f;
  // With s = t / (divisor + t): slope s + residue s / (s^2 - pole). With the rounding of the
  // gap, within 15.7 2^-24.
  static constexpr float kRationalDivisor = 0x1.000256p1f;
  static constexpr float kRationalSlope = 0x1.d468cp-1f;
  static constexpr float kRationalResidue = -0x1.c4a41cp0f;
  static constexpr float kRationalPole = 0x1.a119b8p0f;
  static constexpr float kRationalError = 0x1.f6p-21f;
  // That over s / (pole - s^2), at most.
  static constexpr float kTermPerPart = 0x1.a2p1f;
};

template <>
struct AtanhConstants<Base::two> {
  // With s = t / (2 + t): slope s + s^3 scale ((s^2 + shift)^2 + offset), within 3.2 2^-24.
  static constexpr float kSeriesSlope = 0x1.715476p1f;
  static constexpr float kSeriesScale = 0x1.f63cc2p-2f;
  static constexpr float kSeriesShift = 0x1.2a726p-1f;
  static constexpr float kSeriesOffset = 0x1.9f14ecp0f;
  // With s = t / (divisor + t): slope s + residue s / (s^2 - pole). With the rounding of the
  // gap, within 15.5 2^-24.
  static constexpr float kRationalDivisor = 0x1.000256p1f;
  static constexpr float kRationalSlope = 0x1.51e2c4p0f;
  static constexpr float kRationalResidue = -0x1.4682f2p1f;
  static constexpr float kRationalPole = 0x1.a119b8p0f;
  static constexpr float kRationalError = 0x1.fp-21f;
  // That over s / (pole - s^2), at most.
  static constexpr float kTermPerPart = 0x1.2ep2f;
};

constexpr float kLn2 = 0x1.62e43p-1f;

// A constant as two short parts, whose products with short numbers are exact, and the rest.
struct Parts {
  float head;
  float middle;
  float rest;
};

// ln 2 as a multiple of 2^-15, and what is left as multiples of 2^-26 and 2^-38.
constexpr float kLn2Lead = 0x1.62e4p-1f;
constexpr float kLn2Head = 0x1.8p-20f;
constexpr float kLn2Middle = -0x1.06p-29f;
constexpr float kLn2Rest = 0x1.cf79acp-40f;

template <Base kBase>
struct SecondStageConstants;

template <>
struct SecondStageConstants<Base::e> {
  static constexpr float kLnBase = 0x1p0f;
  // -L = linear z + square z^2 + z (z - root1) (z - root2) (q0 + q1 z + q2 z^2), within 0.4 2^-46.
  __aicore__ static inline Parts linear() { return {-0x1.558p-5f, 0x1.5f4p-16f, 0x1.c0eaf8p-28f}; }
  __aicore__ static inline Parts square() { return {0x1.8p-12f, -0x1.7fp-16f, 0x1.0fa5b8p-28f}; }
  static constexpr float kRoot1 = 0x1.ep-3f;
  static constexpr float kRoot2 = 0x1.ep-2f;
  static constexpr float kQ0 = -0x1.6d0b9p-18f;
  static constexpr float kQ1 = 0x1.b5946p-24f;
  static constexpr float kQ2 = -0x1.161dfap-29f;
  // -1 / ln(base), and half of its opposite as a short part and the rest.
  __aicore__ static inline Parts log_slope() { return {-0x1p0f, 0x0p0f, 0x0p0f}; }
  static constexpr float kHalfSlope = 0x1p-1f;
  static constexpr float kHalfSlopeRest = 0x0p0f;
  // base^-shift is about 2^-122. The factor is that times 2^64 / ln(base).
  static constexpr float kTinyShift = 0x1.52p6f;
  static constexpr float kTinyFactor = 0x1.10e85cp-58f;
  // log(j / 256 / ln(base)) for j from 128 to 256, as a multiple of 2^-24 and the rest.
  __aicore__ static inline float table(uint32_t i) {
    constexpr float kValues[] = {
        -0x1.62e43p-1f, 0x1.05c61p-29f, -0x1.5ee82ap-1f, -0x1.448324p-26f,
        -0x1.5af406p-1f, 0x1.e4db1p-28f, -0x1.5707a2p-1f, -0x1.aee31ap-27f,
        -0x1.5322e2p-1f, -0x1.a19e16p-27f, -0x1.4f45a8p-1f, -0x1.ad270cp-28f,
        -0x1.4b6fd6p-1f, -0x1.f2e184p-26f, -0x1.47a152p-1f, -0x1.fa28b4p-27f,
        -0x1.43dap-1f, 0x1.a0db88p-26f, -0x1.4019c2p-1f, -0x1.25ca94p-29f,
        -0x1.3c608p-1f, -0x1.86d7f6p-26f, -0x1.38ae22p-1f, 0x1.1cd124p-26f,
        -0x1.35028ap-1f, -0x1.b3b19p-26f, -0x1.315da4p-1f, -0x1.0d01a2p-27f,
        -0x1.2dbf56p-1f, 0x1.09e418p-26f, -0x1.2a2786p-1f, -0x1.a1d82p-26f,
        -0x1.269622p-1f, 0x1.d9648ep-26f, -0x1.230b0ep-1f, 0x1.d050dap-27f,
        -0x1.1f8636p-1f, 0x1.cf4d3ap-32f, -0x1.1c0784p-1f, -0x1.35ccp-26f,
        -0x1.188ee4p-1f, -0x1.e4794cp-30f, -0x1.151c4p-1f, 0x1.21ad3ep-26f,
        -0x1.11af82p-1f, -0x1.e3ad54p-28f, -0x1.0e4898p-1f, -0x1.847338p-27f,
        -0x1.0ae76ep-1f, -0x1.682a7ep-28f, -0x1.078bfp-1f, -0x1.4cf15ap-27f,
        -0x1.04360cp-1f, 0x1.89fc54p-29f, -0x1.00e5aep-1f, -0x1.6c81eap-27f,
        -0x1.fb358cp-2f, 0x1.085b78p-26f, -0x1.f4aa8p-2f, 0x1.1fce6ep-26f,
        -0x1.ee2a14p-2f, -0x1.6b413ep-26f, -0x1.e7b42cp-2f, -0x1.eed6bap-29f,
        -0x1.e148ap-2f, -0x1.a2726cp-26f, -0x1.dae754p-2f, -0x1.0992c2p-27f,
        -0x1.d49024p-2f, -0x1.b7be9ap-28f, -0x1.ce42fp-2f, -0x1.806474p-26f,
        -0x1.c7ff9cp-2f, -0x1.d15532p-28f, -0x1.c1c608p-2f, 0x1.6c05c6p-26f,
        -0x1.bb961p-2f, -0x1.b80e3p-26f, -0x1.b56fap-2f, -0x1.118a42p-28f,
        -0x1.af5294p-2f, -0x1.248cdep-26f, -0x1.a93ed4p-2f, 0x1.ba930ep-29f,
        -0x1.a3344p-2f, -0x1.127d3cp-29f, -0x1.9d32cp-2f, 0x1.5ea12cp-26f,
        -0x1.973a34p-2f, -0x1.89ab56p-29f, -0x1.914a88p-2f, 0x1.ca4098p-26f,
        -0x1.8b639cp-2f, 0x1.774d2p-26f, -0x1.858558p-2f, 0x1.12468p-27f,
        -0x1.7fafa4p-2f, 0x1.09fabap-28f, -0x1.79e268p-2f, 0x1.78304cp-26f,
        -0x1.741d88p-2f, 0x1.27308ap-27f, -0x1.6e60fp-2f, 0x1.950e68p-26f,
        -0x1.68ac84p-2f, 0x1.6395ecp-30f, -0x1.63003p-2f, -0x1.67558ap-27f,
        -0x1.5d5bdcp-2f, -0x1.f595f2p-26f, -0x1.57bf74p-2f, -0x1.3c8d2p-26f,
        -0x1.522aep-2f, -0x1.ce28f6p-28f, -0x1.4c9e08p-2f, -0x1.e172c4p-26f,
        -0x1.4718dcp-2f, -0x1.38e20ep-29f, -0x1.419b44p-2f, 0x1.c2a174p-26f,
        -0x1.3c2528p-2f, 0x1.1999dp-27f, -0x1.36b678p-2f, 0x1.283ddep-27f,
        -0x1.314f2p-2f, 0x1.e2ca32p-26f, -0x1.2bef08p-2f, 0x1.91b656p-29f,
        -0x1.26962p-2f, -0x1.134dbap-26f, -0x1.214458p-2f, 0x1.2f1472p-26f,
        -0x1.1bf998p-2f, 0x1.ca5946p-26f, -0x1.16b5ccp-2f, -0x1.759f6ep-27f,
        -0x1.1178e8p-2f, -0x1.13f23ep-29f, -0x1.0c42d8p-2f, 0x1.89e9d2p-26f,
        -0x1.071388p-2f, 0x1.fb2a7ap-26f, -0x1.01eae4p-2f, -0x1.626c6ap-26f,
        -0x1.f991c8p-3f, 0x1.34c4c8p-27f, -0x1.ef5aep-3f, 0x1.b23002p-27f,
        -0x1.e530fp-3f, 0x1.8efedep-35f, -0x1.db13d8p-3f, -0x1.86a44ap-26f,
        -0x1.d1038p-3f, 0x1.b3543p-28f, -0x1.c6ffcp-3f, 0x1.c87f84p-26f,
        -0x1.bd087p-3f, -0x1.c1dec6p-26f, -0x1.b31d88p-3f, 0x1.45218ep-26f,
        -0x1.a93edp-3f, -0x1.e456dp-26f, -0x1.9f6c4p-3f, -0x1.c2259ap-29f,
        -0x1.95a5bp-3f, 0x1.1847f4p-26f, -0x1.8bebp-3f, 0x1.4c7018p-27f,
        -0x1.823c18p-3f, 0x1.aae5c4p-27f, -0x1.7898d8p-3f, -0x1.51131cp-29f,
        -0x1.6f0128p-3f, -0x1.6ead58p-28f, -0x1.6574e8p-3f, -0x1.f4609ap-26f,
        -0x1.5bf408p-3f, 0x1.4abc24p-27f, -0x1.527e6p-3f, 0x1.b5e4a8p-27f,
        -0x1.4913d8p-3f, -0x1.99dabp-30f, -0x1.3fb458p-3f, -0x1.2cc946p-26f,
        -0x1.365fc8p-3f, -0x1.80ac8p-26f, -0x1.2d161p-3f, -0x1.90d028p-28f,
        -0x1.23d71p-3f, -0x1.524e1p-26f, -0x1.1aa2b8p-3f, 0x1.dc08d6p-31f,
        -0x1.1178e8p-3f, -0x1.13f23ep-30f, -0x1.085988p-3f, -0x1.acf1dp-26f,
        -0x1.fe891p-4f, -0x1.cedeacp-27f, -0x1.ec73ap-4f, 0x1.f3d7bcp-26f,
        -0x1.da727p-4f, -0x1.8e111ap-26f, -0x1.c8858p-4f, -0x1.bc4b24p-32f,
        -0x1.b6ac9p-4f, 0x1.c94a94p-26f, -0x1.a4e76p-4f, -0x1.02c6fp-26f,
        -0x1.9335ep-4f, -0x1.756526p-26f, -0x1.8197ep-4f, -0x1.7a072p-27f,
        -0x1.700d3p-4f, -0x1.5d581cp-29f, -0x1.5e95ap-4f, -0x1.365e48p-26f,
        -0x1.4d311p-4f, -0x1.7481fap-26f, -0x1.3bdf6p-4f, 0x1.60b846p-26f,
        -0x1.2aa05p-4f, 0x1.6ee3a2p-26f, -0x1.1973cp-4f, 0x1.75cd54p-27f,
        -0x1.08599p-4f, 0x1.298718p-26f, -0x1.eea32p-5f, 0x1.ffca3cp-28f,
        -0x1.ccb74p-5f, 0x1.91126ap-28f, -0x1.aaef2p-5f, -0x1.a1f622p-26f,
        -0x1.894aap-5f, -0x1.49fb34p-29f, -0x1.67c94p-5f, -0x1.e5a976p-26f,
        -0x1.466aep-5f, -0x1.a85bc8p-26f, -0x1.252f4p-5f, 0x1.a0e5dp-26f,
        -0x1.0415ep-5f, 0x1.d862eep-27f, -0x1.c63d4p-6f, 0x1.13eb56p-26f,
        -0x1.84924p-6f, -0x1.28c8cap-26f, -0x1.432a8p-6f, -0x1.25980cp-26f,
        -0x1.02058p-6f, 0x1.a76ca8p-26f, -0x1.82448p-7f, -0x1.471146p-28f,
        -0x1.01018p-7f, 0x1.453b9p-26f, -0x1.008p-8f, -0x1.565622p-26f,
        0x0p0f, 0x0p0f,
    };
    return kValues[i];
  }
};

template <>
struct SecondStageConstants<Base::two> {
  static constexpr float kLnBase = 0x1.62e43p-1f;
  // -L = linear z + square z^2 + z (z - root1) (z - root2) (q0 + q1 z + q2 z^2), within 0.4 2^-46.
  __aicore__ static inline Parts linear() { return {-0x1.d9p-6f, -0x1.74p-17f, -0x1.757aa4p-28f}; }
  __aicore__ static inline Parts square() { return {0x1p-13f, -0x1.028p-17f, -0x1.ba4448p-28f}; }
  static constexpr float kRoot1 = 0x1.f2p-2f;
  static constexpr float kRoot2 = 0x1.f2p-1f;
  static constexpr float kQ0 = -0x1.d348cep-21f;
  static constexpr float kQ1 = 0x1.0d1e6p-27f;
  static constexpr float kQ2 = -0x1.48b494p-34f;
  // -1 / ln(base), and half of its opposite as a short part and the rest.
  __aicore__ static inline Parts log_slope() { return {-0x1.72p0f, 0x1.571p-9f, 0x1.ad47dp-24f}; }
  static constexpr float kHalfSlope = 0x1.7p-1f;
  static constexpr float kHalfSlopeRest = 0x1.547652p-9f;
  // base^-shift is about 2^-122. The factor is that times 2^64 / ln(base).
  static constexpr float kTinyShift = 0x1.e8p6f;
  static constexpr float kTinyFactor = 0x1.715476p-58f;
  // log(j / 256 / ln(base)) for j from 128 to 256, as a multiple of 2^-24 and the rest.
  __aicore__ static inline float table(uint32_t i) {
    constexpr float kValues[] = {
        -0x1.e28b1p-2f, -0x1.63e894p-26f, -0x1.d70be8p-2f, -0x1.08711p-26f,
        -0x1.cba37cp-2f, 0x1.21da3ep-26f, -0x1.c0516cp-2f, -0x1.b9c22cp-26f,
        -0x1.b5156cp-2f, 0x1.873568p-26f, -0x1.a9ef1cp-2f, 0x1.c59864p-31f,
        -0x1.9ede3p-2f, 0x1.1aa1eap-26f, -0x1.93e25p-2f, -0x1.ef48ccp-26f,
        -0x1.88fb34p-2f, -0x1.78c448p-26f, -0x1.7e288cp-2f, 0x1.54c0e8p-28f,
        -0x1.736a08p-2f, -0x1.84c792p-28f, -0x1.68bf6p-2f, -0x1.1de9fcp-26f,
        -0x1.5e284cp-2f, -0x1.fa2988p-27f, -0x1.53a484p-2f, -0x1.527e7p-27f,
        -0x1.4933c4p-2f, 0x1.afdcdep-26f, -0x1.3ed5cp-2f, -0x1.97c8dap-26f,
        -0x1.348a4p-2f, 0x1.afd882p-28f, -0x1.2a50fcp-2f, 0x1.438f8p-26f,
        -0x1.2029b4p-2f, 0x1.1d8f8ap-26f, -0x1.161428p-2f, -0x1.27f50cp-26f,
        -0x1.0c102p-2f, 0x1.37da2p-31f, -0x1.021d5cp-2f, 0x1.0ae1dcp-26f,
        -0x1.f0774p-3f, 0x1.fb547p-27f, -0x1.dcd568p-3f, 0x1.d68abep-26f,
        -0x1.c954b8p-3f, 0x1.90aab2p-28f, -0x1.b5f4c8p-3f, 0x1.5c69b4p-28f,
        -0x1.a2b528p-3f, 0x1.25209p-28f, -0x1.8f957p-3f, 0x1.c53674p-26f,
        -0x1.7c953p-3f, 0x1.4cf7ep-26f, -0x1.69b4p-3f, -0x1.9f0ee8p-26f,
        -0x1.56f188p-3f, -0x1.e66ed4p-28f, -0x1.444d58p-3f, -0x1.b2385p-26f,
        -0x1.31c718p-3f, -0x1.4e2db6p-27f, -0x1.1f5e6p-3f, -0x1.9f1f28p-26f,
        -0x1.0d12d8p-3f, -0x1.c42b2cp-26f, -0x1.f5c85p-4f, 0x1.c51e4ep-27f,
        -0x1.d1a3dp-4f, -0x1.142f8cp-27f, -0x1.adb79p-4f, -0x1.bbf8ep-26f,
        -0x1.8a02fp-4f, 0x1.9af264p-27f, -0x1.66853p-4f, 0x1.ca228ep-26f,
        -0x1.433dap-4f, -0x1.a3ee46p-27f, -0x1.202bbp-4f, -0x1.d2066p-26f,
        -0x1.fa9d8p-5f, -0x1.77e51ep-27f, -0x1.b54c4p-5f, -0x1.cbf6ap-26f,
        -0x1.70628p-5f, -0x1.f0606ap-26f, -0x1.2bdf2p-5f, 0x1.3a907p-26f,
        -0x1.cf818p-6f, 0x1.6ead22p-26f, -0x1.480c8p-6f, -0x1.010c3p-28f,
        -0x1.82ba8p-7f, 0x1.3e8c1ap-27f, -0x1.db8ap-9f, -0x1.fc52eep-30f,
        0x1.26e6p-8f, 0x1.751974p-27f, 0x1.9c4a8p-7f, 0x1.cea58ep-26f,
        0x1.51d44p-6f, 0x1.28c7dap-26f, 0x1.d4c88p-6f, 0x1.115d98p-28f,
        0x1.2b82p-5f, 0x1.e1538ap-31f, 0x1.6c446p-5f, 0x1.d80ae8p-27f,
        0x1.acac8p-5f, -0x1.49213ep-26f, 0x1.ecbb2p-5f, 0x1.8d2114p-27f,
        0x1.1638bp-4f, 0x1.f05414p-26f, 0x1.35e82p-4f, 0x1.14d4b4p-27f,
        0x1.556c5p-4f, -0x1.912e92p-26f, 0x1.74c5ap-4f, 0x1.fbcf22p-27f,
        0x1.93f4ap-4f, 0x1.20fc66p-26f, 0x1.b2f9cp-4f, -0x1.665e2ap-27f,
        0x1.d1d56p-4f, -0x1.efe4e6p-28f, 0x1.f087fp-4f, 0x1.597f52p-26f,
        0x1.0788f8p-3f, -0x1.aa9fd8p-31f, 0x1.16b9ep-3f, -0x1.f63668p-26f,
        0x1.25d6d8p-3f, 0x1.f01b9ap-26f, 0x1.34e028p-3f, 0x1.90057p-26f,
        0x1.43d6p-3f, -0x1.90db3ep-26f, 0x1.52b88p-3f, 0x1.b05854p-26f,
        0x1.6187fp-3f, 0x1.5baddcp-30f, 0x1.704478p-3f, -0x1.fd6ebcp-26f,
        0x1.7eee4p-3f, -0x1.05a6e8p-27f, 0x1.8d858p-3f, 0x1.85fefp-29f,
        0x1.9c0a68p-3f, -0x1.21a9dap-27f, 0x1.aa7d2p-3f, 0x1.95cf98p-29f,
        0x1.b8ddd8p-3f, 0x1.1fd8a2p-26f, 0x1.c72ccp-3f, 0x1.0d7aeap-27f,
        0x1.d56ap-3f, 0x1.942218p-28f, 0x1.e395c8p-3f, -0x1.98a6b2p-26f,
        0x1.f1b038p-3f, -0x1.5256a6p-30f, 0x1.ffb98p-3f, 0x1.fec4fcp-26f,
        0x1.06d8e8p-2f, 0x1.65d856p-26f, 0x1.0dcca8p-2f, -0x1.6833c8p-26f,
        0x1.14b80cp-2f, 0x1.c2b7c8p-26f, 0x1.1b9b34p-2f, -0x1.338ebp-26f,
        0x1.227628p-2f, 0x1.53e57ap-26f, 0x1.294904p-2f, 0x1.64cda2p-27f,
        0x1.3013d8p-2f, -0x1.855118p-33f, 0x1.36d6b8p-2f, -0x1.fa811cp-26f,
        0x1.3d91bp-2f, 0x1.5c17c6p-26f, 0x1.4444dcp-2f, 0x1.40b348p-28f,
        0x1.4af048p-2f, 0x1.e35c56p-27f, 0x1.519408p-2f, 0x1.123376p-26f,
        0x1.58303p-2f, -0x1.b9e67ep-26f, 0x1.5ec4c8p-2f, 0x1.e59992p-26f,
        0x1.6551ecp-2f, 0x1.0dda7p-26f, 0x1.6bd7a8p-2f, 0x1.43f70ap-27f,
        0x1.72560cp-2f, 0x1.4c1a06p-26f, 0x1.78cd2cp-2f, -0x1.035f1ap-27f,
        0x1.7f3d14p-2f, -0x1.189f0cp-27f, 0x1.85a5d4p-2f, 0x1.31377ep-26f,
        0x1.8c078p-2f, 0x1.0d7b9p-27f, 0x1.926224p-2f, 0x1.0fe098p-26f,
        0x1.98b5d4p-2f, -0x1.cb18c6p-26f, 0x1.9f0298p-2f, -0x1.a8b9b2p-27f,
        0x1.a54884p-2f, -0x1.07b488p-26f, 0x1.ab87a4p-2f, 0x1.b94e96p-28f,
        0x1.b1c00cp-2f, -0x1.cec23p-26f, 0x1.b7f1c4p-2f, -0x1.4a9772p-26f,
        0x1.be1cdcp-2f, 0x1.0361fcp-28f, 0x1.c44164p-2f, 0x1.d7fb4ep-27f,
        0x1.ca5f6cp-2f, -0x1.5d8b52p-26f, 0x1.d076fcp-2f, -0x1.b877a2p-27f,
        0x1.d68824p-2f, 0x1.05867cp-32f, 0x1.dc92f4p-2f, -0x1.5312aep-26f,
        0x1.e29774p-2f, 0x1.775e52p-28f, 0x1.e895b8p-2f, -0x1.d2e43ap-26f,
        0x1.ee8dc4p-2f, 0x1.0864bap-26f, 0x1.f47facp-2f, 0x1.b5688cp-26f,
        0x1.fa6b7cp-2f, 0x1.a5192cp-27f, 0x1.0028ap-1f, -0x1.2879cep-26f,
        0x1.03188p-1f, 0x1.5f8372p-30f, 0x1.060566p-1f, 0x1.741ac4p-27f,
        0x1.08ef58p-1f, 0x1.961f66p-27f, 0x1.0bd65cp-1f, 0x1.5fe65cp-29f,
        0x1.0eba78p-1f, -0x1.63e894p-26f,
    };
    return kValues[i];
  }
};

constexpr int32_t kDegreeOfG = 14;

template <Base kBase>
struct ThirdStageConstants;

template <>
struct ThirdStageConstants<Base::e> {
  // The coefficients of G, within 2^-71: a row of digits for each, the constant first.
  __aicore__ static inline int32_t coefficient(int32_t i) {
    constexpr int16_t kDigits[] = {
        2048, 0, 0, 0, 0, 0, -25,
        1024, 0, 0, 0, 0, 0, 362,
        341, 683, -683, 683, -683, 688, 331,
        85, 683, -683, 683, -683, 660, 107,
        17, 137, -956, 546, 273, -292, 166,
        3, -319, 865, -592, 728, 911, 954,
        0, 832, 416, 208, 110, 395, -563,
        0, 104, 52, 26, 15, -135, -311,
        0, 12, -904, -907, -763, 235, 116,
        0, 1, 319, 319, -391, -425, 351,
        0, 0, 215, 402, -885, 147, -12,
        0, 0, 18, -137, 733, -836, 844,
        0, 0, 1, 777, 96, 164, -986,
        0, 0, 0, 200, 232, 881, -86,
        0, 0, 0, 11, 849, 277, -874,
    };
    return kDigits[i];
  }
  // The logarithm of 2.
  __aicore__ static inline int32_t log_of_two(int32_t i) {
    constexpr int16_t kDigits[] = {
        1420, -890, -16, -739, -67, -337, 316,
    };
    return kDigits[i];
  }
};

template <>
struct ThirdStageConstants<Base::two> {
  // The coefficients of G, within 2^-71: a row of digits for each, the constant first.
  __aicore__ static inline int32_t coefficient(int32_t i) {
    constexpr int16_t kDigits[] = {
        1420, -890, -16, -739, -67, -337, 299,
        492, -33, -2, 89, -625, -700, -908,
        114, -671, 215, 37, 48, -232, 478,
        20, -619, 732, -139, -793, 912, -656,
        3, -552, 1023, 483, -818, 716, 971,
        0, 646, 145, 380, 434, -180, -867,
        0, 64, -52, -29, -477, 484, -438,
        0, 6, -936, 34, 467, -13, 551,
        0, 0, 874, 596, -358, -679, -375,
        0, 0, 61, -817, 648, -524, 959,
        0, 0, 4, -371, -661, 958, -741,
        0, 0, 0, 452, -518, -556, 1006,
        0, 0, 0, 24, 175, 444, -783,
        0, 0, 0, 1, 374, -130, 453,
        0, 0, 0, 0, 96, -496, -939,
    };
    return kDigits[i];
  }
  // The logarithm of 2.
  __aicore__ static inline int32_t log_of_two(int32_t i) {
    constexpr int16_t kDigits[] = {
        2048, 0, 0, 0, 0, 0, 0,
    };
    return kDigits[i];
  }
};

}  // namespace ascend
}  // namespace logaddexp
// clang-format on

#endif  // LOGADDEXP_ARCH32_CONSTANTS_H
