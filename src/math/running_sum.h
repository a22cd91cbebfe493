// A sum of powers of the base, and its logarithm.
#pragma once

#include <cmath>
#include <limits>
#include <numbers>

#include "math/base.h"

namespace logaddexp::math {

// Held as base^anchor (1 + rest), with `rest` in two doubles, so that adding loses nothing however
// long the sum. The 1 stands apart to keep the digits of a small rest.
class RunningSum {
 public:
  RunningSum() = default;
  explicit RunningSum(Base base) : base_(base) {}

  // Adds base^value (1 + others).
  void add(double value, double others = 0) {
    if (std::isnan(value) || std::isnan(others)) {
      anchor_ = value + others;
    } else if (value - anchor_ > 1) {
      // Moving the anchor rounds the whole sum. It moves only when that shrinks the old part, and
      // with it the old errors.
      const double old = std::isinf(value - anchor_) ? 0 : power(anchor_, value);
      rest_ = two_sum(others, old + old * (rest_.high + rest_.low));
      anchor_ = value;
    } else if (std::isfinite(value - anchor_)) {
      const double term = power(value, anchor_);
      const auto [high, low] = two_sum(rest_.high, term + term * others);
      rest_ = {high, rest_.low + low};
    }
  }

  void add(const RunningSum& other) { add(other.anchor_, other.rest_.high + other.rest_.low); }

  double logarithm() const {
    const double term = std::log1p(rest_.high + rest_.low);
    return anchor_ + (base_ == Base::e ? term : term / std::numbers::ln2);
  }

 private:
  struct Split {
    double high;
    double low;
  };

  // a + b exactly, whichever is larger (Knuth).
  static Split two_sum(double a, double b) {
    const double sum = a + b;
    const double b_part = sum - a;
    return {sum, (a - (sum - b_part)) + (b - b_part)};
  }

  // base^(a - b), from the exact difference.
  double power(double a, double b) const {
    const auto [high, low] = two_sum(a, -b);
    const double rough = base_ == Base::e ? std::exp(high) : std::exp2(high);
    if (rough == 0) return 0;
    return rough + rough * (base_ == Base::e ? low : low * std::numbers::ln2);
  }

  Base base_ = Base::e;
  double anchor_ = -std::numeric_limits<double>::infinity();
  Split rest_{0, 0};
};

}  // namespace logaddexp::math
