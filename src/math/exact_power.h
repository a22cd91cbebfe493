// Powers in fixed point, for the last stage of correct rounding.
#pragma once

#include <cstdint>

#include "math/base.h"
#include "math/constants.h"
#include "math/fixed_point.h"

namespace logaddexp::math {

// base^-a for 0 <= a < 256, within 2^-297: the series of (base^-a)^(2^-20) is within 5 2^-320, and
// each of the 20 squarings doubles that at most and adds 2^-320.
LOGADDEXP_RARE FixedPoint negative_power(Base base, FixedPoint a) {
  constexpr int kSquarings = 20;
  constexpr int kTerms = 22;  // (2^-12)^23 / 23! < 2^-350
  constexpr FixedPoint kLn2{
      {{kLn2Limbs[0], kLn2Limbs[1], kLn2Limbs[2], kLn2Limbs[3], kLn2Limbs[4]}}};
  const FixedPoint one = FixedPoint::from(1);
  const FixedPoint small = (base == Base::two ? a * kLn2 : a) / (uint64_t{1} << kSquarings);
  FixedPoint power = one;
  for (uint64_t k = kTerms; k >= 1; --k) power = one - small * power / k;
  for (int i = 0; i < kSquarings; ++i) power = power * power;
  return power;
}

// Whether base^-a + base^-b > 1, unless the two sides are within 2^-296. In base 2, a and b differ.
LOGADDEXP_INLINE bool powers_exceed_one(Base base, const FixedPoint& a, const FixedPoint& b) {
  // By convexity. Operands a few ULP apart often have a midpoint at their mean plus 1.
  if (base == Base::two && !(FixedPoint::from(2) - a - b).is_negative()) return true;
  return (FixedPoint::from(1) - negative_power(base, a) - negative_power(base, b)).is_negative();
}

}  // namespace logaddexp::math
