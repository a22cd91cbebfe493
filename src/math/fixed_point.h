// Numbers with 64 bits before the point and 320 after it. Sums wrap; products are cut off.
#pragma once

#include <cstdint>

#include "math/limbs.h"

namespace logaddexp::math {

struct FixedPoint {
  static constexpr int kLimbs = 6;

  Limbs<kLimbs> limbs;

  // Exact for a multiple of 2^-320 below 2^63. A negative value wraps.
  LOGADDEXP_INLINE static FixedPoint from(double value) {
    FixedPoint result{};
    double rest = magnitude(value);
    for (int i = kLimbs - 1; i >= 0; --i) {
      result.limbs.at[i] = static_cast<uint64_t>(rest);
      rest = (rest - static_cast<double>(result.limbs.at[i])) * 0x1p64;
    }
    return value < 0 ? FixedPoint{} - result : result;
  }

  LOGADDEXP_INLINE bool is_negative() const { return limbs.top() >> 63 != 0; }

  LOGADDEXP_INLINE friend FixedPoint operator-(const FixedPoint& a, const FixedPoint& b) {
    return {a.limbs - b.limbs};
  }

  // Neither operand is negative, here and in the quotient.
  LOGADDEXP_INLINE friend FixedPoint operator*(const FixedPoint& a, const FixedPoint& b) {
    return {a.limbs.times<kLimbs - 1>(b.limbs)};
  }

  LOGADDEXP_INLINE friend FixedPoint operator/(const FixedPoint& a, uint64_t divisor) {
    return {a.limbs / divisor};
  }
};

}  // namespace logaddexp::math
