// The last stage of correct rounding. The true result exceeds a midpoint m exactly when
//   base^(x - m) + base^(y - m) > 1,
// which needs no logarithm, and whose exponents are exact in fixed point. The comparison is right
// whenever the result is more than 2^-294 from m, which is under 2^-140 of any term that matters.
#pragma once

#include <cstdint>

#include "math/constants.h"
#include "math/fixed_point.h"
#include "math/format.h"

namespace logaddexp::math {

// base^-a for 0 <= a < 256, within 2^-297: the series of (base^-a)^(2^-20) is within 5 2^-320, and
// each of the 20 squarings doubles that at most and adds 2^-320.
LOGADDEXP_RARE FixedPoint negative_power(Base base, FixedPoint a) {
  constexpr int kSquarings = 20;
  constexpr int kTerms = 22;  // (2^-12)^23 / 23! < 2^-350
  constexpr FixedPoint kLn2{{kLn2Limbs[0], kLn2Limbs[1], kLn2Limbs[2], kLn2Limbs[3], kLn2Limbs[4]}};
  const FixedPoint one = FixedPoint::from(1);
  const FixedPoint small = (base == Base::two ? a * kLn2 : a) / (uint64_t{1} << kSquarings);
  FixedPoint power = one;
  for (uint64_t k = kTerms; k >= 1; --k) power = one - small * power / k;
  for (int i = 0; i < kSquarings; ++i) power = power * power;
  return power;
}

// Whether base^-a + base^-b > 1. In base 2, a and b differ.
LOGADDEXP_INLINE bool powers_exceed_one(Base base, const FixedPoint& a, const FixedPoint& b) {
  // By convexity. Operands a few ULP apart often have a midpoint at their mean plus 1.
  if (base == Base::two && !(FixedPoint::from(2) - a - b).is_negative()) return true;
  return (FixedPoint::from(1) - negative_power(base, a) - negative_power(base, b)).is_negative();
}

// The values of T in order, numbered so that -0 is -1 and +0 is 0.
template <class T>
LOGADDEXP_INLINE int64_t rank_of(T value) {
  const int64_t bits = to_bits(value);
  return bits < Format<T>::kSign ? bits : Format<T>::kSign - 1 - bits;
}

template <class T>
LOGADDEXP_INLINE T value_at(int64_t rank) {
  using Bits = typename Format<T>::Bits;
  return __builtin_bit_cast(T, static_cast<Bits>(rank >= 0 ? rank : Format<T>::kSign - 1 - rank));
}

// Bisects the bracket from the second stage. Its ends differ only if the term can change the larger
// operand, so |x| and |y| are below 2^26, the gap is above -153, and no midpoint is below an
// operand.
template <class T>
LOGADDEXP_RARE T bisect(Base base, T x, T y, T first, T last) {
  int64_t low = rank_of(first);
  int64_t high = rank_of(last);
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    const FixedPoint midpoint =
        FixedPoint::from((double{widen(value_at<T>(middle))} + widen(value_at<T>(middle + 1))) / 2);
    if (powers_exceed_one(base, midpoint - FixedPoint::from(widen(x)),
                          midpoint - FixedPoint::from(widen(y)))) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return value_at<T>(low);
}

// The correctly rounded result, given the two ends from the second stage.
template <class T>
LOGADDEXP_INLINE T decide(Base base, T x, T y, T first, T last) {
  return to_bits(first) == to_bits(last) ? first : bisect(base, x, y, first, last);
}

}  // namespace logaddexp::math
