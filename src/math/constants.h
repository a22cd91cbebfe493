// Written by constants.sollya: change that, and run tools/generate_constants.py.
#pragma once

#include "core/base.h"

// clang-format off
namespace logaddexp::math {

template <class Real>
struct Ln2;

template <>
struct Ln2<float> {
  static constexpr float kHigh = 0x1.62e43p-1f;
  static constexpr float kLow = -0x1.05c61p-29f;
  static constexpr float kInverse = 0x1.715476p0f;
};

template <>
struct Ln2<double> {
  static constexpr double kHigh = 0x1.62e42fefa39fp-1;
  static constexpr double kLow = -0x1.950d871319ffp-54;
  static constexpr double kInverse = 0x1.71547652b82fep0;
};

}  // namespace logaddexp::math
// clang-format on
