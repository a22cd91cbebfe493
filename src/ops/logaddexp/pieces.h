// Written by pieces.sollya: change that, and run tools/generate_constants.py.
//
// The term in pieces, by position = |x - y| + kOffset. Its bits from kIndexShift up choose a piece,
// and the last, from kLastStart, has no end:
//   coarse  the sum of kCubic[k] position^k
//   fine    kIntercept + kSlope position + curve, the sum of kSeries[k] (position - kRoot)^(k + 1)
// With the roundings of shortcut-inl.h, their absolute errors are at most
//   coarse  kCubicError
//   fine    kError kErrorUnit + kCurveError curve
#pragma once

#include "core/base.h"

// clang-format off
namespace logaddexp::ops::sum {

template <Base>
struct Pieces;

template <>
struct Pieces<Base::e> {
  static constexpr int kGridBits = 12;
  static constexpr int kIndexShift = 20;
  static constexpr float kOffset = 0x1.8p0f;
  static constexpr float kLastStart = 0x1.6p4f;
  static constexpr float kCubicError = 0x1.108aa4p-20f;
  static constexpr float kCurveError = 0x1.8p-22f;
  static constexpr float kErrorUnit = 0x1p-8f;
  alignas(64) static constexpr float kCubic[4][32] = {
    {
      0x1.cab298p0f, 0x1.d2ba74p0f, 0x1.d88848p0f, 0x1.d9f9bcp0f,
      0x1.d579ecp0f, 0x1.ca4decp0f, 0x1.b8a16ep0f, 0x1.a1728p0f,
      0x1.77382p0f, 0x1.37c7f8p0f, 0x1.f228eep-1f, 0x1.820a26p-1f,
      0x1.242cfp-1f, 0x1.b2191p-2f, 0x1.3da95cp-2f, 0x1.cae34ap-3f,
      0x1.188626p-3f, 0x1.15730ap-4f, 0x1.0b21ep-5f, 0x1.f72a26p-7f,
      0x1.d11444p-8f, 0x1.a711e2p-9f, 0x1.7b886p-10f, 0x1.503eaap-11f,
      0x1.9b3c9ep-13f, 0x1.30debap-15f, 0x1.b6c5e8p-18f, 0x1.57b92cp-31f,
      0x1.baa0b8p0f, 0x1.bd7046p0f, 0x1.c0c90cp0f, 0x1.c49156p0f,
    },
    {
      -0x1.f8c762p-1f, -0x1.07219cp0f, -0x1.0e23c4p0f, -0x1.0fc22ep0f,
      -0x1.0b4c42p0f, -0x1.0103b6p0f, -0x1.e3c4a2p-1f, -0x1.beaffp-1f,
      -0x1.8023ep-1f, -0x1.2b6e72p-1f, -0x1.c00cf6p-2f, -0x1.45705ep-2f,
      -0x1.ceae72p-3f, -0x1.43a526p-3f, -0x1.bf35b4p-4f, -0x1.31bee8p-4f,
      -0x1.5a1fd4p-5f, -0x1.371b06p-6f, -0x1.12624cp-7f, -0x1.dca928p-9f,
      -0x1.98bbe4p-10f, -0x1.5ab48cp-11f, -0x1.2352a2p-12f, -0x1.e5641p-14f,
      -0x1.108bb6p-15f, -0x1.6c182ep-18f, -0x1.dcc278p-21f, 0x0p0f,
      -0x1.c4a5e6p-1f, -0x1.cf05f6p-1f, -0x1.da7f6p-1f, -0x1.e69ac4p-1f,
    },
    {
      0x1.7dba46p-3f, 0x1.a41p-3f, 0x1.baa372p-3f, 0x1.bf7a8cp-3f,
      0x1.b3aef2p-3f, 0x1.9a6f9ap-3f, 0x1.77e31ap-3f, 0x1.50571ep-3f,
      0x1.128f12p-3f, 0x1.8e39c2p-4f, 0x1.1542fcp-4f, 0x1.77aebp-5f,
      0x1.f3bcfcp-6f, 0x1.48276ap-6f, 0x1.ab0d4cp-7f, 0x1.13caa4p-7f,
      0x1.204ad4p-8f, 0x1.d5daeap-10f, 0x1.7aed6ep-11f, 0x1.2f26ep-12f,
      0x1.e1d118p-14f, 0x1.7cc81ap-15f, 0x1.2b7c6ep-16f, 0x1.d4f618p-18f,
      0x1.e3114p-20f, 0x1.228db6p-22f, 0x1.5a02f2p-25f, 0x0p0f,
      0x1.0c2f04p-3f, 0x1.25b8c4p-3f, 0x1.3ff41p-3f, 0x1.59cb28p-3f,
    },
    {
      -0x1.76b3b4p-7f, -0x1.d1f3c6p-7f, -0x1.0139eap-6f, -0x1.060c6cp-6f,
      -0x1.f74c88p-7f, -0x1.cdf6f6p-7f, -0x1.995c76p-7f, -0x1.611d7ep-7f,
      -0x1.0fb8e6p-7f, -0x1.6c29dp-8f, -0x1.d57ddep-9f, -0x1.278734p-9f,
      -0x1.6eb3cap-10f, -0x1.c30034p-11f, -0x1.13d72p-11f, -0x1.4ffe9ap-12f,
      -0x1.439152p-13f, -0x1.dd2fc2p-15f, -0x1.5f6576p-16f, -0x1.02a53p-17f,
      -0x1.7ca292p-19f, -0x1.181342p-20f, -0x1.9c241ap-22f, -0x1.2f1f12p-23f,
      -0x1.1e220ep-25f, -0x1.35cc6p-28f, -0x1.4f66fap-31f, 0x0p0f,
      -0x1.54a682p-10f, -0x1.f9aa02p-9f, -0x1.9cc862p-8f, -0x1.17f09ep-7f,
    },
  };
  alignas(64) static constexpr float kIntercept[32] = {
      0x1.2b6756p0f, 0x1.0c11acp0f, 0x1.d962ecp-1f, 0x1.9c6f4cp-1f,
      0x1.63368p-1f, 0x1.2ec2b8p-1f, 0x1.ff8fb2p-2f, 0x1.accdf6p-2f,
      0x1.44f672p-2f, 0x1.b8fca6p-3f, 0x1.26af54p-3f, 0x1.852d7ap-4f,
      0x1.fdd3e4p-5f, 0x1.4b8b16p-5f, 0x1.acd65cp-6f, 0x1.14351ep-6f,
      0x1.1babf4p-7f, 0x1.cdaa64p-9f, 0x1.73f566p-10f, 0x1.29775ap-11f,
      0x1.d8ea9ap-13f, 0x1.759b4cp-14f, 0x1.25e508p-15f, 0x1.cc72cap-17f,
      0x1.c04f6p-19f, 0x1.0daf42p-21f, 0x1.41109ep-24f, 0x1.57b92cp-31f,
      0x1.6b521ap0f, 0x1.5e6cbp0f, 0x1.50a5ep0f, 0x1.421ec2p0f,
  };
  alignas(64) static constexpr float kSlope[32] = {
      -0x1.65p-2f, -0x1.2d4p-2f, -0x1.f6p-3f, -0x1.9d4p-3f,
      -0x1.50ep-3f, -0x1.104p-3f, -0x1.b5p-4f, -0x1.5cap-4f,
      -0x1.ec4p-5f, -0x1.31cp-5f, -0x1.788p-6f, -0x1.cccp-7f,
      -0x1.192p-7f, -0x1.562p-8f, -0x1.9fcp-9f, -0x1.f9p-10f,
      -0x1.ddcp-11f, -0x1.5fcp-12f, -0x1.02cp-13f, -0x1.7ccp-15f,
      -0x1.184p-16f, -0x1.9c4p-18f, -0x1.2f6p-19f, -0x1.be8p-21f,
      -0x1.8e8p-23f, -0x1.af8p-26f, -0x1.d3p-29f, 0x0p0f,
      -0x1.fp-2f, -0x1.d04p-2f, -0x1.b0cp-2f, -0x1.91cp-2f,
  };
  alignas(64) static constexpr float kRoot[32] = {
      0x1.102466p1f, 0x1.30276p1f, 0x1.501a56p1f, 0x1.702684p1f,
      0x1.902b64p1f, 0x1.b03536p1f, 0x1.d02056p1f, 0x1.f0205ep1f,
      0x1.10159ap2f, 0x1.3015a6p2f, 0x1.5013c2p2f, 0x1.701b3cp2f,
      0x1.900d12p2f, 0x1.b01ad4p2f, 0x1.d016cep2f, 0x1.f01dc2p2f,
      0x1.100db2p3f, 0x1.300ap3f, 0x1.500edap3f, 0x1.7010c4p3f,
      0x1.900ca4p3f, 0x1.b01306p3f, 0x1.d012f6p3f, 0x1.f00c42p3f,
      0x1.100814p4f, 0x1.300a08p4f, 0x1.500c2ep4f, 0x0p0f,
      0x1.905466p0f, 0x1.b0407p0f, 0x1.d043dcp0f, 0x1.f0526p0f,
  };
  alignas(64) static constexpr float kSeries[5][32] = {
    {
      0x1.f713fep-13f, 0x1.d5a334p-13f, 0x1.7b425p-13f, 0x1.4bee9p-13f,
      0x1.458092p-13f, 0x1.4a256ep-13f, 0x1.858a72p-14f, 0x1.7f2a5ep-14f,
      0x1.427554p-14f, 0x1.6d6b9ap-15f, 0x1.eda3p-16f, 0x1.55de2cp-16f,
      0x1.1ee3dcp-17f, 0x1.26bb2ep-17f, 0x1.e82142p-19f, 0x1.aa68bcp-19f,
      0x1.c98538p-20f, 0x1.13b656p-21f, 0x1.c3e03ep-23f, 0x1.681b72p-24f,
      0x1.e9f0aep-26f, 0x1.c144bap-27f, 0x1.66ac04p-28f, 0x1.7ce738p-30f,
      0x1.a70e68p-32f, 0x1.268b68p-34f, 0x1.4fed28p-37f, 0x0p0f,
      0x1.4bed1cp-12f, 0x1.6ffd94p-12f, 0x1.74acfcp-12f, 0x1.37322cp-12f,
    },
    {
      0x1.d0ed6p-4f, 0x1.a90fdep-4f, 0x1.7ac32cp-4f, 0x1.49ab92p-4f,
      0x1.193fdp-4f, 0x1.d7a4cep-5f, 0x1.8613d8p-5f, 0x1.3ea45p-5f,
      0x1.ce1e2ep-6f, 0x1.260214p-6f, 0x1.6f6328p-7f, 0x1.c59eeap-8f,
      0x1.166fcp-8f, 0x1.53c47ep-9f, 0x1.9df48ep-10f, 0x1.f731d2p-11f,
      0x1.dc607p-12f, 0x1.5f0f34p-13f, 0x1.024058p-14f, 0x1.7bfde4p-16f,
      0x1.17bd36p-17f, 0x1.9b5444p-19f, 0x1.2ea4cap-20f, 0x1.bdb62p-22f,
      0x1.8d048ap-24f, 0x1.ada3a6p-27f, 0x1.d0eb3cp-30f, 0x0p0f,
      0x1.ff7acp-4f, 0x1.fb7abep-4f, 0x1.f39ed2p-4f, 0x1.e820ecp-4f,
    },
    {
      -0x1.77ecf2p-7f, -0x1.d31436p-7f, -0x1.019f5ep-6f, -0x1.064f06p-6f,
      -0x1.f77f5p-7f, -0x1.cddcfep-7f, -0x1.9938aep-7f, -0x1.609ca2p-7f,
      -0x1.0f1a74p-7f, -0x1.6ac8cep-8f, -0x1.d35dcp-9f, -0x1.25ebe6p-9f,
      -0x1.6ce288p-10f, -0x1.c04cd2p-11f, -0x1.12388p-11f, -0x1.4e2bd4p-12f,
      -0x1.3d01p-13f, -0x1.d3c364p-15f, -0x1.583eecp-16f, -0x1.fa99fap-18f,
      -0x1.74f824p-19f, -0x1.1235e8p-20f, -0x1.9383ep-22f, -0x1.29233cp-23f,
      -0x1.08b11ap-25f, -0x1.1e6ef8p-28f, -0x1.35f1fep-31f, 0x0p0f,
      -0x1.5be572p-10f, -0x1.fca33cp-9f, -0x1.9e5684p-8f, -0x1.19107ep-7f,
    },
    {
      -0x1.c08dp-9f, -0x1.161bf4p-9f, -0x1.bc9682p-11f, 0x1.d8bee6p-13f,
      0x1.070044p-10f, 0x1.83fd02p-10f, 0x1.bd4502p-10f, 0x1.c4b5e8p-10f,
      0x1.97000ap-10f, 0x1.33b11ep-10f, 0x1.a88a14p-11f, 0x1.15df4ep-11f,
      0x1.6131dp-12f, 0x1.b82388p-13f, 0x1.0f86d6p-13f, 0x1.4c97b2p-14f,
      0x1.3fc48p-15f, 0x1.d90306p-17f, 0x1.5c6e0ep-18f, 0x1.007744p-19f,
      0x1.79acdap-21f, 0x1.15af24p-22f, 0x1.98a29ap-24f, 0x1.2ce80cp-25f,
      0x1.16a52p-27f, 0x1.2d8a7p-30f, 0x1.464d3ep-33f, 0x0p0f,
      -0x1.53b832p-8f, -0x1.49391p-8f, -0x1.34fe32p-8f, -0x1.17e6eap-8f,
    },
    {
      0x1.025f68p-10f, 0x1.15ef3p-10f, 0x1.f60d96p-11f, 0x1.876e68p-11f,
      0x1.05abaep-11f, 0x1.1c7eccp-12f, 0x1.7c337cp-14f, -0x1.22a27ep-15f,
      -0x1.14ad78p-13f, -0x1.49533ep-13f, -0x1.114708p-13f, -0x1.88f688p-14f,
      -0x1.06c60cp-14f, -0x1.5192ccp-15f, -0x1.a7bf2ap-16f, -0x1.0659bap-16f,
      -0x1.fc4e1cp-18f, -0x1.79980ap-19f, -0x1.16cc14p-20f, -0x1.9ac98ap-22f,
      -0x1.2e623ep-23f, -0x1.bd0af2p-25f, -0x1.477674p-26f, -0x1.e1e16cp-28f,
      -0x1.bda974p-30f, -0x1.e2830ap-33f, -0x1.053416p-35f, 0x0p0f,
      0x1.190688p-13f, 0x1.943072p-12f, 0x1.391f1ep-11f, 0x1.9eeff2p-11f,
    },
  };
  alignas(64) static constexpr float kError[32] = {
      0x1.d7745cp-26f, 0x1.5c0e9ap-26f, 0x1.904f64p-26f, 0x1.556e88p-26f,
      0x1.579132p-26f, 0x1.3982fep-26f, 0x1.1b24cp-26f, 0x1.f698ccp-27f,
      0x1.23309ap-24f, 0x1.887d26p-26f, 0x1.2e535ap-25f, 0x1.1e3c9p-25f,
      0x1.d37508p-26f, 0x1.6b1226p-26f, 0x1.1a6864p-26f, 0x1.c8a76ap-27f,
      0x1.6215c6p-23f, 0x1.1eb4ccp-24f, 0x1.001568p-25f, 0x1.1446d6p-26f,
      0x1.7a4254p-27f, 0x1.39f6b8p-27f, 0x1.222a62p-27f, 0x1.181c3p-27f,
      0x1.5d2078p-27f, 0x1.1c661p-27f, 0x1.13a382p-27f, 0x1.693364p-23f,
      0x1.60845ap-26f, 0x1.40bd68p-26f, 0x1.486344p-26f, 0x1.31a3dp-26f,
  };
};

template <>
struct Pieces<Base::two> {
  static constexpr int kGridBits = 12;
  static constexpr int kIndexShift = 20;
  static constexpr float kOffset = 0x1p1f;
  static constexpr float kLastStart = 0x1.ep4f;
  static constexpr float kCubicError = 0x1.52ab6ap-20f;
  static constexpr float kCurveError = 0x1.8p-22f;
  static constexpr float kErrorUnit = 0x1p-8f;
  alignas(64) static constexpr float kCubic[4][32] = {
    {
      0x1.2d5126p1f, 0x1.2fc2f6p1f, 0x1.32cf76p1f, 0x1.364778p1f,
      0x1.39cf4p1f, 0x1.3cf682p1f, 0x1.3f445ap1f, 0x1.404e64p1f,
      0x1.3e5d74p1f, 0x1.34ca52p1f, 0x1.231a66p1f, 0x1.0aeccp1f,
      0x1.dd6d74p0f, 0x1.a1ca3ap0f, 0x1.66eafep0f, 0x1.2f804ep0f,
      0x1.cfcb7cp-1f, 0x1.36b022p-1f, 0x1.93d032p-2f, 0x1.005e22p-2f,
      0x1.3f7e4p-3f, 0x1.88076ap-4f, 0x1.dab302p-5f, 0x1.1bfcp-5f,
      0x1.092e6p-6f, 0x1.67f29p-8f, 0x1.db1232p-10f, 0x1.3244e6p-11f,
      0x1.8330f4p-13f, 0x1.e1421p-15f, 0x1.26c19cp-16f, 0x1.716478p-29f,
    },
    {
      -0x1.b708bep-1f, -0x1.c410d8p-1f, -0x1.d2b43ep-1f, -0x1.e1da78p-1f,
      -0x1.effe6ep-1f, -0x1.fba986p-1f, -0x1.01cb98p0f, -0x1.03784ep0f,
      -0x1.00a25p0f, -0x1.e7e39ap-1f, -0x1.bd84aep-1f, -0x1.88c804p-1f,
      -0x1.50559p-1f, -0x1.193cccp-1f, -0x1.cd71d4p-2f, -0x1.74adcap-2f,
      -0x1.0a5ddap-2f, -0x1.479b5ep-3f, -0x1.88ee7ap-4f, -0x1.cec35cp-5f,
      -0x1.0cbb9cp-5f, -0x1.34a252p-6f, -0x1.5f2704p-7f, -0x1.8c2322p-8f,
      -0x1.54d76cp-9f, -0x1.a25be2p-11f, -0x1.f7d3e6p-13f, -0x1.2a9f7cp-14f,
      -0x1.5d542cp-16f, -0x1.93fe44p-18f, -0x1.cea904p-20f, 0x0p0f,
    },
    {
      0x1.78adf2p-4f, 0x1.a70428p-4f, 0x1.d5e4p-4f, 0x1.0101ccp-3f,
      0x1.13e442p-3f, 0x1.224986p-3f, 0x1.2b6208p-3f, 0x1.2efb5p-3f,
      0x1.29750ep-3f, 0x1.130602p-3f, 0x1.e259f8p-4f, 0x1.95a3c4p-4f,
      0x1.4a5264p-4f, 0x1.066fb2p-4f, 0x1.994338p-5f, 0x1.3a74bp-5f,
      0x1.a26282p-6f, 0x1.d6288cp-7f, 0x1.0346dep-7f, 0x1.1a783cp-8f,
      0x1.311ab2p-9f, 0x1.476d0ap-10f, 0x1.5d90dap-11f, 0x1.7365fcp-12f,
      0x1.25f364p-13f, 0x1.45db02p-15f, 0x1.65bdfcp-17f, 0x1.859d1p-19f,
      0x1.a58054p-21f, 0x1.c55b54p-23f, 0x1.e53c22p-25f, 0x0p0f,
    },
    {
      -0x1.c5099ep-11f, -0x1.4d0d5cp-9f, -0x1.0aa264p-8f, -0x1.6056c4p-8f,
      -0x1.a39cd6p-8f, -0x1.d2fc1p-8f, -0x1.eed118p-8f, -0x1.f9213cp-8f,
      -0x1.eac794p-8f, -0x1.b5dfbp-8f, -0x1.6dbd6ap-8f, -0x1.2352fp-8f,
      -0x1.c09ce8p-9f, -0x1.510fd4p-9f, -0x1.f1b1d6p-10f, -0x1.6aa86cp-10f,
      -0x1.bf4ae4p-11f, -0x1.c98d28p-12f, -0x1.cec6dcp-13f, -0x1.d164c4p-14f,
      -0x1.d2b70ep-15f, -0x1.d361bep-16f, -0x1.d3b4aap-17f, -0x1.d3922p-18f,
      -0x1.53ea72p-19f, -0x1.53f4e4p-21f, -0x1.53f8e2p-23f, -0x1.53f8a2p-25f,
      -0x1.53fcp-27f, -0x1.53f85ep-29f, -0x1.53f97cp-31f, 0x0p0f,
    },
  };
  alignas(64) static constexpr float kIntercept[32] = {
      0x1.f486b4p0f, 0x1.dbc648p0f, 0x1.c0e6f4p0f, 0x1.a46064p0f,
      0x1.86f38ap0f, 0x1.68e82ep0f, 0x1.4af4bap0f, 0x1.2d8f1p0f,
      0x1.037662p0f, 0x1.a10e9ap-1f, 0x1.496fa2p-1f, 0x1.00a1eep-1f,
      0x1.8b33acp-2f, 0x1.2d8bdep-2f, 0x1.c8cfb6p-3f, 0x1.580dbep-3f,
      0x1.bd4e52p-4f, 0x1.ec9bfcp-5f, 0x1.0d817ap-5f, 0x1.24733ap-6f,
      0x1.3b401cp-7f, 0x1.52138ep-8f, 0x1.68b446p-9f, 0x1.7f54a2p-10f,
      0x1.27153ap-11f, 0x1.47154cp-13f, 0x1.67155p-15f, 0x1.871552p-17f,
      0x1.a71552p-19f, 0x1.c71552p-21f, 0x1.e71552p-23f, 0x1.716478p-29f,
  };
  alignas(64) static constexpr float kSlope[32] = {
      -0x1.e9cp-2f, -0x1.bdcp-2f, -0x1.92cp-2f, -0x1.694p-2f,
      -0x1.42p-2f, -0x1.1dp-2f, -0x1.f58p-3f, -0x1.b6cp-3f,
      -0x1.63cp-3f, -0x1.09p-3f, -0x1.858p-4f, -0x1.1b6p-4f,
      -0x1.99p-5f, -0x1.258p-5f, -0x1.a38p-6f, -0x1.2bp-6f,
      -0x1.66p-7f, -0x1.68p-8f, -0x1.69p-9f, -0x1.698p-10f,
      -0x1.69cp-11f, -0x1.6ap-12f, -0x1.6ap-13f, -0x1.6ap-14f,
      -0x1p-15f, -0x1p-17f, -0x1p-19f, -0x1p-21f,
      -0x1p-23f, -0x1p-25f, -0x1p-27f, 0x0p0f,
  };
  alignas(64) static constexpr float kRoot[32] = {
      0x1.10394cp1f, 0x1.30443ap1f, 0x1.503d82p1f, 0x1.70481cp1f,
      0x1.9026ep1f, 0x1.b0228ep1f, 0x1.d024fap1f, 0x1.f03ebap1f,
      0x1.101e9ap2f, 0x1.3020bcp2f, 0x1.502426p2f, 0x1.701d4p2f,
      0x1.901ae2p2f, 0x1.b02622p2f, 0x1.d01dcap2f, 0x1.f01712p2f,
      0x1.1011c4p3f, 0x1.3011fp3f, 0x1.501718p3f, 0x1.7012cap3f,
      0x1.90140ap3f, 0x1.b01312p3f, 0x1.d0130cp3f, 0x1.f012fap3f,
      0x1.100a22p4f, 0x1.300bb4p4f, 0x1.500b12p4f, 0x1.700cdap4f,
      0x1.900c5cp4f, 0x1.b00c3ap4f, 0x1.d00c32p4f, 0x0p0f,
  };
  alignas(64) static constexpr float kSeries[5][32] = {
    {
      0x1.cfee84p-13f, 0x1.220b88p-12f, 0x1.135396p-12f, 0x1.1f9d6cp-12f,
      0x1.16352cp-12f, 0x1.a4f50ap-13f, 0x1.83d2dap-13f, 0x1.e86e9cp-13f,
      0x1.841042p-13f, 0x1.1f57dap-13f, 0x1.cd16e4p-14f, 0x1.4e03dep-14f,
      0x1.99fcccp-15f, 0x1.b5cb36p-15f, 0x1.ffe84ep-16f, 0x1.9c9152p-16f,
      0x1.cc62a8p-17f, 0x1.f93502p-18f, 0x1.52a29ep-18f, 0x1.11797ep-19f,
      0x1.25b074p-20f, 0x1.56d03cp-21f, 0x1.3690e4p-22f, 0x1.25854ap-23f,
      0x1.c7d582p-25f, 0x1.03adfap-26f, 0x1.e9db48p-29f, 0x1.1c2808p-30f,
      0x1.113848p-32f, 0x1.0e4502p-34f, 0x1.0d933ep-36f, 0x0p0f,
    },
    {
      0x1.623516p-4f, 0x1.5ce604p-4f, 0x1.52a73ep-4f, 0x1.4402bcp-4f,
      0x1.31e114p-4f, 0x1.1d013ep-4f, 0x1.065bb2p-4f, 0x1.dd8dd6p-5f,
      0x1.972a16p-5f, 0x1.3f8b6cp-5f, 0x1.e81c32p-6f, 0x1.6d460ep-6f,
      0x1.0d17e6p-6f, 0x1.87bfeap-7f, 0x1.1b0054p-7f, 0x1.96662ep-8f,
      0x1.ea41p-9f, 0x1.efa37cp-10f, 0x1.f226d2p-11f, 0x1.f3b47ap-12f,
      0x1.f45738p-13f, 0x1.f4b9fap-14f, 0x1.f4e666p-15f, 0x1.f4fd42p-16f,
      0x1.6221dap-17f, 0x1.620de2p-19f, 0x1.6218ap-21f, 0x1.61fd8ep-23f,
      0x1.62052cp-25f, 0x1.620738p-27f, 0x1.6207b4p-29f, 0x0p0f,
    },
    {
      -0x1.cbdd6ap-11f, -0x1.4f3662p-9f, -0x1.0bcad8p-8f, -0x1.6153f4p-8f,
      -0x1.a438a6p-8f, -0x1.d38c0cp-8f, -0x1.ef3e9ep-8f, -0x1.f8e84ap-8f,
      -0x1.eb6abp-8f, -0x1.b5f462p-8f, -0x1.6d6a4ap-8f, -0x1.22edb2p-8f,
      -0x1.bfc5ecp-9f, -0x1.502602p-9f, -0x1.f0579ep-10f, -0x1.69e6f4p-10f,
      -0x1.bb341ap-11f, -0x1.c50a62p-12f, -0x1.c9dafp-13f, -0x1.cc8cfep-14f,
      -0x1.cdc5bep-15f, -0x1.ce727cp-16f, -0x1.cec454p-17f, -0x1.ceeddcp-18f,
      -0x1.4743fcp-19f, -0x1.4734cap-21f, -0x1.473fe2p-23f, -0x1.47267cp-25f,
      -0x1.472dcp-27f, -0x1.472fb6p-29f, -0x1.47302cp-31f, 0x0p0f,
    },
    {
      -0x1.c2c34ep-10f, -0x1.a818fap-10f, -0x1.7610cap-10f, -0x1.32b8b6p-10f,
      -0x1.cb16bp-11f, -0x1.2af5a8p-11f, -0x1.253f36p-12f, -0x1.7888fap-16f,
      0x1.20903p-12f, 0x1.08ca0ep-11f, 0x1.2e28eap-11f, 0x1.1f0fc4p-11f,
      0x1.ed4afcp-12f, 0x1.8e186p-12f, 0x1.3488d2p-12f, 0x1.d128b8p-13f,
      0x1.270764p-13f, 0x1.34bap-14f, 0x1.3ba43cp-15f, 0x1.3f5442p-16f,
      0x1.41187ap-17f, 0x1.420636p-18f, 0x1.427a48p-19f, 0x1.42b474p-20f,
      0x1.d0cf16p-22f, 0x1.d0c6cep-24f, 0x1.d0d92ep-26f, 0x1.d0b7p-28f,
      0x1.d0c12p-30f, 0x1.d0c416p-32f, 0x1.d0c4b4p-34f, 0x0p0f,
    },
    {
      0x1.5f472p-15f, 0x1.f31428p-14f, 0x1.7eb528p-13f, 0x1.d5ee7ap-13f,
      0x1.ff6fecp-13f, 0x1.fa30c8p-13f, 0x1.cf5d5cp-13f, 0x1.8ab5d8p-13f,
      0x1.1119c2p-13f, 0x1.dc6984p-15f, 0x1.3975aap-18f, -0x1.933d8cp-16f,
      -0x1.27d73p-15f, -0x1.2e8bfep-15f, -0x1.0b857cp-15f, -0x1.b549c4p-16f,
      -0x1.29b42ep-16f, -0x1.4747dcp-17f, -0x1.56b87cp-18f, -0x1.5e9c68p-19f,
      -0x1.6299dcp-20f, -0x1.649af4p-21f, -0x1.659be2p-22f, -0x1.661d1cp-23f,
      -0x1.01d314p-24f, -0x1.01ecf6p-26f, -0x1.01f378p-28f, -0x1.01f524p-30f,
      -0x1.01f596p-32f, -0x1.01f5ap-34f, -0x1.01f5a8p-36f, 0x0p0f,
    },
  };
  alignas(64) static constexpr float kError[32] = {
      0x1.b19404p-26f, 0x1.9ae91ap-26f, 0x1.7682d2p-26f, 0x1.6b1ed4p-26f,
      0x1.776eaep-26f, 0x1.234cd8p-26f, 0x1.3641dap-26f, 0x1.474642p-26f,
      0x1.3e4b1ep-24f, 0x1.1a2148p-24f, 0x1.93b0ccp-25f, 0x1.d52778p-26f,
      0x1.310248p-26f, 0x1.e72458p-27f, 0x1.03e6a6p-26f, 0x1.e949a2p-27f,
      0x1.dbf37p-23f, 0x1.2b338ep-23f, 0x1.5942eep-24f, 0x1.89ac7ep-25f,
      0x1.d650d4p-26f, 0x1.310d26p-26f, 0x1.bcad6p-27f, 0x1.691ffap-27f,
      0x1.111d98p-24f, 0x1.78e4a2p-26f, 0x1.8c4cfep-27f, 0x1.31753p-27f,
      0x1.1a1026p-27f, 0x1.14378ap-27f, 0x1.12c142p-27f, 0x1.7609e4p-21f,
  };
};

}  // namespace logaddexp::ops::sum
// clang-format on
