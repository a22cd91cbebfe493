// Written by tools/generate_constants.py: change that, not this.
//
// The term in pieces, by position = |x - y| + kOffset. Its bits from kIndexShift up choose a piece:
//   term ~ kIntercept + kSlope position + the sum of kResidual[k] (position - middle)^k
// kError, in units of kErrorUnit, bounds the absolute error of Shortcut with all its roundings.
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
  static constexpr float kErrorUnit = 0x1p-8f;
  alignas(64) static constexpr float kIntercept[32] = {
      0x1.2b6754p+0f, 0x1.0c11aap+0f, 0x1.d962e8p-1f, 0x1.9c6f48p-1f,
      0x1.63367cp-1f, 0x1.2ec2b4p-1f, 0x1.ff8fbp-2f, 0x1.accdf2p-2f,
      0x1.44f66ep-2f, 0x1.b8fca2p-3f, 0x1.26af52p-3f, 0x1.852d76p-4f,
      0x1.fdd3e2p-5f, 0x1.4b8b12p-5f, 0x1.acd65ap-6f, 0x1.14351cp-6f,
      0x1.1babfp-7f, 0x1.cdaa6p-9f, 0x1.73f562p-10f, 0x1.297756p-11f,
      0x1.d8ea94p-13f, 0x1.759b48p-14f, 0x1.25e504p-15f, 0x1.cc72c6p-17f,
      0x1.c04f14p-19f, 0x1.0daf18p-21f, 0x1.41107p-24f, 0x0p+0f,
      0x1.6b5218p+0f, 0x1.5e6cacp+0f, 0x1.50a5dcp+0f, 0x1.421ecp+0f,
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
  alignas(64) static constexpr float kError[32] = {
      0x1.67340ep-23f, 0x1.445cp-23f, 0x1.29139ap-23f, 0x1.21293ap-23f,
      0x1.dbd58cp-24f, 0x1.7ecbaap-24f, 0x1.3b59e8p-24f, 0x1.2a7c14p-24f,
      0x1.e9090ep-23f, 0x1.0d1a52p-23f, 0x1.9417ccp-24f, 0x1.2574c4p-24f,
      0x1.b9ad46p-25f, 0x1.45c266p-25f, 0x1.c5defcp-26f, 0x1.58daep-26f,
      0x1.9553dap-23f, 0x1.4b412ap-24f, 0x1.2984fap-25f, 0x1.498166p-26f,
      0x1.c90294p-27f, 0x1.806918p-27f, 0x1.6524cap-27f, 0x1.5b2b74p-27f,
      0x1.ab4554p-27f, 0x1.610186p-27f, 0x1.56f3f8p-27f, 0x1.707f34p-23f,
      0x1.0d873ap-24f, 0x1.0c1b7ap-24f, 0x1.038bep-24f, 0x1.eede48p-25f,
  };
  alignas(64) static constexpr float kResidual[][32] = {
    {
      -0x1.ef7cb4p-28f, -0x1.f7b94p-36f, 0x1.20c994p-25f, 0x1.7d4d18p-25f,
      0x1.250e78p-25f, 0x1.09329p-26f, -0x1.09dfeap-26f, 0x1.f8125ep-28f,
      0x1.f5e388p-28f, 0x1.ed5152p-29f, -0x1.2581c6p-28f, 0x1.6873c2p-33f,
      -0x1.ad17dep-32f, 0x1.8e3044p-36f, -0x1.325394p-33f, -0x1.96b7cap-31f,
      0x1.367cb2p-32f, 0x1.8351bap-34f, 0x1.d83ffep-35f, 0x1.5da772p-35f,
      0x1.5705e2p-36f, 0x1.980804p-41f, 0x1.5bc2c2p-40f, 0x1.7b95cp-41f,
      0x1.20da14p-37f, 0x1.35bff4p-40f, 0x1.50785ap-43f, 0x1.57b92ap-31f,
      -0x1.5d6c0ep-24f, 0x1.c39932p-27f, 0x1.4a88a6p-30f, -0x1.196a8cp-24f,
    },
    {
      -0x1.9d7c6cp-17f, -0x1.ac2378p-16f, 0x1.0de5eap-15f, -0x1.0402c2p-15f,
      -0x1.c03bcap-16f, -0x1.f1c72ep-16f, -0x1.323c6cp-20f, 0x1.e5e192p-17f,
      0x1.4a57d6p-19f, -0x1.050104p-18f, 0x1.3d9db2p-19f, -0x1.6411ep-19f,
      0x1.daca36p-20f, 0x1.34b5dep-22f, -0x1.99221ap-21f, -0x1.4f9834p-22f,
      0x1.8c470ap-23f, 0x1.c204eep-24f, -0x1.bdc1fcp-27f, -0x1.330b02p-27f,
      0x1.7dd5f4p-29f, -0x1.4204fap-30f, -0x1.45cf9ep-38f, 0x1.3a59d6p-33f,
      0x1.c4e84ep-36f, 0x1.c644ecp-38f, -0x1.d5aab8p-42f, 0x0p+0f,
      -0x1.553336p-18f, 0x1.c2049p-14f, 0x1.af1ec4p-14f, -0x1.7df4aep-19f,
    },
    {
      0x1.d1157p-4f, 0x1.a945bap-4f, 0x1.7aeaeap-4f, 0x1.49e6c6p-4f,
      0x1.197fd4p-4f, 0x1.d834dcp-5f, 0x1.866168p-5f, 0x1.3ee736p-5f,
      0x1.cea78p-6f, 0x1.265e2ap-6f, 0x1.6fcf6ep-7f, 0x1.c65aaep-8f,
      0x1.16a7a8p-8f, 0x1.54518cp-9f, 0x1.9e873ap-10f, 0x1.f81b1ap-11f,
      0x1.dd2c2p-12f, 0x1.5f7ce8p-13f, 0x1.02b84ap-14f, 0x1.7cc52ap-16f,
      0x1.182bcep-17f, 0x1.9c4912p-19f, 0x1.2f5854p-20f, 0x1.be60fep-22f,
      0x1.8dcd7cp-24f, 0x1.aeb1acp-27f, 0x1.d24e08p-30f, 0x0p+0f,
      0x1.ff8014p-4f, 0x1.fb86b6p-4f, 0x1.f3b35ep-4f, 0x1.e842cap-4f,
    },
    {
      -0x1.776d66p-7f, -0x1.d2bea4p-7f, -0x1.0193f6p-6f, -0x1.06536ep-6f,
      -0x1.f7abd8p-7f, -0x1.ce2d8p-7f, -0x1.9970dap-7f, -0x1.60d5d4p-7f,
      -0x1.0f5eeap-7f, -0x1.6b30bep-8f, -0x1.d3e0dp-9f, -0x1.266246p-9f,
      -0x1.6d2ad4p-10f, -0x1.c105bp-11f, -0x1.12997ap-11f, -0x1.4ec6d6p-12f,
      -0x1.3d8d92p-13f, -0x1.d45cdp-15f, -0x1.58e4e4p-16f, -0x1.fbad14p-18f,
      -0x1.7591eep-19f, -0x1.12de7cp-20f, -0x1.947b22p-22f, -0x1.299a2ap-23f,
      -0x1.097242p-25f, -0x1.1f64eap-28f, -0x1.37281ap-31f, 0x0p+0f,
      -0x1.54e3a4p-10f, -0x1.fa0b64p-9f, -0x1.9d0fa8p-8f, -0x1.185c74p-7f,
    },
    {
      -0x1.c1472p-9f, -0x1.16ee52p-9f, -0x1.be711ap-11f, 0x1.cf813p-13f,
      0x1.062b16p-10f, 0x1.835a6cp-10f, 0x1.bd160cp-10f, 0x1.c4bd68p-10f,
      0x1.973be8p-10f, 0x1.33f60ep-10f, 0x1.a8f33p-11f, 0x1.164772p-11f,
      0x1.617602p-12f, 0x1.b8d3c6p-13f, 0x1.0fe504p-13f, 0x1.4d301cp-14f,
      0x1.404c4cp-15f, 0x1.d9965ap-17f, 0x1.5d0f74p-18f, 0x1.00fd9ep-19f,
      0x1.7a41acp-21f, 0x1.16547ap-22f, 0x1.9994acp-24f, 0x1.2d5b32p-25f,
      0x1.172f8ap-27f, 0x1.2e4516p-30f, 0x1.474326p-33f, 0x0p+0f,
      -0x1.53de5ep-8f, -0x1.495b62p-8f, -0x1.35049ap-8f, -0x1.18251p-8f,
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
};

template <>
struct Pieces<Base::two> {
  static constexpr int kGridBits = 12;
  static constexpr int kIndexShift = 20;
  static constexpr float kOffset = 0x1p+1f;
  static constexpr float kLastStart = 0x1.ep+4f;
  static constexpr float kErrorUnit = 0x1p-8f;
  alignas(64) static constexpr float kIntercept[32] = {
      0x1.f486b2p+0f, 0x1.dbc644p+0f, 0x1.c0e6fp+0f, 0x1.a4606p+0f,
      0x1.86f386p+0f, 0x1.68e82cp+0f, 0x1.4af4b8p+0f, 0x1.2d8f0cp+0f,
      0x1.03766p+0f, 0x1.a10e96p-1f, 0x1.496f9ep-1f, 0x1.00a1ecp-1f,
      0x1.8b33aap-2f, 0x1.2d8bdap-2f, 0x1.c8cfb2p-3f, 0x1.580dbcp-3f,
      0x1.bd4e4ep-4f, 0x1.ec9bf8p-5f, 0x1.0d8176p-5f, 0x1.247338p-6f,
      0x1.3b401ap-7f, 0x1.52138ap-8f, 0x1.68b442p-9f, 0x1.7f54ap-10f,
      0x1.27153p-11f, 0x1.471542p-13f, 0x1.671546p-15f, 0x1.871548p-17f,
      0x1.a71548p-19f, 0x1.c71548p-21f, 0x1.e71548p-23f, 0x0p+0f,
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
  alignas(64) static constexpr float kError[32] = {
      0x1.1e20f8p-23f, 0x1.12ec28p-23f, 0x1.131d18p-23f, 0x1.04e492p-23f,
      0x1.08722p-23f, 0x1.e23fc2p-24f, 0x1.daff68p-24f, 0x1.7d9eeep-24f,
      0x1.3958a8p-22f, 0x1.2e4e9ep-22f, 0x1.ae3de2p-23f, 0x1.4d9e6cp-23f,
      0x1.e3a796p-24f, 0x1.4b342ep-24f, 0x1.00141ep-24f, 0x1.a2336ap-25f,
      0x1.46986ap-22f, 0x1.920d6cp-23f, 0x1.cde6bcp-24f, 0x1.03faaap-24f,
      0x1.2e5098p-25f, 0x1.8b3ffp-26f, 0x1.1b026ep-26f, 0x1.c5e8b4p-27f,
      0x1.37a15ap-24f, 0x1.b7cc16p-26f, 0x1.dc25b8p-27f, 0x1.77177ap-27f,
      0x1.5dcfap-27f, 0x1.577cfap-27f, 0x1.55e7f4p-27f, 0x1.7a6ba8p-21f,
  };
  alignas(64) static constexpr float kResidual[][32] = {
    {
      -0x1.bac55cp-29f, 0x1.1138d2p-25f, 0x1.3cc978p-25f, 0x1.349924p-26f,
      0x1.eea092p-26f, -0x1.02f74ep-26f, -0x1.0fe1e4p-27f, 0x1.aecbe2p-28f,
      -0x1.c7053ap-25f, 0x1.563a4ep-30f, 0x1.75f9b8p-26f, -0x1.8aae3ap-27f,
      -0x1.a6800cp-28f, 0x1.940a5ap-29f, 0x1.8ddb7cp-29f, -0x1.fded54p-28f,
      0x1.7974eep-29f, 0x1.2e7d6p-35f, 0x1.ac906ep-31f, -0x1.4d4acap-32f,
      -0x1.5ca87ap-32f, 0x1.955e8ap-34f, 0x1.fef908p-34f, -0x1.5eb9acp-35f,
      0x1.ec4b1ep-33f, 0x1.c09d64p-35f, 0x1.d5b35p-37f, 0x1.9af8e2p-39f,
      0x1.ac4a48p-41f, 0x1.b09eap-43f, 0x1.b1b3b8p-45f, 0x1.716476p-29f,
    },
    {
      -0x1.549b38p-14f, -0x1.47b7d4p-14f, -0x1.917a62p-15f, -0x1.3621ap-14f,
      0x1.7186c6p-14f, 0x1.c498f4p-15f, 0x1.526a1cp-15f, 0x1.433de6p-17f,
      -0x1.78d388p-21f, -0x1.3d9f3p-16f, -0x1.6a8ff4p-16f, -0x1.7aaaeep-27f,
      -0x1.52f282p-18f, -0x1.d627acp-19f, -0x1.e9bb34p-21f, 0x1.ddc012p-18f,
      -0x1.517292p-19f, -0x1.96d5a2p-21f, -0x1.536472p-22f, -0x1.427aa2p-23f,
      -0x1.3e3eap-24f, 0x1.61684p-24f, 0x1.86288ap-27f, -0x1.e6d674p-30f,
      0x1.f45672p-31f, 0x1.d156c4p-35f, 0x1.454cc4p-39f, -0x1.d5bc14p-44f,
      -0x1.35713ep-44f, -0x1.6571cep-46f, -0x1.7171f2p-48f, 0x0p+0f,
    },
    {
      0x1.6239e2p-4f, 0x1.5cf6b8p-4f, 0x1.52bf58p-4f, 0x1.442804p-4f,
      0x1.31f8fep-4f, 0x1.1d18e8p-4f, 0x1.067686p-4f, 0x1.ddea9cp-5f,
      0x1.978236p-5f, 0x1.3fdf72p-5f, 0x1.e8b70ep-6f, 0x1.6da9d4p-6f,
      0x1.0d5e76p-6f, 0x1.88563ap-7f, 0x1.1b5702p-7f, 0x1.96c80ep-8f,
      0x1.eaf9aep-9f, 0x1.f06218p-10f, 0x1.f31ee2p-11f, 0x1.f47f74p-12f,
      0x1.f5304ap-13f, 0x1.f588d6p-14f, 0x1.f5b526p-15f, 0x1.f5cb5p-16f,
      0x1.62bd78p-17f, 0x1.62c19ap-19f, 0x1.62c2a2p-21f, 0x1.62c2e4p-23f,
      0x1.62c2f4p-25f, 0x1.62c2f8p-27f, 0x1.62c2fap-29f, 0x0p+0f,
    },
    {
      -0x1.c58db4p-11f, -0x1.4d722cp-9f, -0x1.0b16e6p-8f, -0x1.60a734p-8f,
      -0x1.a3f2fp-8f, -0x1.d363aap-8f, -0x1.ef296ep-8f, -0x1.f8e576p-8f,
      -0x1.eb8d12p-8f, -0x1.b638p-8f, -0x1.6dbf8cp-8f, -0x1.232f3ap-8f,
      -0x1.c02d7ep-9f, -0x1.509ca6p-9f, -0x1.f0e74ep-10f, -0x1.6a3ad8p-10f,
      -0x1.bbd87ap-11f, -0x1.c5b86ap-12f, -0x1.cacp-13f, -0x1.cd49ccp-14f,
      -0x1.ce9036p-15f, -0x1.cf33cep-16f, -0x1.cf85bp-17f, -0x1.cfaea8p-18f,
      -0x1.47e5e8p-19f, -0x1.47ed94p-21f, -0x1.47ef7ep-23f, -0x1.47eff8p-25f,
      -0x1.47f018p-27f, -0x1.47f02p-29f, -0x1.47f022p-31f, 0x0p+0f,
    },
    {
      -0x1.c2f2c4p-10f, -0x1.a865a6p-10f, -0x1.768e9cp-10f, -0x1.334806p-10f,
      -0x1.cbbff6p-11f, -0x1.2ba13p-11f, -0x1.26961ap-12f, -0x1.91235ap-16f,
      0x1.1f43bep-12f, 0x1.0883ccp-11f, 0x1.2e259ap-11f, 0x1.1f2aep-11f,
      0x1.ed9ccp-12f, 0x1.8e8d0cp-12f, 0x1.34da4p-12f, 0x1.d18f8cp-13f,
      0x1.276e94p-13f, 0x1.352c62p-14f, 0x1.3c3e76p-15f, 0x1.3fd49cp-16f,
      0x1.41a3p-17f, 0x1.428b06p-18f, 0x1.42ff4p-19f, 0x1.43396ap-20f,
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
};

}  // namespace logaddexp::math
// clang-format on
