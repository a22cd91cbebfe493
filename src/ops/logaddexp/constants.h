// Written by constants.sollya: change that, and run tools/generate_constants.py.
//
// Polynomials, constant term first, with certified bounds on the relative errors of the
// coefficients as printed:
//   kExp(r)   ~ base^r
//   kAtanh(w) ~ atanh(s) / (s ln base), with w = s^2
// RationalFit has a ratio for kExp:
//   base^r ~ (kExpEven(r^2) + r kExpOdd(r^2)) / (kExpEven(r^2) - r kExpOdd(r^2))
#pragma once

#include "core/base.h"

// clang-format off
namespace logaddexp::ops::sum {

template <class Real, Base>
struct PolynomialFit;

template <>
struct PolynomialFit<float, Base::e> {
  // |r| <= 0.5001 log_base(2)
  static constexpr float kExp[7] = {
      0x1p0f, 0x1p0f, 0x1.fffffcp-2f, 0x1.55548cp-3f,
      0x1.555834p-5f, 0x1.123d04p-7f, 0x1.6adcb4p-10f,
  };
  static constexpr double kExpError = 0x1.c7cp-29;  // < 2^-28.1
  // 0 <= s <= 0.3334
  static constexpr float kAtanh[5] = {
      0x1p0f, 0x1.555502p-2f, 0x1.99d1dp-3f, 0x1.1ebfc2p-3f,
      0x1.1ecd88p-3f,
  };
  static constexpr double kAtanhError = 0x1.354p-28;  // < 2^-27.7
};

template <>
struct PolynomialFit<float, Base::two> {
  // |r| <= 0.5001 log_base(2)
  static constexpr float kExp[7] = {
      0x1p0f, 0x1.62e43p-1f, 0x1.ebfbdcp-3f, 0x1.c6af74p-5f,
      0x1.3b2d76p-7f, 0x1.5f0cbp-10f, 0x1.41e148p-13f,
  };
  static constexpr double kExpError = 0x1.b4ap-29;  // < 2^-28.2
  // 0 <= s <= 0.3334
  static constexpr float kAtanh[5] = {
      0x1.715476p0f, 0x1.ec7094p-2f, 0x1.2793c8p-2f, 0x1.9ea52p-3f,
      0x1.9a484p-3f,
  };
  static constexpr double kAtanhError = 0x1.cbep-27;  // < 2^-26.1
};

template <>
struct PolynomialFit<double, Base::e> {
  // |r| <= 0.5001 log_base(2)
  static constexpr double kExp[12] = {
      0x1p0, 0x1p0, 0x1.000000000000cp-1,
      0x1.5555555555519p-3, 0x1.555555554fe64p-5, 0x1.11111111201edp-7,
      0x1.6c16c185eab69p-10, 0x1.a01a0152e93fdp-13, 0x1.a019960ffff4bp-16,
      0x1.71decbe7a1a49p-19, 0x1.28b0a5592c2c2p-22, 0x1.ae0b779b2e265p-26,
  };
  static constexpr double kExpError = 0x1.4d4p-58;  // < 2^-57.6
  // 0 <= s <= 0.3334
  static constexpr double kAtanh[11] = {
      0x1p0, 0x1.5555555555535p-2, 0x1.99999999a0746p-3,
      0x1.249249208cdfp-3, 0x1.c71c741c1f42dp-4, 0x1.745cb40dc515ap-4,
      0x1.3b1dda297b545p-4, 0x1.1067d78401386p-4, 0x1.efd71407b777fp-5,
      0x1.55b6a642caff5p-5, 0x1.5c73844c8b2e9p-4,
  };
  static constexpr double kAtanhError = 0x1.818p-60;  // < 2^-59.4
};

template <>
struct PolynomialFit<double, Base::two> {
  // |r| <= 0.5001 log_base(2)
  static constexpr double kExp[12] = {
      0x1p0, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a6p-3,
      0x1.c6b08d704a12cp-5, 0x1.3b2ab6fb9fd9dp-7, 0x1.5d87fe789e8fcp-10,
      0x1.4309130f6fc99p-13, 0x1.ffcbfc66cb581p-17, 0x1.62bfc64f50b57p-20,
      0x1.b52521ec89c7fp-24, 0x1.e61d5825fa0f2p-28, 0x1.e974a09df634p-32,
  };
  static constexpr double kExpError = 0x1.a82p-58;  // < 2^-57.2
  // 0 <= s <= 0.3334
  static constexpr double kAtanh[11] = {
      0x1.71547652b82fep0, 0x1.ec709dc3a046fp-2, 0x1.2776c50ef8c77p-2,
      0x1.a61762a556b2bp-3, 0x1.484b14f18385fp-3, 0x1.0c9a4c80be55ep-3,
      0x1.c69bf07c8d917p-4, 0x1.8915f3be348efp-4, 0x1.65151ca39b4f5p-4,
      0x1.f17ccd5b0aaa9p-5, 0x1.f30335ee602e6p-4,
  };
  static constexpr double kAtanhError = 0x1.046p-56;  // < 2^-55.9
};

template <class Real, Base>
struct RationalFit;

template <>
struct RationalFit<float, Base::e> {
  // |r| <= 0.5001 log_base(2)
  static constexpr float kExpEven[2] = {
      0x1p0f, 0x1.9982f6p-4f,
  };
  static constexpr float kExpOdd[2] = {
      0x1p-1f, 0x1.10b6d4p-7f,
  };
  static constexpr double kExpError = 0x1.6b8p-33;  // < 2^-32.4
  // 0 <= s <= 0.3334
  static constexpr float kAtanh[5] = {
      0x1p0f, 0x1.555502p-2f, 0x1.99d1dp-3f, 0x1.1ebfc2p-3f,
      0x1.1ecd88p-3f,
  };
  static constexpr double kAtanhError = 0x1.354p-28;  // < 2^-27.7
};

template <>
struct RationalFit<float, Base::two> {
  // |r| <= 0.5001 log_base(2)
  static constexpr float kExpEven[2] = {
      0x1p0f, 0x1.89860cp-5f,
  };
  static constexpr float kExpOdd[2] = {
      0x1.62e43p-2f, 0x1.6b6652p-9f,
  };
  static constexpr double kExpError = 0x1.6c6p-32;  // < 2^-31.4
  // 0 <= s <= 0.3334
  static constexpr float kAtanh[5] = {
      0x1.715476p0f, 0x1.ec7094p-2f, 0x1.2793c8p-2f, 0x1.9ea52p-3f,
      0x1.9a484p-3f,
  };
  static constexpr double kAtanhError = 0x1.cbep-27;  // < 2^-26.1
};

template <>
struct RationalFit<double, Base::e> {
  // |r| <= 0.5001 log_base(2)
  static constexpr double kExpEven[3] = {
      0x1p0, 0x1.b6d3641ef3debp-4, 0x1.37bde68631b3ep-11,
  };
  static constexpr double kExpOdd[2] = {
      0x1.ffffffffff5ebp-2, 0x1.85f83b2f3e75fp-7,
  };
  static constexpr double kExpError = 0x1.93ep-47;  // < 2^-46.3
  // 0 <= s <= 0.3334
  static constexpr double kAtanh[7] = {
      0x1p0, 0x1.5555553b3bbcfp-2, 0x1.9999bcdcf10f6p-3,
      0x1.248a62460ee19p-3, 0x1.c8ba6d179b362p-4, 0x1.5f3d4be623528p-4,
      0x1.be2820291296cp-4,
  };
  static constexpr double kAtanhError = 0x1.824p-39;  // < 2^-38.4
};

template <>
struct RationalFit<double, Base::two> {
  // |r| <= 0.5001 log_base(2)
  static constexpr double kExpEven[3] = {
      0x1p0, 0x1.a5ab991669fadp-5, 0x1.1fd802ca8bcc7p-13,
  };
  static constexpr double kExpOdd[2] = {
      0x1.62e42fefa32f2p-2, 0x1.03bd301a63769p-8,
  };
  static constexpr double kExpError = 0x1.93ep-47;  // < 2^-46.3
  // 0 <= s <= 0.3334
  static constexpr double kAtanh[7] = {
      0x1.71547652b82fep0, 0x1.ec709d9df8c2bp-2, 0x1.2776de7ed2951p-2,
      0x1.a60bfc45ba58bp-3, 0x1.4975b3bfa63e6p-3, 0x1.fabb3cfcc4928p-4,
      0x1.41d584b2df007p-3,
  };
  static constexpr double kAtanhError = 0x1.824p-39;  // < 2^-38.4
};

}  // namespace logaddexp::ops::sum
// clang-format on
