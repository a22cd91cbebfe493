// logaddexp(x, y) = larger + log(1 + t),   t = base^-|x - y|.   The logarithm is called the term.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base.h"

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
};

struct LogAddExp : LogOfSum<Base::e> {
  static constexpr const char* kName = "logaddexp";
};

}  // namespace logaddexp::ops
