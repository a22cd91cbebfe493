#include "cpu/rows/product_near_zero.h"

#include <algorithm>
#include <cmath>

#include "math/element.h"
#include "ops/logsumexp/fixed_sum.h"

namespace logaddexp::cpu::rows {

PrecisePowers LinePowers::of(const Kernels& kernels, const double* values, int64_t size) {
  const std::lock_guard lock(mutex_);
  if (parts_.is_empty()) {
    parts_ = Matrix(kernels, 3, size);
    for (int64_t i = 0; i < parts_.width; ++i) {
      const auto power = ops::row::FixedSum::power_of(i < size ? values[i] : 0);
      parts_[0][i] = power.high;
      parts_[1][i] = power.low;
      parts_[2][i] = power.exponent;
    }
  }
  return {parts_[0], parts_[1], parts_[2]};
}

// The entry is log1p(excess), where the excess is the sum of the powers less 1. If one power is
// most of the sum, the 1 is taken from that, so the error is relative to the others. In u^2 of
// their sum it is 1 for each factor, 6 for their product and under 1 for the additions.
std::optional<double> near_zero(const Kernels& kernels, const NearZeroEntry& entry, LinePowers& row,
                                LinePowers& column) {
  using Math = ops::row::BigMath<3>;
  using Number = Math::Number;
  const PrecisePowers a = row.of(kernels, entry.a, entry.size);
  const PrecisePowers b = column.of(kernels, entry.b, entry.size);
  Number others;
  for (int64_t first = 0; first < entry.size; first += kLongestRun) {
    const int64_t end = std::min(first + kLongestRun, entry.size);
    for (const double part : kernels.product.precise_dot(a, b, entry.terms, first, end)) {
      if (std::isnan(part)) return std::nullopt;
      others = others + Number::from(part).scaled(-kPreciseScale);
    }
  }

  Number excess = Number::from(-1);
  if (entry.largest >= kDominantTerm) {
    const auto i = std::find(entry.terms, entry.terms + entry.size, entry.largest) - entry.terms;
    excess =
        Math::power_less_one(Number::from(entry.a[i]) + Number::from(entry.b[i]), entry.largest);
  }
  excess = excess + others;
  static_assert(9 * 0x1p-106 / 0x1p-62 < ops::row::kProductTolerance);
  if (excess.exponent - 1 < others.exponent - 62) return std::nullopt;
  return std::log1p(excess.rounded(math::precision_of(DType::float64)));
}

}  // namespace logaddexp::cpu::rows
