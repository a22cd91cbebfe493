// Written by constants.sollya: change that, and run tools/generate_constants.py.
#pragma once

#include "math/scalar.h"

// clang-format off
namespace logaddexp::ops::row {

struct FloatExp2 {
  // 2^r for |r| <= 0.5001
  static constexpr float kExp2[6] = {
      0x1p0f, 0x1.62e42ap-1f, 0x1.ebf9bap-3f, 0x1.c6b69p-5f,
      0x1.3ceb08p-7f, 0x1.5c0388p-10f,
  };
  static constexpr double kExp2Error = 0x1.95ep-24;  // < 2^-23.3
};

struct RoughExp2 {
  // 2^r for |r| <= 0.5001
  static constexpr double kExp2[9] = {
      0x1p0, 0x1.62e42fef89bbfp-1, 0x1.ebfbdff8eb61ep-3,
      0x1.c6b08dcf04e9ep-5, 0x1.3b2ab5f1b4f5ap-7, 0x1.5d874cce7e6edp-10,
      0x1.430aa089827a1p-13, 0x1.00d8779a6a93dp-16, 0x1.61cdc4fc507b4p-20,
  };
  static constexpr double kExp2Error = 0x1.ce8p-41;  // < 2^-40.1
};

struct FineExp2 {
  // 2^r for |r| <= 0.5001
  static constexpr double kExp2[12] = {
      0x1p0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a6p-3,
      0x1.c6b08d704a12cp-5, 0x1.3b2ab6fb9fd9dp-7, 0x1.5d87fe789e8fcp-10,
      0x1.4309130f6fc99p-13, 0x1.ffcbfc66cb581p-17, 0x1.62bfc64f50b57p-20,
      0x1.b52521ec89c7fp-24, 0x1.e61d5825fa0f2p-28, 0x1.e974a09df634p-32,
  };
  static constexpr double kExp2Error = 0x1.a82p-58;  // < 2^-57.2
};

struct TableExp2 {
  // 2^r for |r| <= 1.954e-3
  static constexpr double kExp2[6] = {
      0x1p0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c56cp-3,
      0x1.c6b08d72fcc5ap-5, 0x1.3b2ab8bd02b58p-7, 0x1.5c902c81c4cd7p-10,
  };
  static constexpr double kExp2Error = 0x1.898p-67;  // < 2^-66.3
};

struct SplitExp2 {
  // 2^r for |r| <= 1.954e-3
  static constexpr double kExp2[8] = {
      0x1p0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c58fp-3,
      0x1.c6b08d704a0cp-5, 0x1.3b2ab6fba4e6bp-7, 0x1.5d87fe792e17ep-10,
      0x1.4309144b351fp-13, 0x1.ff3ee21b8cd91p-17,
  };
  static constexpr double kExp2Low[4] = {
      0x0p0, 0x1.abc9e3e7833e4p-56, -0x1.5e4385af5ce8p-57,
      -0x1.fa8adb2a5e5d6p-59,
  };
  static constexpr double kExp2Error = 0x1.1dap-94;  // < 2^-93.8
};

struct CoarseAtanh {
  // 2 atanh(s) / (s ln 2) in s^2, for |s| <= 0.1716
  static constexpr double kAtanh[2] = {
      0x1.71547652b82fep1, 0x1.f3c86d838325dp-1,
  };
  static constexpr double kAtanhError = 0x1.ff8p-16;  // < 2^-15.0
};

struct FineAtanh {
  // 2 atanh(s) / (s ln 2) in s^2, for |s| <= 0.1716
  static constexpr double kAtanh[7] = {
      0x1.71547652b82fep1, 0x1.ec709dc39dcadp-1, 0x1.2776c5156555fp-1,
      0x1.a617579fdf0acp-2, 0x1.484f6a50d2cfap-2, 0x1.0bbebb81d72e3p-2,
      0x1.f0f2bac116e11p-3,
  };
  static constexpr double kAtanhError = 0x1.c0ap-53;  // < 2^-52.1
};

struct SplitLog2 {
  // log2(1 + h) / h for |h| <= 0.0014
  static constexpr double kLog2[9] = {
      0x1.71547652b82fep0, -0x1.71547652b82fep-1, 0x1.ec709dc3a03fdp-2,
      -0x1.71547652b82fep-2, 0x1.2776c50ef9bfep-2, -0x1.ec709dc39805cp-3,
      0x1.a61762a869b14p-3, -0x1.7154cbb7b68dp-3, 0x1.48486a0604eb9p-3,
  };
  static constexpr double kLog2Low[4] = {
      0x1.777d0ffda0d2p-56, -0x1.777d0fcf499e8p-57, 0x1.d27f10b037fc6p-56,
      -0x1.9d104899ef188p-58,
  };
  static constexpr double kLog2Error = 0x1.596p-97;  // < 2^-96.5
};

// 2^(j / 256), as pairs of a high and a low part.
LOGADDEXP_TABLE double kPowers[512] = {
    0x1p0, 0x0p0, 0x1.00b1afa5abcbfp0,
    -0x1.4f6b2a7609f71p-55, 0x1.0163da9fb3335p0, 0x1.b61299ab8cdb7p-54,
    0x1.02168143b0281p0, -0x1.2bf310fc54eb6p-55, 0x1.02c9a3e778061p0,
    -0x1.19083535b085dp-56, 0x1.037d42e11bbccp0, 0x1.56811eeade11ap-57,
    0x1.04315e86e7f85p0, -0x1.0a31c1977c96ep-54, 0x1.04e5f72f654b1p0,
    0x1.4c3793aa0d08dp-55, 0x1.059b0d3158574p0, 0x1.d73e2a475b465p-55,
    0x1.0650a0e3c1f89p0, -0x1.5cb7b5799c397p-54, 0x1.0706b29ddf6dep0,
    -0x1.c91dfe2b13c27p-55, 0x1.07bd42b72a836p0, 0x1.32334544587p-55,
    0x1.0874518759bc8p0, 0x1.186be4bb284ffp-57, 0x1.092bdf66607ep0,
    -0x1.68063800a3fd1p-54, 0x1.09e3ecac6f383p0, 0x1.1487818316136p-54,
    0x1.0a9c79b1f3919p0, 0x1.5d16c873d1d38p-55, 0x1.0b5586cf9890fp0,
    0x1.8a62e4adc610bp-54, 0x1.0c0f145e46c85p0, 0x1.4f98906d21cefp-54,
    0x1.0cc922b7247f7p0, 0x1.01edc16e24f71p-54, 0x1.0d83b23395decp0,
    -0x1.bc14de43f316ap-54, 0x1.0e3ec32d3d1a2p0, 0x1.03a1727c57b53p-59,
    0x1.0efa55fdfa9c5p0, -0x1.49db9bc54021bp-54, 0x1.0fb66affed31bp0,
    -0x1.b9bedc44ebd7bp-57, 0x1.1073028d7233ep0, 0x1.d46eb1692fdd5p-55,
    0x1.11301d0125b51p0, -0x1.6c51039449b3ap-54, 0x1.11edbab5e2ab6p0,
    -0x1.ca454f703fb72p-54, 0x1.12abdc06c31ccp0, -0x1.1b514b36ca5c7p-58,
    0x1.136a814f204abp0, -0x1.7108fba48dcfp-57, 0x1.1429aaea92dep0,
    -0x1.32fbf9af1369ep-54, 0x1.14e95934f312ep0, -0x1.b91e839bf44abp-55,
    0x1.15a98c8a58e51p0, 0x1.2406ab9eeab0ap-55, 0x1.166a45471c3c2p0,
    0x1.8f23b82ea1a32p-58, 0x1.172b83c7d517bp0, -0x1.19041b9d78a76p-55,
    0x1.17ed48695bbcp0, 0x1.09e3fe2ac5a64p-56, 0x1.18af9388c8deap0,
    -0x1.11023d1970f6cp-54, 0x1.1972658375d2fp0, 0x1.4aadd85f17e08p-54,
    0x1.1a35beb6fcb75p0, 0x1.e5b4c7b4968e4p-55, 0x1.1af99f8138a1cp0,
    0x1.7bf85a4b6928p-54, 0x1.1bbe084045cd4p0, -0x1.95386352ef607p-54,
    0x1.1c82f95281c6bp0, 0x1.009778010f8c9p-54, 0x1.1d4873168b9aap0,
    0x1.e016e00a2643cp-54, 0x1.1e0e75eb44027p0, -0x1.6fdd8088cb6dep-54,
    0x1.1ed5022fcd91dp0, -0x1.1df98027bb78cp-54, 0x1.1f9c18438ce4dp0,
    -0x1.bf524a097af5cp-54, 0x1.2063b88628cd6p0, 0x1.dc775814a8495p-55,
    0x1.212be3578a819p0, 0x1.3592d2cfcaac9p-54, 0x1.21f49917ddc96p0,
    0x1.2a97e9494a5eep-55, 0x1.22bdda27912d1p0, 0x1.d34fb5577d69fp-55,
    0x1.2387a6e756238p0, 0x1.9b07eb6c70573p-54, 0x1.2451ffb82140ap0,
    0x1.acfcc911ca996p-55, 0x1.251ce4fb2a63fp0, 0x1.ac155bef4f4a4p-55,
    0x1.25e85711ece75p0, 0x1.3e1a24ac31b2cp-54, 0x1.26b4565e27cddp0,
    0x1.2bd339940e9d9p-55, 0x1.2780e341ddf29p0, 0x1.e067c05f9e76cp-54,
    0x1.284dfe1f56381p0, -0x1.a4c3a8c3f0d7ep-54, 0x1.291ba7591bb7p0,
    -0x1.2cc7228401cbdp-55, 0x1.29e9df51fdee1p0, 0x1.612e8afad1255p-55,
    0x1.2ab8a66d10f13p0, -0x1.95743191690a7p-54, 0x1.2b87fd0dad99p0,
    -0x1.10adcd6381aa4p-59, 0x1.2c57e39771b2fp0, -0x1.50145a6eb5124p-54,
    0x1.2d285a6e4030bp0, 0x1.0024754db41d5p-54, 0x1.2df961f641589p0,
    0x1.d16cffbbce198p-54, 0x1.2ecafa93e2f56p0, 0x1.1ca0f45d52383p-56,
    0x1.2f9d24abd886bp0, -0x1.53c55532bda93p-57, 0x1.306fe0a31b715p0,
    0x1.6f46ad23182e4p-55, 0x1.31432edeeb2fdp0, 0x1.959a3f3f3fcd1p-55,
    0x1.32170fc4cd831p0, 0x1.a9ce78e18047cp-55, 0x1.32eb83ba8ea32p0,
    -0x1.c45e83cb4f318p-54, 0x1.33c08b26416ffp0, 0x1.32721843659a6p-54,
    0x1.3496266e3fa2dp0, -0x1.35a75930881a4p-55, 0x1.356c55f929ff1p0,
    -0x1.b5cee5c4e4628p-55, 0x1.36431a2de883bp0, -0x1.c3144a06cb85ep-55,
    0x1.371a7373aa9cbp0, -0x1.63aeabf42eae2p-54, 0x1.37f26231e754ap0,
    -0x1.9f5ca9eceb23cp-54, 0x1.38cae6d05d866p0, -0x1.e958d3c9904bdp-54,
    0x1.39a401b7140efp0, -0x1.9a9a5fc8e2934p-54, 0x1.3a7db34e59ff7p0,
    -0x1.5e436d661f5e3p-56, 0x1.3b57fbfec6cf4p0, 0x1.54c66e26fff18p-54,
    0x1.3c32dc313a8e5p0, -0x1.efff8375d29c3p-54, 0x1.3d0e544ede173p0,
    0x1.fe8d08c284c71p-56, 0x1.3dea64c123422p0, 0x1.ada0911f09ebcp-55,
    0x1.3ec70df1c5175p0, -0x1.af6637b8c9bcap-55, 0x1.3fa4504ac801cp0,
    -0x1.7d023f956f9f3p-54, 0x1.40822c367a024p0, 0x1.bddf8b6f4d048p-55,
    0x1.4160a21f72e2ap0, -0x1.ef3691c309278p-58, 0x1.423fb2709468ap0,
    -0x1.8462dc0b314ddp-54, 0x1.431f5d950a897p0, -0x1.1c7dde35f7999p-55,
    0x1.43ffa3f84b9d4p0, 0x1.880be9704c003p-55, 0x1.44e086061892dp0,
    0x1.89b7a04ef80dp-59, 0x1.45c2042a7d232p0, -0x1.8641982fb1f8ep-57,
    0x1.46a41ed1d0057p0, 0x1.c944bd1648a76p-54, 0x1.4786d668b3237p0,
    -0x1.c20f0ed445733p-54, 0x1.486a2b5c13cdp0, 0x1.3c1a3b69062fp-56,
    0x1.494e1e192aed2p0, -0x1.3b2895e499eap-55, 0x1.4a32af0d7d3dep0,
    0x1.9cb62f3d1be56p-54, 0x1.4b17dea6db7d7p0, -0x1.125b87f2897fp-55,
    0x1.4bfdad5362a27p0, 0x1.d4397afec42e2p-56, 0x1.4ce41b817c114p0,
    0x1.05e29690abd5dp-54, 0x1.4dcb299fddd0dp0, 0x1.8ecdbbc6a7833p-54,
    0x1.4eb2d81d8abffp0, -0x1.5257d2e5d7a52p-54, 0x1.4f9b2769d2ca7p0,
    -0x1.4b309d25957e3p-54, 0x1.508417f4531eep0, 0x1.a249b49b7465fp-56,
    0x1.516daa2cf6642p0, -0x1.f768569bd93efp-55, 0x1.5257de83f4eefp0,
    -0x1.c998d43efef71p-56, 0x1.5342b569d4f82p0, -0x1.07abe1db13cadp-55,
    0x1.542e2f4f6ad27p0, 0x1.7926d192d5f7ep-55, 0x1.551a4ca5d920fp0,
    -0x1.d689cefede59bp-55, 0x1.56070dde910d2p0, -0x1.0fb6e168eebfp-54,
    0x1.56f4736b527dap0, 0x1.9bb2c011d93adp-54, 0x1.57e27dbe2c4cfp0,
    -0x1.0b98c8a57b9c4p-54, 0x1.58d12d497c7fdp0, 0x1.295e15b9a1de8p-55,
    0x1.59c0827ff07ccp0, -0x1.7e2cee467e60fp-54, 0x1.5ab07dd485429p0,
    0x1.6324c054647adp-54, 0x1.5ba11fba87a03p0, -0x1.b77a14c233e1ap-54,
    0x1.5c9268a5946b7p0, 0x1.c4b1b816986a2p-60, 0x1.5d84590998b93p0,
    -0x1.cd6a7a8b45643p-54, 0x1.5e76f15ad2148p0, 0x1.ba6f93080e65ep-54,
    0x1.5f6a320dceb71p0, -0x1.9eadde3cdcf92p-55, 0x1.605e1b976dc09p0,
    -0x1.3e2429b56de47p-54, 0x1.6152ae6cdf6f4p0, 0x1.e4b3e4ab84c27p-54,
    0x1.6247eb03a5585p0, -0x1.383c17e40b497p-54, 0x1.633dd1d1929fdp0,
    0x1.84710beb964e5p-54, 0x1.6434634ccc32p0, -0x1.c483c759d8933p-55,
    0x1.652b9febc8fb7p0, -0x1.ae3d5c9a73e09p-54, 0x1.6623882552225p0,
    -0x1.bb60987591c34p-54, 0x1.671c1c70833f6p0, -0x1.e8732586c6134p-55,
    0x1.68155d44ca973p0, 0x1.038ae44f73e65p-57, 0x1.690f4b19e9538p0,
    0x1.804bd9aeb445dp-55, 0x1.6a09e667f3bcdp0, -0x1.bdd3413b26456p-54,
    0x1.6b052fa75173ep0, 0x1.a38f52c9a9d0ep-56, 0x1.6c012750bdabfp0,
    -0x1.2895667ff0b0dp-56, 0x1.6cfdcddd47645p0, 0x1.c7aa9b6f17309p-54,
    0x1.6dfb23c651a2fp0, -0x1.bbe3a683c88abp-57, 0x1.6ef9298593ae5p0,
    -0x1.0b9749e1ac8b2p-54, 0x1.6ff7df9519484p0, -0x1.83c0f25860ef6p-55,
    0x1.70f7466f42e87p0, 0x1.9d644d45aa65fp-58, 0x1.71f75e8ec5f74p0,
    -0x1.16e4786887a99p-55, 0x1.72f8286ead08ap0, -0x1.20aa02cd62c72p-54,
    0x1.73f9a48a58174p0, -0x1.0a8d96c65d53cp-54, 0x1.74fbd35d7cbfdp0,
    0x1.047fd618a6e1cp-54, 0x1.75feb564267c9p0, -0x1.0245957316dd3p-54,
    0x1.77024b1ab6e09p0, 0x1.b7877169147f8p-54, 0x1.780694fde5d3fp0,
    0x1.866b80a02162dp-54, 0x1.790b938ac1cf6p0, 0x1.349a862aadd3ep-54,
    0x1.7a11473eb0187p0, -0x1.41577ee04992fp-55, 0x1.7b17b0976cfdbp0,
    -0x1.bebb58468dc88p-54, 0x1.7c1ed0130c132p0, 0x1.f124cd1164dd6p-54,
    0x1.7d26a62ff86fp0, 0x1.1bddbfb72b8b4p-54, 0x1.7e2f336cf4e62p0,
    0x1.05d02ba15797ep-56, 0x1.7f3878491c491p0, -0x1.07f11cf9311aep-55,
    0x1.80427543e1a12p0, -0x1.27c86626d972bp-54, 0x1.814d2add106d9p0,
    0x1.464370d151d4dp-54, 0x1.82589994cce13p0, -0x1.d4c1dd41532d8p-54,
    0x1.8364c1eb941f7p0, 0x1.99b9a31df2bd5p-54, 0x1.8471a4623c7adp0,
    -0x1.8d684a341cdfbp-55, 0x1.857f4179f5b21p0, -0x1.ba748f8b216dp-58,
    0x1.868d99b4492edp0, -0x1.fc6f89bd4f6bap-54, 0x1.879cad931a436p0,
    0x1.5d2d7d2db47bdp-55, 0x1.88ac7d98a6699p0, 0x1.994c2f37cb53ap-54,
    0x1.89bd0a478580fp0, 0x1.d53954475202bp-54, 0x1.8ace5422aa0dbp0,
    0x1.6e9f156864b27p-54, 0x1.8be05bad61778p0, 0x1.ecb5efc43446ep-54,
    0x1.8cf3216b5448cp0, -0x1.0d55e32e9e3aap-56, 0x1.8e06a5e0866d9p0,
    -0x1.7114a6fc9b2e6p-54, 0x1.8f1ae99157736p0, 0x1.5cc13a2e3976cp-55,
    0x1.902fed0282c8ap0, 0x1.592ca85fe3fd2p-54, 0x1.9145b0b91ffc6p0,
    -0x1.dd6792e582524p-54, 0x1.925c353aa2fe2p0, -0x1.3455fa639db7fp-55,
    0x1.93737b0cdc5e5p0, -0x1.75fc781b57ebcp-57, 0x1.948b82b5f98e5p0,
    -0x1.dc3d6797d2d99p-55, 0x1.95a44cbc8520fp0, -0x1.64b7c96a5f039p-56,
    0x1.96bdd9a7670b3p0, -0x1.ba5967f19c896p-58, 0x1.97d829fde4e5p0,
    -0x1.d185b7c1b85d1p-54, 0x1.98f33e47a22a2p0, 0x1.cabdaa24c78edp-56,
    0x1.9a0f170ca07bap0, -0x1.173bd91cee632p-54, 0x1.9b2bb4d53fe0dp0,
    -0x1.dd84e4df6d518p-54, 0x1.9c49182a3f09p0, 0x1.c7c46b071f2bep-56,
    0x1.9d674194bb8d5p0, -0x1.516bea3dd8233p-54, 0x1.9e86319e32323p0,
    0x1.824ca78e64c6ep-56, 0x1.9fa5e8d07f29ep0, -0x1.4a9ceaaf1facep-55,
    0x1.a0c667b5de565p0, -0x1.359495d1cd533p-54, 0x1.a1e7aed8eb8bbp0,
    0x1.c6618ee8be70ep-54, 0x1.a309bec4a2d33p0, 0x1.6305c7ddc36abp-54,
    0x1.a42c980460ad8p0, -0x1.aa780589fb12p-54, 0x1.a5503b23e255dp0,
    -0x1.d2f6edb8d41e1p-54, 0x1.a674a8af46052p0, 0x1.50f5630670366p-57,
    0x1.a799e1330b358p0, 0x1.bcb7ecac563c7p-54, 0x1.a8bfe53c12e59p0,
    -0x1.4f867b2ba15a9p-54, 0x1.a9e6b5579fdbfp0, 0x1.0fac90ef7fd31p-54,
    0x1.ab0e521356ebap0, 0x1.89c31dae94545p-55, 0x1.ac36bbfd3f37ap0,
    -0x1.f9234cae76cdp-55, 0x1.ad5ff3a3c2774p0, 0x1.7ef3bb6b1b8e5p-54,
    0x1.ae89f995ad3adp0, 0x1.7a1cd345dcc81p-54, 0x1.afb4ce622f2ffp0,
    -0x1.4b2fc0f315ecdp-54, 0x1.b0e07298db666p0, -0x1.bdef54c80e425p-54,
    0x1.b20ce6c9a8952p0, 0x1.4dd024a0756ccp-54, 0x1.b33a2b84f15fbp0,
    -0x1.2805e3084d708p-57, 0x1.b468415b749b1p0, -0x1.f763de9df7c9p-56,
    0x1.b59728de5593ap0, -0x1.c71dfbbba6de3p-54, 0x1.b6c6e29f1c52ap0,
    0x1.2a8f352883f6ep-54, 0x1.b7f76f2fb5e47p0, -0x1.5584f7e54ac3bp-56,
    0x1.b928cf22749e4p0, -0x1.b721654cb65c6p-54, 0x1.ba5b030a1064ap0,
    -0x1.efcd30e54292ep-54, 0x1.bb8e0b79a6f1fp0, -0x1.f52d1c9696205p-60,
    0x1.bcc1e904bc1d2p0, 0x1.23dd07a2d9e84p-55, 0x1.bdf69c3f3a207p0,
    -0x1.c262360ea5b52p-60, 0x1.bf2c25bd71e09p0, -0x1.efdca3f6b9c73p-54,
    0x1.c06286141b33dp0, -0x1.d8a5aa1fbca34p-55, 0x1.c199bdd85529cp0,
    0x1.11065895048ddp-55, 0x1.c2d1cd9fa652cp0, -0x1.6e51617c8a5d7p-54,
    0x1.c40ab5fffd07ap0, 0x1.b4537e083c60ap-54, 0x1.c544778fafb22p0,
    0x1.12f072493b5afp-54, 0x1.c67f12e57d14bp0, 0x1.2884dff483cadp-54,
    0x1.c7ba88988c933p0, -0x1.e76bbbe255559p-55, 0x1.c8f6d9406e7b5p0,
    0x1.1acbc48805c44p-56, 0x1.ca3405751c4dbp0, -0x1.7f2bed10d08f5p-55,
    0x1.cb720dcef9069p0, 0x1.503cbd1e949dbp-56, 0x1.ccb0f2e6d1675p0,
    -0x1.d220f86009093p-56, 0x1.cdf0b555dc3fap0, -0x1.dd83b53829d72p-55,
    0x1.cf3155b5bab74p0, -0x1.a08e9b86dff57p-54, 0x1.d072d4a07897cp0,
    -0x1.cbc3743797a9cp-54, 0x1.d1b532b08c968p0, 0x1.55636219a36eep-54,
    0x1.d2f87080d89f2p0, -0x1.d487b719d8578p-54, 0x1.d43c8eacaa1d6p0,
    0x1.3db53bf5a1614p-54, 0x1.d5818dcfba487p0, 0x1.2ed02d75b3707p-55,
    0x1.d6c76e862e6d3p0, 0x1.fe87a4a8165ap-58, 0x1.d80e316c98398p0,
    -0x1.11ec18beddfe8p-54, 0x1.d955d71ff6075p0, 0x1.a052dbb9af6bep-54,
    0x1.da9e603db3285p0, 0x1.c2300696db532p-54, 0x1.dbe7cd63a8315p0,
    -0x1.b76f1926b8be4p-54, 0x1.dd321f301b46p0, 0x1.2da5778f018c3p-54,
    0x1.de7d5641c0658p0, -0x1.ca5528e79ba8fp-54, 0x1.dfc97337b9b5fp0,
    -0x1.1a5cd4f184b5cp-54, 0x1.e11676b197d17p0, -0x1.2b529bd5c7f44p-56,
    0x1.e264614f5a129p0, -0x1.7b627817a1496p-54, 0x1.e3b333b16ee12p0,
    -0x1.9f4a431fdc68bp-54, 0x1.e502ee78b3ff6p0, 0x1.39e8980a9cc8fp-55,
    0x1.e653924676d76p0, -0x1.63ff87522b735p-55, 0x1.e7a51fbc74c83p0,
    0x1.2d522ca0c8de2p-54, 0x1.e8f7977cdb74p0, -0x1.1089480b054b1p-54,
    0x1.ea4afa2a490dap0, -0x1.e9c23179c2893p-54, 0x1.eb9f4867cca6ep0,
    0x1.4832f2293e4f2p-54, 0x1.ecf482d8e67f1p0, -0x1.c93f3b411ad8cp-54,
    0x1.ee4aaa218851p0, 0x1.1c68da487568dp-54, 0x1.efa1bee615a27p0,
    0x1.dc7f486a4b6bp-54, 0x1.f0f9c1cb6412ap0, -0x1.3220065181d45p-54,
    0x1.f252b376bba97p0, 0x1.3a1a5bf0d8e43p-54, 0x1.f3ac948dd7274p0,
    -0x1.95a5a3ed837dep-56, 0x1.f50765b6e454p0, 0x1.9d3e12dd8a18bp-54,
    0x1.f6632798844f8p0, 0x1.fa37b3539343ep-54, 0x1.f7bfdad9cbe14p0,
    -0x1.dbb12d006350ap-54, 0x1.f91d802243c89p0, -0x1.12ea8a779f689p-57,
    0x1.fa7c1819e90d8p0, 0x1.74853f3a5931ep-55, 0x1.fbdba3692d514p0,
    -0x1.9677315098eb6p-56, 0x1.fd3c22b8f71f1p0, 0x1.2eb74966579e7p-57,
    0x1.fe9d96b2a23d9p0, 0x1.4a6037442fde3p-56,
};

// log2(e), as two doubles and as a fraction of 36 limbs, lowest first.
struct Log2OfE {
  static constexpr double kHigh = 0x1.71547652b82fep0;
  static constexpr double kLow = 0x1.777d0ffda0d24p-56;
  static constexpr int kExponent = 1;
  static constexpr uint64_t kLimbs[] = {
      0x185a3461cd952c37, 0x13e0cc170ae37c3d, 0xe25ddafc918bcbef, 0xa1bd6c442a50c2dd,
      0x79c61a86dfe9007a, 0x103aaf0413d7210d, 0x8b4d76ead87dfbc9, 0xbe85ce25b7002652,
      0x0b4c6075d10bb3bf, 0x564e5c21d0e29d81, 0x812e39d05b047658, 0x17670ec70e7976ca,
      0x33afcf70ec68ce71, 0xee9ac0b2f8d159ec, 0x079683eda1a245b5, 0x7f12325c49412609,
      0x918fcf712de86238, 0x411a8dec5ea11213, 0x9638c84c5a02065f, 0x2650b6d1058eba50,
      0x612f08fbae30a173, 0xce7e20358cd5db8f, 0x278ccf084679c940, 0x199a94836f5b4967,
      0x8d1cf457ab63253c, 0x0b5ebbbf3a828546, 0xb21b43d579d5a206, 0x2fe294932617d9d5,
      0xc4bfaf0353df39b3, 0xea90b9e60c4a909f, 0x24d92f75c16be0b3, 0xde1c43f755176cd6,
      0x8b25166cd1a13247, 0xeb577aa8dd695a58, 0xbe87fed0691d3e88, 0xb8aa3b295c17f0bb,
  };
};

// ln(2), as two doubles and as a fraction of 36 limbs, lowest first.
struct LnOf2 {
  static constexpr double kHigh = 0x1.62e42fefa39efp-1;
  static constexpr double kLow = 0x1.abc9e3b39803fp-56;
  static constexpr int kExponent = 0;
  static constexpr uint64_t kLimbs[] = {
      0x96d4e6d330af889b, 0x5570b6c68f969834, 0x7598a1951ae273ee, 0x4d162db3b365853d,
      0x5f50b5185064c18b, 0x078f735d1b2db31b, 0xae313cdb6c606cb1, 0x955d5179b1e17b9d,
      0x0c480a5417350d2c, 0x074db6015cfe7aa3, 0x6a9c7f8a5e148e82, 0x25669b333564a337,
      0x4c1a1e0bd1d6095d, 0xcccc4e659393514c, 0xc943e732b479cd33, 0x17460775db8990e5,
      0x7d2e23de1400b396, 0xee569d6dfc1efa15, 0x610d30f88fe551a2, 0x07f4ca11fb5bfb90,
      0xda2d97c50f3fd5c6, 0x655fa1872f20e3a2, 0xf5dfa6bd38303248, 0x72ce87b19d6548ca,
      0x256fa0ec7657f74b, 0xb9ea9bc3b136603b, 0x1acbda11317c387e, 0x3e96ca16224ae8c5,
      0x27573b291169b825, 0xed2eae35c1382144, 0x559552fb4afa1b10, 0xe7b876206debac98,
      0x8a0d175b8baafa2b, 0x40f343267298b62d, 0xc9e3b39803f2f6af, 0xb17217f7d1cf79ab,
  };
};

}  // namespace logaddexp::ops::row
// clang-format on
