// Written by constants.sollya: change that, and run tools/generate_constants.py.
#pragma once

#include <cstdint>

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

// ln 2 times 2^320, rounded down, lowest limb first.
static constexpr uint64_t kLn2Limbs[] = {
    0xe7b876206debac98, 0x8a0d175b8baafa2b, 0x40f343267298b62d,
    0xc9e3b39803f2f6af, 0xb17217f7d1cf79ab,
};

}  // namespace logaddexp::math
// clang-format on
