// logsubexp(x, y) = x + log(1 - t),   t = e^(y - x).   The logarithm is called the term.
#pragma once

#include <cmath>
#include <limits>
#include <numbers>

#include "math/base.h"
#include "math/exact_power.h"

namespace logaddexp::ops {

struct LogSubExp {
  static constexpr const char* kName = "logsubexp";
  static constexpr const char* kDoc = "log(e**x1 - e**x2), elementwise.";
  static constexpr Base kBase = Base::e;
  static constexpr bool kIsSum = false;
  static constexpr bool kHasPole = true;

  static long double in_long_double(long double x, long double y) {
    if (y == -std::numeric_limits<long double>::infinity()) return x;
    const long double gap = y - x;
    return x + (gap > -std::numbers::ln2_v<long double> ? std::log(-std::expm1(gap))
                                                        : std::log1p(-std::exp(gap)));
  }

  // The result exceeds m exactly when e^(m - x) + e^(y - x) < 1. The answer is right whenever the
  // result is more than 2^-296 / (1 - t) from m, which is under 2^-140 of any term that matters.
  //
  // A bracket's ends differ only if the term can change x. So |x| is below 2^26, the term and y - x
  // are above -106, and no midpoint is above x.
  LOGADDEXP_INLINE static bool exceeds(const math::FixedPoint& x, const math::FixedPoint& y,
                                       const math::FixedPoint& m) {
    return !math::powers_exceed_one(kBase, x - m, x - y);
  }
};

}  // namespace logaddexp::ops
