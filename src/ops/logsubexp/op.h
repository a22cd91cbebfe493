// logsubexp(x, y) = x + log(1 - t),   t = e^(y - x).   The logarithm is called the term.
#pragma once

#include <cmath>
#include <limits>
#include <numbers>

#include "core/base.h"

namespace logaddexp::ops {

struct LogSubExp {
  static constexpr const char* kName = "logsubexp";
  static constexpr Base kBase = Base::e;
  static constexpr bool kIsSum = false;
  static constexpr bool kHasPole = true;

  static long double in_long_double(long double x, long double y) {
    if (y == -std::numeric_limits<long double>::infinity()) return x;
    const long double gap = y - x;
    return x + (gap > -std::numbers::ln2_v<long double> ? std::log(-std::expm1(gap))
                                                        : std::log1p(-std::exp(gap)));
  }
};

}  // namespace logaddexp::ops
