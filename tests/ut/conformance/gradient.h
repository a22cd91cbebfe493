// A sum of cotangents times derivatives, and the error that the contract allows it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support/reference.h"

namespace logaddexp::test {

class Gradient {
 public:
  // A zero on either side gives 0, whatever the other is.
  void add(double grad, long double derivative) {
    ++terms_;
    if (grad == 0 || derivative == 0) return;
    sum_ += grad * derivative;
    size_ += std::abs(grad * derivative);
    underflows_ += std::abs(grad) + 1;
    steepest_ = std::max(steepest_, std::abs(derivative));
  }

  bool has_terms() const { return terms_ > 0; }

  // `units` bounds a derivative's relative error. Products are in float32 at least, sums in double.
  testing::AssertionResult allows(const reference::Format& format, long double units,
                                  double result) const {
    const reference::Format& wide = format.bytes == 8 ? format : reference::kFloat32;
    const long double relative = (units + 1) * std::ldexp(1.0, -wide.precision);
    long double bound = (relative + (terms_ - 1) * 0x1p-53L) * size_;
    bound += underflows_ * decode(wide, 1);
    if (format.bytes == 2 || terms_ > 1) {
      const int binade = std::max(std::ilogb(sum_), format.min_exponent);
      bound += std::ldexp(0.501L, std::min(binade, 2000) + 1 - format.precision);
    }
    bool is_right = std::abs(result - sum_) <= bound;
    if (!std::isfinite(sum_)) {
      is_right = reference::identical(result, static_cast<double>(sum_));
    } else if (std::isinf(result) && result * sum_ > 0) {
      is_right =
          std::abs(sum_) + bound > largest(format) || steepest_ * (1 + relative) > largest(wide);
    }
    if (is_right) return testing::AssertionSuccess();
    return testing::AssertionFailure() << result << " is not within " << bound << " of " << sum_;
  }

 private:
  static double largest(const reference::Format& format) {
    return decode(format, encode(format, INFINITY) - 1);
  }

  long double sum_ = 0;
  long double size_ = 0;
  long double underflows_ = 0;  // in subnormal steps
  long double steepest_ = 0;
  int terms_ = 0;
};

}  // namespace logaddexp::test
