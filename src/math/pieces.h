// Written by tools/generate_constants.py: change that, not this.
//
// The term in pieces, by position = |x - y| + kOffset. Its bits from kIndexShift up choose a piece:
//   coarse  the sum of kCubic[k] position^k
//   fine    kIntercept + kSlope position + curve, the sum of kSeries[k] (position - kRoot)^(k + 1)
// With the roundings of shortcut-inl.h, their absolute errors are at most
//   coarse  kCubicError
//   fine    kError kErrorUnit + kCurveError curve
#pragma once

#include "core/base.h"

// clang-format off
namespace logaddexp::math {

template <Base>
struct Pieces;

template <>
struct Pieces<Base::e> {
  static constexpr int kGridBits = 12;
  static constexpr int kIndexShift = 20;
  static constexpr float kOffset = 0x1.8p+0f;
  static constexpr float kLastStart = 0x1.6p+4f;
  static constexpr float kCubicError = 0x1.307f9ap-20f;
  static constexpr float kCurveError = 0x1.8p-22f;
  static constexpr float kErrorUnit = 0x1p-8f;
  alignas(64) static constexpr float kCubic[][32] = {
    {
      0x1.cab6cap+0f, 0x1.d2c11cp+0f, 0x1.d89002p+0f, 0x1.da01f6p+0f,
      0x1.d5810ap+0f, 0x1.ca53a2p+0f, 0x1.b8a4ap+0f, 0x1.a15484p+0f,
      0x1.772c12p+0f, 0x1.37a4ccp+0f, 0x1.f1da2p-1f, 0x1.81c28cp-1f,
      0x1.23eed8p-1f, 0x1.b1b396p-2f, 0x1.3d5a9cp-2f, 0x1.cab508p-3f,
      0x1.174ad2p-3f, 0x1.14381ap-4f, 0x1.09e9a4p-5f, 0x1.f4c74p-7f,
      0x1.ced592p-8f, 0x1.a4fad6p-9f, 0x1.79a0d8p-10f, 0x1.4ea33p-11f,
      0x1.92ebf4p-13f, 0x1.2a93dp-15f, 0x1.ad956ap-18f, 0x1.57b92ap-31f,
      0x1.baa0d2p+0f, 0x1.bd70b8p+0f, 0x1.c0c9c8p+0f, 0x1.c495eep+0f,
    },
    {
      -0x1.f8d346p-1f, -0x1.072a08p+0f, -0x1.0e2c98p+0f, -0x1.0fcac2p+0f,
      -0x1.0b5318p+0f, -0x1.0108cap+0f, -0x1.e3c9eap-1f, -0x1.be813cp-1f,
      -0x1.8012b4p-1f, -0x1.2b41f2p-1f, -0x1.bfb2c8p-2f, -0x1.45259ap-2f,
      -0x1.ce3726p-3f, -0x1.434aep-3f, -0x1.beb346p-4f, -0x1.319b6p-4f,
      -0x1.58621cp-5f, -0x1.358cb6p-6f, -0x1.10fd1cp-7f, -0x1.da2b24p-9f,
      -0x1.9693ccp-10f, -0x1.58d8aep-11f, -0x1.21bef2p-12f, -0x1.e2e6e2p-14f,
      -0x1.0aabp-15f, -0x1.64231ap-18f, -0x1.d23f94p-21f, 0x0p+0f,
      -0x1.c4a64ap-1f, -0x1.cf078ap-1f, -0x1.da81dp-1f, -0x1.e6a90cp-1f,
    },
    {
      0x1.7dd0b6p-3f, 0x1.a42c66p-3f, 0x1.babe5p-3f, 0x1.bf9264p-3f,
      0x1.b3c074p-3f, 0x1.9a7ba6p-3f, 0x1.77e8eep-3f, 0x1.5026a4p-3f,
      0x1.127ec6p-3f, 0x1.8deebep-4f, 0x1.14fe3ap-4f, 0x1.7746a4p-5f,
      0x1.f3244p-6f, 0x1.47bc62p-6f, 0x1.aa7d52p-7f, 0x1.13a646p-7f,
      0x1.1ea72ap-8f, 0x1.d33bb4p-10f, 0x1.78cce8p-11f, 0x1.2d6adcp-12f,
      0x1.df0e36p-14f, 0x1.7a93fep-15f, 0x1.29beep-16f, 0x1.d26478p-18f,
      0x1.d7ff52p-20f, 0x1.1bd994p-22f, 0x1.520022p-25f, 0x0p+0f,
      0x1.0c3002p-3f, 0x1.25bc84p-3f, 0x1.3ff96cp-3f, 0x1.59e8cp-3f,
    },
    {
      -0x1.76ec1cp-7f, -0x1.d23394p-7f, -0x1.015528p-6f, -0x1.06228p-6f,
      -0x1.f76a68p-7f, -0x1.ce0ap-7f, -0x1.996506p-7f, -0x1.60da68p-7f,
      -0x1.0fa44ep-7f, -0x1.6bd592p-8f, -0x1.d4f226p-9f, -0x1.2726b8p-9f,
      -0x1.6e317ap-10f, -0x1.c2571p-11f, -0x1.136d34p-11f, -0x1.4fccfcp-12f,
      -0x1.4182fp-13f, -0x1.da3e3ap-15f, -0x1.5d3c6p-16f, -0x1.01096p-17f,
      -0x1.7a476ep-19f, -0x1.165598p-20f, -0x1.99949ep-22f, -0x1.2d5ab4p-23f,
      -0x1.17307ap-25f, -0x1.2e460ap-28f, -0x1.47442cp-31f, 0x0p+0f,
      -0x1.54c1ap-10f, -0x1.f9d97cp-9f, -0x1.9ce7dcp-8f, -0x1.18426p-7f,
    },
  };
  alignas(64) static constexpr float kIntercept[32] = {
      0x1.2b6756p+0f, 0x1.0c11acp+0f, 0x1.d962ecp-1f, 0x1.9c6f4cp-1f,
      0x1.63368p-1f, 0x1.2ec2b8p-1f, 0x1.ff8fb2p-2f, 0x1.accdf6p-2f,
      0x1.44f672p-2f, 0x1.b8fca6p-3f, 0x1.26af54p-3f, 0x1.852d7ap-4f,
      0x1.fdd3e4p-5f, 0x1.4b8b14p-5f, 0x1.acd65cp-6f, 0x1.14351ep-6f,
      0x1.1babf2p-7f, 0x1.cdaa62p-9f, 0x1.73f564p-10f, 0x1.29775ap-11f,
      0x1.d8ea98p-13f, 0x1.759b4ap-14f, 0x1.25e506p-15f, 0x1.cc72cap-17f,
      0x1.c04f16p-19f, 0x1.0daf1ap-21f, 0x1.411072p-24f, 0x1.57b92ap-31f,
      0x1.6b521ap+0f, 0x1.5e6cbp+0f, 0x1.50a5ep+0f, 0x1.421ec2p+0f,
  };
  alignas(64) static constexpr float kSlope[32] = {
      -0x1.65p-2f, -0x1.2d4p-2f, -0x1.f6p-3f, -0x1.9d4p-3f,
      -0x1.50ep-3f, -0x1.104p-3f, -0x1.b5p-4f, -0x1.5cap-4f,
      -0x1.ec4p-5f, -0x1.31cp-5f, -0x1.788p-6f, -0x1.cccp-7f,
      -0x1.192p-7f, -0x1.562p-8f, -0x1.9fcp-9f, -0x1.f9p-10f,
      -0x1.ddcp-11f, -0x1.5fcp-12f, -0x1.02cp-13f, -0x1.7ccp-15f,
      -0x1.184p-16f, -0x1.9c4p-18f, -0x1.2f6p-19f, -0x1.be8p-21f,
      -0x1.8e8p-23f, -0x1.af8p-26f, -0x1.d3p-29f, 0x0p+0f,
      -0x1.fp-2f, -0x1.d04p-2f, -0x1.b0cp-2f, -0x1.91cp-2f,
  };
  alignas(64) static constexpr float kRoot[32] = {
      0x1.102466p+1f, 0x1.30276p+1f, 0x1.501a56p+1f, 0x1.702684p+1f,
      0x1.902b64p+1f, 0x1.b03536p+1f, 0x1.d02056p+1f, 0x1.f0205ep+1f,
      0x1.10159ap+2f, 0x1.3015a6p+2f, 0x1.5013c2p+2f, 0x1.701b3cp+2f,
      0x1.900d12p+2f, 0x1.b012aep+2f, 0x1.d016cep+2f, 0x1.f01dc2p+2f,
      0x1.100844p+3f, 0x1.300578p+3f, 0x1.50092cp+3f, 0x1.7010c2p+3f,
      0x1.900788p+3f, 0x1.b00da2p+3f, 0x1.d00bf6p+3f, 0x1.f00c42p+3f,
      0x1.1p+4f, 0x1.3p+4f, 0x1.5p+4f, 0x0p+0f,
      0x1.905466p+0f, 0x1.b0407p+0f, 0x1.d043dcp+0f, 0x1.f0526p+0f,
  };
  alignas(64) static constexpr float kSeries[][32] = {
    {
      0x1.f71404p-13f, 0x1.d5a33cp-13f, 0x1.7b4256p-13f, 0x1.4bee92p-13f,
      0x1.458094p-13f, 0x1.4a256ap-13f, 0x1.858a6cp-14f, 0x1.7f2a58p-14f,
      0x1.4274d4p-14f, 0x1.6d6b3ap-15f, 0x1.eda2ep-16f, 0x1.55de44p-16f,
      0x1.1ee424p-17f, 0x1.a062b8p-18f, 0x1.e821eap-19f, 0x1.aa692ep-19f,
      0x1.27eb28p-20f, 0x1.60b31ap-22f, 0x1.0c97acp-23f, 0x1.680448p-24f,
      0x1.375cf4p-26f, 0x1.36be5ap-27f, 0x1.c491aep-29f, 0x1.7d03d2p-30f,
      0x1.c4e84ep-36f, 0x1.c644ecp-38f, -0x1.d5aab8p-42f, 0x0p+0f,
      0x1.4bed1cp-12f, 0x1.6ffd92p-12f, 0x1.74acfep-12f, 0x1.37322cp-12f,
    },
    {
      0x1.d0ed6p-4f, 0x1.a90fdep-4f, 0x1.7ac32ap-4f, 0x1.49ab92p-4f,
      0x1.193fdp-4f, 0x1.d7a4dp-5f, 0x1.8613dap-5f, 0x1.3ea45p-5f,
      0x1.ce1e2cp-6f, 0x1.260214p-6f, 0x1.6f6328p-7f, 0x1.c59eeap-8f,
      0x1.166fbep-8f, 0x1.53ef5p-9f, 0x1.9df48ep-10f, 0x1.f731d2p-11f,
      0x1.dcb126p-12f, 0x1.5f40e4p-13f, 0x1.026e3p-14f, 0x1.7bfdfap-16f,
      0x1.17e9e4p-17f, 0x1.9b9992p-19f, 0x1.2ee706p-20f, 0x1.bdb62p-22f,
      0x1.8dcd7cp-24f, 0x1.aeb1acp-27f, 0x1.d24e08p-30f, 0x0p+0f,
      0x1.ff7ac2p-4f, 0x1.fb7abep-4f, 0x1.f39ecep-4f, 0x1.e820eap-4f,
    },
    {
      -0x1.77ed0ep-7f, -0x1.d3145p-7f, -0x1.019f6ap-6f, -0x1.064f08p-6f,
      -0x1.f77f56p-7f, -0x1.cddcecp-7f, -0x1.9938ap-7f, -0x1.609c96p-7f,
      -0x1.0f1a36p-7f, -0x1.6ac89ep-8f, -0x1.d35dbp-9f, -0x1.25ebf2p-9f,
      -0x1.6ce2acp-10f, -0x1.c08518p-11f, -0x1.1238aap-11f, -0x1.4e2c0cp-12f,
      -0x1.3d3ae2p-13f, -0x1.d40be6p-15f, -0x1.5880e6p-16f, -0x1.faa03p-18f,
      -0x1.7538f2p-19f, -0x1.126802p-20f, -0x1.93e228p-22f, -0x1.2926dp-23f,
      -0x1.097242p-25f, -0x1.1f64eap-28f, -0x1.37281ap-31f, 0x0p+0f,
      -0x1.5be446p-10f, -0x1.fca27cp-9f, -0x1.9e5732p-8f, -0x1.1910a2p-7f,
    },
    {
      -0x1.c08f5p-9f, -0x1.161874p-9f, -0x1.bc6c4ap-11f, 0x1.d8b4f2p-13f,
      0x1.0708eep-10f, 0x1.83eep-10f, 0x1.bd33fp-10f, 0x1.c4b1d4p-10f,
      0x1.97016p-10f, 0x1.33b05ep-10f, 0x1.a889b6p-11f, 0x1.15def4p-11f,
      0x1.6132f4p-12f, 0x1.b858acp-13f, 0x1.0f86b4p-13f, 0x1.4c97bap-14f,
      0x1.3ffa78p-15f, 0x1.d945eep-17f, 0x1.5cabdcp-18f, 0x1.007792p-19f,
      0x1.79e8fap-21f, 0x1.15de54p-22f, 0x1.98fc2p-24f, 0x1.2ce82cp-25f,
      0x1.172f8ap-27f, 0x1.2e4516p-30f, 0x1.474326p-33f, 0x0p+0f,
      -0x1.53d05ap-8f, -0x1.493bfap-8f, -0x1.34cfdcp-8f, -0x1.17d12cp-8f,
    },
    {
      0x1.028fa8p-10f, 0x1.1618d8p-10f, 0x1.f65ebcp-11f, 0x1.877284p-11f,
      0x1.05c57p-11f, 0x1.1bffcap-12f, 0x1.7aa8c2p-14f, -0x1.2503f6p-15f,
      -0x1.1574eap-13f, -0x1.49a0e4p-13f, -0x1.1153d4p-13f, -0x1.88e404p-14f,
      -0x1.06a8cap-14f, -0x1.516508p-15f, -0x1.a77c5ep-16f, -0x1.062c32p-16f,
      -0x1.fadd08p-18f, -0x1.787de4p-19f, -0x1.15f9b8p-20f, -0x1.99922p-22f,
      -0x1.2d7cdp-23f, -0x1.bbb8a4p-25f, -0x1.467e2p-26f, -0x1.e0737ap-28f,
      -0x1.b86deep-30f, -0x1.dcd8b2p-33f, -0x1.0223p-35f, 0x0p+0f,
      0x1.10265ep-13f, 0x1.8f4b9p-12f, 0x1.3e5c62p-11f, 0x1.a1278ap-11f,
    },
  };
  alignas(64) static constexpr float kError[32] = {
      0x1.eb9378p-26f, 0x1.8e4372p-26f, 0x1.fe17f8p-26f, 0x1.5ce04ep-26f,
      0x1.c7338ep-26f, 0x1.53ecdep-26f, 0x1.17c1b8p-26f, 0x1.146972p-26f,
      0x1.496ae2p-24f, 0x1.efb4a6p-26f, 0x1.410af4p-25f, 0x1.354ad4p-25f,
      0x1.0ccap-25f, 0x1.705754p-26f, 0x1.239a4cp-26f, 0x1.d3255cp-27f,
      0x1.7c547cp-23f, 0x1.35271cp-24f, 0x1.0f11e4p-25f, 0x1.1fce38p-26f,
      0x1.8326e6p-27f, 0x1.3d2244p-27f, 0x1.238b9ep-27f, 0x1.1a321cp-27f,
      0x1.b1327ap-27f, 0x1.29971ap-27f, 0x1.17922ap-27f, 0x1.6c74fp-23f,
      0x1.79ea1ep-26f, 0x1.55a5f2p-26f, 0x1.9d665cp-26f, 0x1.63c596p-26f,
  };
};

template <>
struct Pieces<Base::two> {
  static constexpr int kGridBits = 12;
  static constexpr int kIndexShift = 20;
  static constexpr float kOffset = 0x1p+1f;
  static constexpr float kLastStart = 0x1.ep+4f;
  static constexpr float kCubicError = 0x1.6b71dcp-20f;
  static constexpr float kCurveError = 0x1.8p-22f;
  static constexpr float kErrorUnit = 0x1p-8f;
  alignas(64) static constexpr float kCubic[][32] = {
    {
      0x1.2d514p+1f, 0x1.2fc376p+1f, 0x1.32d1dap+1f, 0x1.364876p+1f,
      0x1.39d092p+1f, 0x1.3cf988p+1f, 0x1.3f472ap+1f, 0x1.40423p+1f,
      0x1.3e6692p+1f, 0x1.34d056p+1f, 0x1.2319a8p+1f, 0x1.0ae8e2p+1f,
      0x1.dd5bacp+0f, 0x1.a1b28ap+0f, 0x1.66d17p+0f, 0x1.2f7fcap+0f,
      0x1.cf1fb6p-1f, 0x1.362786p-1f, 0x1.930cbp-2f, 0x1.ffb816p-3f,
      0x1.3ed53ap-3f, 0x1.8730ap-4f, 0x1.d9a998p-5f, 0x1.1b7c0cp-5f,
      0x1.06c7a4p-6f, 0x1.64963p-8f, 0x1.d685fep-10f, 0x1.2f488cp-11f,
      0x1.7f5818p-13f, 0x1.dc6dbep-15f, 0x1.23c2bep-16f, 0x1.716476p-29f,
    },
    {
      -0x1.b70954p-1f, -0x1.c41364p-1f, -0x1.d2bf3ep-1f, -0x1.e1deap-1f,
      -0x1.f0038p-1f, -0x1.fbb448p-1f, -0x1.01d042p+0f, -0x1.03654cp+0f,
      -0x1.00af34p+0f, -0x1.e7f2d4p-1f, -0x1.bd82f8p-1f, -0x1.88bffp-1f,
      -0x1.504478p-1f, -0x1.1927b8p-1f, -0x1.cd478p-2f, -0x1.74ad3p-2f,
      -0x1.09e45ap-2f, -0x1.46ee94p-3f, -0x1.880ecep-4f, -0x1.cdb3ap-5f,
      -0x1.0c193ep-5f, -0x1.33e348p-6f, -0x1.5e4b3cp-7f, -0x1.8b5d36p-8f,
      -0x1.517238p-9f, -0x1.9e1bdp-11f, -0x1.f2a022p-13f, -0x1.27814ap-14f,
      -0x1.59a21cp-16f, -0x1.8fb2b4p-18f, -0x1.c9b32p-20f, 0x0p+0f,
    },
    {
      0x1.78b02ep-4f, 0x1.a70cb8p-4f, 0x1.d605bp-4f, 0x1.010798p-3f,
      0x1.13eabep-3f, 0x1.225648p-3f, 0x1.2b6c58p-3f, 0x1.2ed3d8p-3f,
      0x1.298d58p-3f, 0x1.1312d8p-3f, 0x1.e25756p-4f, 0x1.959884p-4f,
      0x1.4a3c7ep-4f, 0x1.0656b2p-4f, 0x1.99147cp-5f, 0x1.3a7446p-5f,
      0x1.a17d88p-6f, 0x1.d50558p-7f, 0x1.029c6p-7f, 0x1.19bb2p-8f,
      0x1.304adp-9f, 0x1.468a9p-10f, 0x1.5c9e46p-11f, 0x1.7299f2p-12f,
      0x1.22c0c4p-13f, 0x1.42464ap-15f, 0x1.61c6eep-17f, 0x1.814632p-19f,
      0x1.a0c516p-21f, 0x1.c043ep-23f, 0x1.dfc2ap-25f, 0x0p+0f,
    },
    {
      -0x1.c536ep-11f, -0x1.4d33c4p-9f, -0x1.0ae71ep-8f, -0x1.606c4ap-8f,
      -0x1.a3b2f6p-8f, -0x1.d32462p-8f, -0x1.eeef7ap-8f, -0x1.f8b3fep-8f,
      -0x1.eb048ep-8f, -0x1.b5fc82p-8f, -0x1.6dbab8p-8f, -0x1.23488p-8f,
      -0x1.c07784p-9f, -0x1.50e85p-9f, -0x1.f16d1p-10f, -0x1.6aa828p-10f,
      -0x1.be2b76p-11f, -0x1.c84636p-12f, -0x1.cd6c7ep-13f, -0x1.d005fap-14f,
      -0x1.d1545p-15f, -0x1.d1fbe2p-16f, -0x1.d24fc6p-17f, -0x1.d279bep-18f,
      -0x1.4fe75ap-19f, -0x1.4fefcep-21f, -0x1.4ff1ecp-23f, -0x1.4ff272p-25f,
      -0x1.4ff294p-27f, -0x1.4ff29cp-29f, -0x1.4ff29ep-31f, 0x0p+0f,
    },
  };
  alignas(64) static constexpr float kIntercept[32] = {
      0x1.f486b4p+0f, 0x1.dbc648p+0f, 0x1.c0e6f4p+0f, 0x1.a46064p+0f,
      0x1.86f38ap+0f, 0x1.68e82ep+0f, 0x1.4af4bap+0f, 0x1.2d8f1p+0f,
      0x1.037662p+0f, 0x1.a10e9ap-1f, 0x1.496fa2p-1f, 0x1.00a1eep-1f,
      0x1.8b33acp-2f, 0x1.2d8bdep-2f, 0x1.c8cfb6p-3f, 0x1.580dbep-3f,
      0x1.bd4e52p-4f, 0x1.ec9bfap-5f, 0x1.0d817ap-5f, 0x1.24733ap-6f,
      0x1.3b401cp-7f, 0x1.52138ep-8f, 0x1.68b446p-9f, 0x1.7f54a2p-10f,
      0x1.271534p-11f, 0x1.471544p-13f, 0x1.671548p-15f, 0x1.87154ap-17f,
      0x1.a7154ap-19f, 0x1.c7154ap-21f, 0x1.e7154ap-23f, 0x1.716476p-29f,
  };
  alignas(64) static constexpr float kSlope[32] = {
      -0x1.e9cp-2f, -0x1.bdcp-2f, -0x1.92cp-2f, -0x1.694p-2f,
      -0x1.42p-2f, -0x1.1dp-2f, -0x1.f58p-3f, -0x1.b6cp-3f,
      -0x1.63cp-3f, -0x1.09p-3f, -0x1.858p-4f, -0x1.1b6p-4f,
      -0x1.99p-5f, -0x1.258p-5f, -0x1.a38p-6f, -0x1.2bp-6f,
      -0x1.66p-7f, -0x1.68p-8f, -0x1.69p-9f, -0x1.698p-10f,
      -0x1.69cp-11f, -0x1.6ap-12f, -0x1.6ap-13f, -0x1.6ap-14f,
      -0x1p-15f, -0x1p-17f, -0x1p-19f, -0x1p-21f,
      -0x1p-23f, -0x1p-25f, -0x1p-27f, 0x0p+0f,
  };
  alignas(64) static constexpr float kRoot[32] = {
      0x1.10394cp+1f, 0x1.30443ap+1f, 0x1.503d82p+1f, 0x1.70481cp+1f,
      0x1.9026ep+1f, 0x1.b0228ep+1f, 0x1.d024fap+1f, 0x1.f03ebap+1f,
      0x1.101e9ap+2f, 0x1.3020bcp+2f, 0x1.502426p+2f, 0x1.701d4p+2f,
      0x1.901ae2p+2f, 0x1.b02622p+2f, 0x1.d01dcap+2f, 0x1.f01712p+2f,
      0x1.1011c4p+3f, 0x1.300d32p+3f, 0x1.501718p+3f, 0x1.7012cap+3f,
      0x1.90140ap+3f, 0x1.b01312p+3f, 0x1.d0130cp+3f, 0x1.f012fap+3f,
      0x1.1p+4f, 0x1.3p+4f, 0x1.5p+4f, 0x1.7p+4f,
      0x1.9p+4f, 0x1.bp+4f, 0x1.dp+4f, 0x0p+0f,
  };
  alignas(64) static constexpr float kSeries[][32] = {
    {
      0x1.cfee8p-13f, 0x1.220b88p-12f, 0x1.135394p-12f, 0x1.1f9d6ep-12f,
      0x1.16352cp-12f, 0x1.a4f50ap-13f, 0x1.83d2dcp-13f, 0x1.e86eap-13f,
      0x1.84103ep-13f, 0x1.1f57dp-13f, 0x1.cd16dp-14f, 0x1.4e03ccp-14f,
      0x1.99fcbap-15f, 0x1.b5cb3p-15f, 0x1.ffe84ep-16f, 0x1.9c9156p-16f,
      0x1.cc6488p-17f, 0x1.664a5ap-18f, 0x1.52a4b8p-18f, 0x1.117bd2p-19f,
      0x1.25b2e6p-20f, 0x1.56d2bcp-21f, 0x1.36936ap-22f, 0x1.2587d8p-23f,
      0x1.f45672p-31f, 0x1.d156c4p-35f, 0x1.454cc4p-39f, -0x1.d5bc14p-44f,
      -0x1.35713ep-44f, -0x1.6571cep-46f, -0x1.7171f2p-48f, 0x0p+0f,
    },
    {
      0x1.623518p-4f, 0x1.5ce604p-4f, 0x1.52a73ep-4f, 0x1.4402bap-4f,
      0x1.31e112p-4f, 0x1.1d013ep-4f, 0x1.065bb2p-4f, 0x1.dd8dd2p-5f,
      0x1.972a16p-5f, 0x1.3f8b6ap-5f, 0x1.e81c3p-6f, 0x1.6d460ep-6f,
      0x1.0d17e4p-6f, 0x1.87bfe8p-7f, 0x1.1b0052p-7f, 0x1.96662cp-8f,
      0x1.ea41p-9f, 0x1.efd5dap-10f, 0x1.f226d2p-11f, 0x1.f3b47ap-12f,
      0x1.f45738p-13f, 0x1.f4b9fap-14f, 0x1.f4e666p-15f, 0x1.f4fd4p-16f,
      0x1.62bd78p-17f, 0x1.62c19ap-19f, 0x1.62c2a2p-21f, 0x1.62c2e4p-23f,
      0x1.62c2f4p-25f, 0x1.62c2f8p-27f, 0x1.62c2fap-29f, 0x0p+0f,
    },
    {
      -0x1.cbdc68p-11f, -0x1.4f366ep-9f, -0x1.0bcac6p-8f, -0x1.615422p-8f,
      -0x1.a438b2p-8f, -0x1.d38c1p-8f, -0x1.ef3eaap-8f, -0x1.f8e86cp-8f,
      -0x1.eb6aa8p-8f, -0x1.b5f45p-8f, -0x1.6d6a36p-8f, -0x1.22ed9ep-8f,
      -0x1.bfc5dcp-9f, -0x1.5025fcp-9f, -0x1.f0579ep-10f, -0x1.69e6f8p-10f,
      -0x1.bb3492p-11f, -0x1.c538fep-12f, -0x1.c9dbfep-13f, -0x1.cc8e28p-14f,
      -0x1.cdc6f8p-15f, -0x1.ce73bcp-16f, -0x1.cec598p-17f, -0x1.ceef22p-18f,
      -0x1.47e5e8p-19f, -0x1.47ed94p-21f, -0x1.47ef7ep-23f, -0x1.47eff8p-25f,
      -0x1.47f018p-27f, -0x1.47f02p-29f, -0x1.47f022p-31f, 0x0p+0f,
    },
    {
      -0x1.c2da7ap-10f, -0x1.a8127cp-10f, -0x1.761bdp-10f, -0x1.32a212p-10f,
      -0x1.cafdbp-11f, -0x1.2af658p-11f, -0x1.25474p-12f, -0x1.72d58p-16f,
      0x1.208a22p-12f, 0x1.08cfe2p-11f, 0x1.2e2c6ep-11f, 0x1.1f0e02p-11f,
      0x1.ed4f0ap-12f, 0x1.8e1c5ap-12f, 0x1.348c6ep-12f, 0x1.d12d0ap-13f,
      0x1.270758p-13f, 0x1.34d81ep-14f, 0x1.3ba412p-15f, 0x1.3f541ep-16f,
      0x1.411868p-17f, 0x1.420664p-18f, 0x1.427a68p-19f, 0x1.42b4ep-20f,
      0x1.d19a14p-22f, 0x1.d1b184p-24f, 0x1.d1b76p-26f, 0x1.d1b8d8p-28f,
      0x1.d1b936p-30f, 0x1.d1b94cp-32f, 0x1.d1b952p-34f, 0x0p+0f,
    },
    {
      0x1.5b4824p-15f, 0x1.f342cp-14f, 0x1.7e387p-13f, 0x1.d74f8p-13f,
      0x1.ffbdp-13f, 0x1.fa45c2p-13f, 0x1.cfa76cp-13f, 0x1.8bc472p-13f,
      0x1.110bd8p-13f, 0x1.dc0366p-15f, 0x1.35ab0ap-18f, -0x1.944768p-16f,
      -0x1.280804p-15f, -0x1.2e9df4p-15f, -0x1.0b819ap-15f, -0x1.b53edep-16f,
      -0x1.298432p-16f, -0x1.46f13ap-17f, -0x1.564cecp-18f, -0x1.5e2562p-19f,
      -0x1.621c7p-20f, -0x1.641abp-21f, -0x1.651a8p-22f, -0x1.659a94p-23f,
      -0x1.005ce2p-24f, -0x1.00763p-26f, -0x1.007c84p-28f, -0x1.007e18p-30f,
      -0x1.007e7ep-32f, -0x1.007e96p-34f, -0x1.007e9ep-36f, 0x0p+0f,
    },
  };
  alignas(64) static constexpr float kError[32] = {
      0x1.102502p-25f, 0x1.cadf66p-26f, 0x1.044282p-25f, 0x1.00f068p-25f,
      0x1.38840ap-25f, 0x1.23265cp-26f, 0x1.31573ep-26f, 0x1.b5b646p-26f,
      0x1.706af6p-24f, 0x1.497a5ap-24f, 0x1.979e78p-25f, 0x1.2b7ef4p-25f,
      0x1.ece5fap-26f, 0x1.e5c8fcp-27f, 0x1.2377cp-26f, 0x1.db4cb6p-27f,
      0x1.ee5fd4p-23f, 0x1.364fa6p-23f, 0x1.6ddfd4p-24f, 0x1.a05696p-25f,
      0x1.eb9138p-26f, 0x1.3a9b5cp-26f, 0x1.c5b69p-27f, 0x1.6f7d8p-27f,
      0x1.a2756cp-24f, 0x1.1a7bd6p-25f, 0x1.ef9396p-27f, 0x1.47c304p-27f,
      0x1.21c598p-27f, 0x1.1803f6p-27f, 0x1.158f16p-27f, 0x1.79691p-21f,
  };
};

}  // namespace logaddexp::math
// clang-format on
