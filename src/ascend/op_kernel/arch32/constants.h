// Written by constants.sollya: change that, and run tools/generate_constants.py.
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

constexpr float kLog2E = 0x1.715476p0f;
constexpr float kLn2 = 0x1.62e43p-1f;
constexpr float kLn2Low = -0x1.05c61p-29f;
constexpr float kLn2Head = 0x1.62ep-1f;

// ln 2 again: 15 bits, a multiple of 2^-31, and the rest.
constexpr float kLn2Part1 = 0x1.62e4p-1f;
constexpr float kLn2Part2 = 0x1.7f8p-20f;
constexpr float kLn2Part3 = -0x1.718432p-35f;

// ln(j / 128) as a high and a low part, for j from kFirstLog on.
constexpr uint32_t kFirstLog = 90;
constexpr uint32_t kLogParts = 184;

__aicore__ inline float log_part(uint32_t i) {
  constexpr float kParts[kLogParts] = {
      -0x1.68ac84p-2f, 0x1.6395ecp-30f, -0x1.5d5bdep-2f, 0x1.4d41ap-31f,
      -0x1.522aep-2f, -0x1.ce28f6p-28f, -0x1.4718dcp-2f, -0x1.38e20ep-29f,
      -0x1.3c2528p-2f, 0x1.1999dp-27f, -0x1.314f1ep-2f, -0x1.d35ce4p-30f,
      -0x1.269622p-2f, 0x1.d9648ep-27f, -0x1.1bf996p-2f, -0x1.ad35cap-29f,
      -0x1.1178e8p-2f, -0x1.13f23ep-29f, -0x1.071386p-2f, -0x1.35618ap-32f,
      -0x1.f991c6p-3f, -0x1.96767p-28f, -0x1.e530fp-3f, 0x1.8efedep-35f,
      -0x1.d1038p-3f, 0x1.b3543p-28f, -0x1.bd0874p-3f, 0x1.f109d4p-29f,
      -0x1.a93ed4p-3f, 0x1.ba930ep-30f, -0x1.95a5aep-3f, 0x1.847f4p-30f,
      -0x1.823c16p-3f, -0x1.5468fp-29f, -0x1.6f0128p-3f, -0x1.6ead58p-28f,
      -0x1.5bf406p-3f, -0x1.6a87b6p-28f, -0x1.4913d8p-3f, -0x1.99dabp-30f,
      -0x1.365fccp-3f, 0x1.fd4dfep-28f, -0x1.23d712p-3f, -0x1.49384p-28f,
      -0x1.1178e8p-3f, -0x1.13f23ep-30f, -0x1.fe8914p-4f, 0x1.890aa6p-30f,
      -0x1.da7276p-4f, -0x1.c22352p-31f, -0x1.b6ac88p-4f, -0x1.b5ab64p-29f,
      -0x1.9335e6p-4f, 0x1.535b3cp-31f, -0x1.700d3p-4f, -0x1.5d581cp-29f,
      -0x1.4d3116p-4f, 0x1.6fc0aap-31f, -0x1.2aa04ap-4f, -0x1.11c5eap-30f,
      -0x1.08598cp-4f, 0x1.4c38cp-29f, -0x1.ccb73cp-5f, -0x1.bbb65ap-30f,
      -0x1.894aa2p-5f, 0x1.6c0998p-30f, -0x1.466aeep-5f, 0x1.7a4382p-30f,
      -0x1.0415d8p-5f, -0x1.3ce888p-30f, -0x1.849252p-6f, -0x1.191958p-31f,
      -0x1.020566p-6f, 0x1.db29eep-32f, -0x1.010158p-7f, 0x1.4ee432p-32f,
      0x0p0f, 0x0p0f, 0x1.fe02a6p-8f, 0x1.620cf2p-33f,
      0x1.fc0a8cp-7f, -0x1.e07f84p-32f, 0x1.7b91bp-6f, 0x1.f56c46p-32f,
      0x1.f829bp-6f, 0x1.cf066p-31f, 0x1.39e87cp-5f, -0x1.8050a8p-31f,
      0x1.77459p-5f, -0x1.39a46p-30f, 0x1.b42dd8p-5f, -0x1.dcd1c8p-30f,
      0x1.f0a30cp-5f, 0x1.162a66p-37f, 0x1.16536ep-4f, 0x1.d46f5cp-29f,
      0x1.341d7ap-4f, -0x1.3c85c6p-29f, 0x1.51b074p-4f, -0x1.f3cf82p-33f,
      0x1.6f0d28p-4f, 0x1.5cad6ap-29f, 0x1.8c345ep-4f, -0x1.39cc9cp-29f,
      0x1.a926d4p-4f, -0x1.6d4aa8p-30f, 0x1.c5e548p-4f, 0x1.eb78e8p-29f,
      0x1.e27076p-4f, 0x1.c55e5cp-29f, 0x1.fec914p-4f, -0x1.c482a8p-29f,
      0x1.0d77e8p-3f, -0x1.97b8d4p-30f, 0x1.1b72aep-3f, -0x1.5a130cp-28f,
      0x1.29553p-3f, -0x1.f802b8p-29f, 0x1.371fc2p-3f, 0x1.e8f744p-35f,
      0x1.44d2b6p-3f, 0x1.996fa4p-28f, 0x1.526e5ep-3f, 0x1.d0da1cp-30f,
      0x1.5ff308p-3f, -0x1.eb0d86p-28f, 0x1.6d60fep-3f, 0x1.c67488p-29f,
      0x1.7ab89p-3f, 0x1.086c84p-30f, 0x1.87fa06p-3f, 0x1.483244p-29f,
      0x1.9525aap-3f, -0x1.85d4a6p-30f, 0x1.a23bc2p-3f, -0x1.d4a9cep-35f,
      0x1.af3c94p-3f, 0x1.d017fep-28f, 0x1.bc2868p-3f, -0x1.7a4e66p-28f,
      0x1.c8ff7cp-3f, 0x1.e6a688p-29f, 0x1.d5c216p-3f, 0x1.69f772p-28f,
      0x1.e27076p-3f, 0x1.c55e5cp-28f, 0x1.ef0adcp-3f, 0x1.7b8b26p-28f,
      0x1.fb9186p-3f, 0x1.abc7c6p-28f, 0x1.04025ap-2f, -0x1.6965f8p-27f,
      0x1.0a324ep-2f, 0x1.39c872p-29f, 0x1.1058cp-2f, -0x1.946d4ap-28f,
      0x1.1675cap-2f, 0x1.7574c2p-27f, 0x1.1c898cp-2f, 0x1.6999fap-30f,
      0x1.22942p-2f, -0x1.0c21a6p-28f, 0x1.2895a2p-2f, -0x1.842f2cp-27f,
      0x1.2e8e2cp-2f, -0x1.47b8b4p-28f, 0x1.347ddap-2f, -0x1.59e0aap-28f,
      0x1.3a64c6p-2f, -0x1.52d742p-27f, 0x1.404308p-2f, 0x1.a1a9f8p-28f,
      0x1.4618bcp-2f, 0x1.0e2f62p-29f, 0x1.4be5fap-2f, -0x1.5110ecp-27f,
      0x1.51aad8p-2f, 0x1.cb7e0cp-28f, 0x1.576772p-2f, -0x1.1754b2p-27f,
      0x1.5d1bdcp-2f, -0x1.4fec6cp-31f, 0x1.62c83p-2f, -0x1.a8c70ep-27f,
  };
  return kParts[i];
}

// In limbs of 32 bits, the whole part first.

__aicore__ inline uint32_t ln2_limb(int32_t i) {
  constexpr uint32_t kLimbs[] = {
      0U, 2977044471U, 3520035243U, 3387143064U, 66254511U,
  };
  return kLimbs[i];
}

__aicore__ inline uint32_t log2e_limb(int32_t i) {
  constexpr uint32_t kLimbs[] = {
      1U, 1901360722U, 3090145655U, 2098199968U, 3527048465U,
  };
  return kLimbs[i];
}

}  // namespace ascend
}  // namespace logaddexp
// clang-format on

#endif  // LOGADDEXP_ARCH32_CONSTANTS_H
