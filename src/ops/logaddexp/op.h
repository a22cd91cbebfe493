// logaddexp(x, y) = larger + log(1 + t),   t = base^-|x - y|.   The logarithm is called the term.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "math/base.h"
#include "math/exact_power.h"

namespace logaddexp::ops {

template <Base kOwnBase>
struct LogOfSum {
  static constexpr Base kBase = kOwnBase;
  static constexpr bool kIsSum = true;
  static constexpr bool kHasPole = false;

  static long double in_long_double(long double x, long double y) {
    if (std::isnan(x) || std::isnan(y)) return x + y;
    const long double gap = x == y ? 0 : -std::abs(x - y);
    if (kBase == Base::e) return std::max(x, y) + std::log1p(std::exp(gap));
    return std::max(x, y) + std::log1p(std::exp2(gap)) / std::numbers::ln2_v<long double>;
  }

  // The result exceeds m exactly when base^(x - m) + base^(y - m) > 1. The answer is right whenever
  // the result is more than 2^-294 from m, which is under 2^-140 of any term that matters.
  //
  // A bracket's ends differ only if the term can change the larger operand. So |x| and |y| are
  // below 2^26, the gap is above -153, and no midpoint is below an operand.
  LOGADDEXP_INLINE static bool exceeds(const math::FixedPoint& x, const math::FixedPoint& y,
                                       const math::FixedPoint& m) {
    return math::powers_exceed_one(kBase, m - x, m - y);
  }
};

struct LogAddExp : LogOfSum<Base::e> {
  static constexpr const char* kName = "logaddexp";
  static constexpr const char* kDoc = "log(e**x1 + e**x2), elementwise.";
};

}  // namespace logaddexp::ops
