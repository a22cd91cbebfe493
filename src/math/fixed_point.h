// Numbers with 64 bits before the point and 320 after it. Sums wrap; products are cut off.
#pragma once

#include <cstdint>

#include "math/scalar.h"

namespace logaddexp::math {

struct FixedPoint {
  static constexpr int kLimbs = 6;
  __extension__ using Wide = unsigned __int128;

  uint64_t limbs[kLimbs];  // lowest first

  // Exact for a multiple of 2^-320 below 2^63. A negative value wraps.
  LOGADDEXP_INLINE static FixedPoint from(double value) {
    FixedPoint result{};
    double rest = magnitude(value);
    for (int i = kLimbs - 1; i >= 0; --i) {
      result.limbs[i] = static_cast<uint64_t>(rest);
      rest = (rest - static_cast<double>(result.limbs[i])) * 0x1p64;
    }
    return value < 0 ? FixedPoint{} - result : result;
  }

  LOGADDEXP_INLINE bool is_negative() const { return limbs[kLimbs - 1] >> 63 != 0; }

  LOGADDEXP_INLINE friend FixedPoint operator-(FixedPoint a, const FixedPoint& b) {
    uint64_t borrow = 0;
    for (int i = 0; i < kLimbs; ++i) {
      const Wide difference = Wide{a.limbs[i]} - b.limbs[i] - borrow;
      a.limbs[i] = static_cast<uint64_t>(difference);
      borrow = static_cast<uint64_t>(difference >> 127);
    }
    return a;
  }

  // Neither operand is negative, here and in the quotient.
  LOGADDEXP_INLINE friend FixedPoint operator*(const FixedPoint& a, const FixedPoint& b) {
    uint64_t product[2 * kLimbs] = {};
    for (int i = 0; i < kLimbs; ++i) {
      Wide carry = 0;
      for (int j = 0; j < kLimbs; ++j) {
        carry += Wide{a.limbs[i]} * b.limbs[j] + product[i + j];
        product[i + j] = static_cast<uint64_t>(carry);
        carry >>= 64;
      }
      product[i + kLimbs] = static_cast<uint64_t>(carry);
    }
    FixedPoint result{};
    for (int i = 0; i < kLimbs; ++i) result.limbs[i] = product[i + kLimbs - 1];
    return result;
  }

  LOGADDEXP_INLINE friend FixedPoint operator/(FixedPoint a, uint64_t divisor) {
    uint64_t remainder = 0;
    for (int i = kLimbs - 1; i >= 0; --i) {
      const Wide dividend = Wide{remainder} << 64 | a.limbs[i];
      a.limbs[i] = static_cast<uint64_t>(dividend / divisor);
      remainder = static_cast<uint64_t>(dividend) - a.limbs[i] * divisor;
    }
    return a;
  }
};

}  // namespace logaddexp::math
