// Written by tools/generate_constants.py: change that, not this.
//
// Each grade has two polynomials, constant term first, with their relative errors after rounding:
//   kExp(r)   ~ base^r                          for |r| <= 0.5001 log_base(2)
//   kAtanh(w) ~ atanh(s) / (s ln base), w = s^2, for 0 <= s <= 0.3334
// kExpLow and kAtanhLow hold low parts of the first coefficients. Two grades have a ratio instead:
//   base^r ~ (kExpEven(r^2) + r kExpOdd(r^2)) / (kExpEven(r^2) - r kExpOdd(r^2))
//
// Who uses which: Fast and Power (Single, Double), Screen (SingleRatio, DoubleRatio),
// AccurateDouble (Faithful), Refine (Refined).
#pragma once

#include <cstdint>

#include "core/base.h"

// clang-format off
namespace logaddexp::math {

template <class Real>
struct Ln2;

template <>
struct Ln2<float> {
  static constexpr float kHigh = 0x1.62e43p-1f;
  static constexpr float kLow = -0x1.05c61p-29f;
  static constexpr float kInverse = 0x1.715476p+0f;
};

template <>
struct Ln2<double> {
  static constexpr double kHigh = 0x1.62e42fefa39fp-1;
  static constexpr double kLow = -0x1.950d871319ffp-54;
  static constexpr double kInverse = 0x1.71547652b82fep+0;
};

// ln 2 times 2^320, rounded down, lowest limb first.
static constexpr uint64_t kLn2Limbs[] = {
    0xe7b876206debac98, 0x8a0d175b8baafa2b, 0x40f343267298b62d,
    0xc9e3b39803f2f6af, 0xb17217f7d1cf79ab,
};

template <Base>
struct Single;

template <>
struct Single<Base::e> {
  static constexpr float kExp[] = {
      0x1p+0f, 0x1p+0f, 0x1.fffff8p-2f,
      0x1.55548cp-3f, 0x1.555b8ep-5f, 0x1.123d4ap-7f,
      0x1.685fc8p-10f,
  };
  static constexpr double kExpError = 0x1.03ep-28;  // 2^-28.0
  static constexpr float kAtanh[] = {
      0x1p+0f, 0x1.5555p-2f, 0x1.99d288p-3f,
      0x1.1eb574p-3f, 0x1.1efc72p-3f,
  };
  static constexpr double kAtanhError = 0x1.3ccp-28;  // 2^-27.7
};

template <>
struct Single<Base::two> {
  static constexpr float kExp[] = {
      0x1p+0f, 0x1.62e43p-1f, 0x1.ebfbd8p-3f,
      0x1.c6af74p-5f, 0x1.3b30ap-7f, 0x1.5f0d0ap-10f,
      0x1.3fa52p-13f,
  };
  static constexpr double kExpError = 0x1.fd2p-29;  // 2^-28.0
  static constexpr float kAtanh[] = {
      0x1.715476p+0f, 0x1.ec70bep-2f, 0x1.278c28p-2f,
      0x1.9f7aap-3f, 0x1.96a70ap-3f,
  };
  static constexpr double kAtanhError = 0x1.cf4p-27;  // 2^-26.1
};

template <Base>
struct Double;

template <>
struct Double<Base::e> {
  static constexpr double kExp[] = {
      0x1p+0, 0x1p+0, 0x1.000000000000cp-1,
      0x1.5555555555515p-3, 0x1.555555554fe2fp-5, 0x1.1111111121182p-7,
      0x1.6c16c185fd575p-10, 0x1.a01a014dd45f6p-13, 0x1.a01995cfe4181p-16,
      0x1.71ded6c0ad46fp-19, 0x1.28b0ea5da8dccp-22, 0x1.adfb2b6e7b1cep-26,
  };
  static constexpr double kExpError = 0x1.52ap-58;  // 2^-57.6
  static constexpr double kAtanh[] = {
      0x1p+0, 0x1.5555555555534p-2, 0x1.99999999a092dp-3,
      0x1.2492492081d2p-3, 0x1.c71c742055096p-4, 0x1.745cb3938df6fp-4,
      0x1.3b1de2e261903p-4, 0x1.106771e8a44b7p-4, 0x1.efdcd0437bff1p-5,
      0x1.559f3152fe788p-5, 0x1.5c8848d68b191p-4,
  };
  static constexpr double kAtanhError = 0x1.978p-60;  // 2^-59.3
};

template <>
struct Double<Base::two> {
  static constexpr double kExp[] = {
      0x1p+0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a5p-3,
      0x1.c6b08d704a11fp-5, 0x1.3b2ab6fb9ff75p-7, 0x1.5d87fe78a1c34p-10,
      0x1.4309130f2877fp-13, 0x1.ffcbfc55f85dp-17, 0x1.62bfc6d9eae48p-20,
      0x1.b52546156aa6dp-24, 0x1.e61c9e1f49a1bp-28, 0x1.e93ddb2474a46p-32,
  };
  static constexpr double kExpError = 0x1.9fep-58;  // 2^-57.3
  static constexpr double kAtanh[] = {
      0x1.71547652b82fep+0, 0x1.ec709dc3a04cp-2, 0x1.2776c50ef33e6p-2,
      0x1.a61762a9dc4a3p-3, 0x1.484b13fee0a8ap-3, 0x1.0c9a6a1c4a8c8p-3,
      0x1.c6977d66eed48p-4, 0x1.894b6a04e4b6p-4, 0x1.638e194c3204ap-4,
      0x1.fdede789a7736p-5, 0x1.e8317e531f6b7p-4,
  };
  static constexpr double kAtanhError = 0x1.06ep-56;  // 2^-56.0
};

template <Base>
struct SingleRatio;

template <>
struct SingleRatio<Base::e> {
  static constexpr float kExpEven[] = {
      0x1p+0f, 0x1.997f3cp-4f,
  };
  static constexpr float kExpOdd[] = {
      0x1p-1f, 0x1.10a824p-7f,
  };
  static constexpr double kExpError = 0x1.e1ep-31;  // 2^-30.1
  static constexpr float kAtanh[] = {
      0x1p+0f, 0x1.5555p-2f, 0x1.99d288p-3f,
      0x1.1eb574p-3f, 0x1.1efc72p-3f,
  };
  static constexpr double kAtanhError = 0x1.3ccp-28;  // 2^-27.7
};

template <>
struct SingleRatio<Base::two> {
  static constexpr float kExpEven[] = {
      0x1p+0f, 0x1.897cf8p-5f,
  };
  static constexpr float kExpOdd[] = {
      0x1.62e43p-2f, 0x1.6b34aap-9f,
  };
  static constexpr double kExpError = 0x1.c62p-30;  // 2^-29.2
  static constexpr float kAtanh[] = {
      0x1.715476p+0f, 0x1.ec70bep-2f, 0x1.278c28p-2f,
      0x1.9f7aap-3f, 0x1.96a70ap-3f,
  };
  static constexpr double kAtanhError = 0x1.cf4p-27;  // 2^-26.1
};

template <Base>
struct DoubleRatio;

template <>
struct DoubleRatio<Base::e> {
  static constexpr double kExpEven[] = {
      0x1p+0, 0x1.b6d3629638166p-4, 0x1.37bdd637b69d3p-11,
  };
  static constexpr double kExpOdd[] = {
      0x1.ffffffffff5dep-2, 0x1.85f8350c56548p-7,
  };
  static constexpr double kExpError = 0x1.956p-47;  // 2^-46.3
  static constexpr double kAtanh[] = {
      0x1p+0, 0x1.5555553abbfb5p-2, 0x1.9999bd3a71895p-3,
      0x1.248a55b4b3dc8p-3, 0x1.c8bc060db186ap-4, 0x1.5f30d57e20929p-4,
      0x1.be4dac95114eep-4,
  };
  static constexpr double kAtanhError = 0x1.914p-39;  // 2^-38.4
};

template <>
struct DoubleRatio<Base::two> {
  static constexpr double kExpEven[] = {
      0x1p+0, 0x1.a5ab97a1a9448p-5, 0x1.1fd7f3eb52ce9p-13,
  };
  static constexpr double kExpOdd[] = {
      0x1.62e42fefa32e9p-2, 0x1.03bd2c10ea921p-8,
  };
  static constexpr double kExpError = 0x1.95p-47;  // 2^-46.3
  static constexpr double kAtanh[] = {
      0x1.71547652b82fep+0, 0x1.ec709d9d40744p-2, 0x1.2776dec2445fp-2,
      0x1.a60bea24454acp-3, 0x1.4976dabd19332p-3, 0x1.faa94267a15fcp-4,
      0x1.41f09a4e5fbe5p-3,
  };
  static constexpr double kAtanhError = 0x1.914p-39;  // 2^-38.4
};

template <Base>
struct Faithful;

template <>
struct Faithful<Base::e> {
  static constexpr double kExp[] = {
      0x1p+0, 0x1p+0, 0x1.000000000000cp-1,
      0x1.5555555555479p-3, 0x1.555555554fe2bp-5, 0x1.1111111138078p-7,
      0x1.6c16c185fe8ccp-10, 0x1.a01a00ef42fd7p-13, 0x1.a01995cc3f0dbp-16,
      0x1.71df88365f04cp-19, 0x1.28b0edda90783p-22, 0x1.ad02f940dd1b4p-26,
  };
  static constexpr double kExpLow[] = {
      0x0p+0, 0x1.5b36e5bc4b834p-55,
  };
  static constexpr double kExpError = 0x1.328p-58;  // 2^-57.7
  static constexpr double kAtanh[] = {
      0x1p+0, 0x1.5555555555534p-2, 0x1.99999999a092dp-3,
      0x1.2492492081d2p-3, 0x1.c71c742055096p-4, 0x1.745cb3938df6fp-4,
      0x1.3b1de2e261903p-4, 0x1.106771e8a44b7p-4, 0x1.efdcd0437bff1p-5,
      0x1.559f3152fe788p-5, 0x1.5c8848d68b191p-4,
  };
  static constexpr double kAtanhLow[] = {
      0x0p+0,
  };
  static constexpr double kAtanhError = 0x1.978p-60;  // 2^-59.3
};

template <>
struct Faithful<Base::two> {
  static constexpr double kExp[] = {
      0x1p+0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a5p-3,
      0x1.c6b08d7049f97p-5, 0x1.3b2ab6fb9ff6fp-7, 0x1.5d87fe78d91afp-10,
      0x1.4309130f2a3ap-13, 0x1.ffcbfb7ac8757p-17, 0x1.62bfc6d4cabcdp-20,
      0x1.b526d1372d19dp-24, 0x1.e61ca7978555p-28, 0x1.e72aebb40067dp-32,
  };
  static constexpr double kExpLow[] = {
      0x0p+0, 0x1.c690a5a5573e2p-55,
  };
  static constexpr double kExpError = 0x1.27ap-58;  // 2^-57.8
  static constexpr double kAtanh[] = {
      0x1.71547652b82fep+0, 0x1.ec709dc3a03cep-2, 0x1.2776c50efebcap-2,
      0x1.a61762a1d9d6cp-3, 0x1.484b15878fb4p-3, 0x1.0c9a3ce9692bbp-3,
      0x1.c69e02b154002p-4, 0x1.88ff649959541p-4, 0x1.65ad6d3f091bep-4,
      0x1.ecf3b879bbf53p-5, 0x1.f6be165b952c8p-4,
  };
  static constexpr double kAtanhLow[] = {
      0x1.777d0ffda0d2p-56,
  };
  static constexpr double kAtanhError = 0x1.9p-60;  // 2^-59.4
};

template <Base>
struct Refined;

template <>
struct Refined<Base::e> {
  static constexpr double kExp[] = {
      0x1p+0, 0x1p+0, 0x1p-1,
      0x1.5555555555555p-3, 0x1.5555555555555p-5, 0x1.1111111111115p-7,
      0x1.6c16c16c16bf1p-10, 0x1.a01a01a017839p-13, 0x1.a01a01a028326p-16,
      0x1.71de3a622974fp-19, 0x1.27e4fb4d7084ep-22, 0x1.ae6410d9c1b55p-26,
      0x1.1eee01ca51be4p-29, 0x1.61e61a73c1c28p-33, 0x1.92f0189970326p-37,
  };
  static constexpr double kExpLow[] = {
      0x0p+0, 0x1.2641a35fp-72, -0x1.290784d748p-70,
      0x1.52829ea167d28p-57, 0x1.6c342bad282ep-59, 0x1.0de1ada1dc968p-63,
  };
  static constexpr double kExpError = 0x1.112p-77;  // 2^-76.9
  static constexpr double kAtanh[] = {
      0x1p+0, 0x1.5555555555555p-2, 0x1.9999999999998p-3,
      0x1.2492492492603p-3, 0x1.c71c71c706222p-4, 0x1.745d174c315a6p-4,
      0x1.3b13b00fc41edp-4, 0x1.11113613ff029p-4, 0x1.e1db8ae6fb6fbp-5,
      0x1.af89ae183370dp-5, 0x1.820ab0a30251bp-5, 0x1.8176629168fd2p-5,
      0x1.81ccc596d247ap-6, 0x1.42989d1c344a3p-4,
  };
  static constexpr double kAtanhLow[] = {
      0x0p+0, 0x1.566e133c9d258p-56, 0x1.9e229e3c4a838p-59,
      -0x1.e49edd1dabb48p-58, 0x1.27a19e986d836p-58,
  };
  static constexpr double kAtanhError = 0x1.074p-75;  // 2^-75.0
};

template <>
struct Refined<Base::two> {
  static constexpr double kExp[] = {
      0x1p+0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c58fp-3,
      0x1.c6b08d704a0cp-5, 0x1.3b2ab6fba4e77p-7, 0x1.5d87fe78a6736p-10,
      0x1.430912f86c766p-13, 0x1.ffcbfc5887fb9p-17, 0x1.62c0223a688f1p-20,
      0x1.b5253d486cf83p-24, 0x1.e4cf5114296dcp-28, 0x1.e8ca781aa3d2dp-32,
      0x1.c3be183cbc4b9p-36, 0x1.8234fe65c6ce8p-40, 0x1.30cd06f33c29dp-44,
  };
  static constexpr double kExpLow[] = {
      0x0p+0, 0x1.abcaafaa1ec04p-56, -0x1.5e481ae998e54p-57,
      -0x1.d6f41c4912652p-59, 0x1.78a1e2fedb32cp-62, 0x1.7771f1f4e5c18p-65,
  };
  static constexpr double kExpError = 0x1.112p-77;  // 2^-76.9
  static constexpr double kAtanh[] = {
      0x1.71547652b82fep+0, 0x1.ec709dc3a03fdp-2, 0x1.2776c50ef9bfdp-2,
      0x1.a61762a7ae0edp-3, 0x1.484b13d7b0128p-3, 0x1.0c9a849dd94d5p-3,
      0x1.c68f54dd61003p-4, 0x1.89f3e6cebcb42p-4, 0x1.5b9636fba1d23p-4,
      0x1.3749ea4ab8ee8p-4, 0x1.167863379f125p-4, 0x1.160d68e4c938ap-4,
      0x1.164bb68bfc808p-5, 0x1.d1686bb79277ep-4,
  };
  static constexpr double kAtanhLow[] = {
      0x1.777d0ffda0d2p-56, 0x1.d4140baefc90ap-56, 0x1.918699aa82ebep-56,
      -0x1.364054cdaca48p-58, -0x1.a6dbed2fc3728p-58,
  };
  static constexpr double kAtanhError = 0x1.074p-75;  // 2^-75.0
};

}  // namespace logaddexp::math
// clang-format on
