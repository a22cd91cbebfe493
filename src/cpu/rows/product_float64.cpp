#include "cpu/rows/product_float64.h"

#include <algorithm>
#include <cmath>

#include "math/element.h"
#include "ops/logmatmulexp/formulas-inl.h"
#include "ops/rows/exact.h"

namespace logaddexp::cpu::rows {

using ops::row::kProductTolerance;

PrecisePowers LinePowers::of(const Kernels& kernels, const double* values, int64_t size) {
  const std::lock_guard lock(mutex_);
  if (parts_.is_empty()) {
    parts_ = Matrix(kernels, 3, size);
    kernels.product.split_powers(values, size, parts_[0], parts_[1], parts_[2]);
  }
  return {parts_[0], parts_[1], parts_[2]};
}

double Float64Entry::value(LinePowers& row, LinePowers& column) const {
  const Kernels& kernels = workspace_.kernels;
  if (entry_.size <= kFewTerms && std::abs(*std::max_element(terms_, terms_ + entry_.size)) < 4)
    return entry_.rounded(kernels, DType::float64);
  const Setting setting = factors_.add_up(workspace_, terms_, Stage::table);
  const Sums sums = workspace_.sums(0);
  double ends[3];
  kernels.of(Stage::table).bracket(sums, 1, setting, &ends[0], &ends[1], &ends[2]);
  const double estimate = ends[0];
  const double largest = *sums.member(0);
  const double others = (*sums.member(1) - 1) + *sums.member(2);
  if (ops::row::single_lane::is_close_enough(estimate, largest, others,
                                             std::log(static_cast<double>(entry_.size))))
    return estimate;

  // From here on the entry is under 0.02 in magnitude. The table stage's error is under 2^-59.
  if (std::abs(estimate) > 0x1p-57 / kProductTolerance) return estimate + correction(estimate);
  const std::optional<double> result = from_powers(
      row.of(kernels, entry_.a, entry_.size), column.of(kernels, entry_.b, entry_.size), largest);
  return result ? *result : entry_.rounded(kernels, DType::float64);
}

// What each term lacks, times its share. The terms that matter lack under 2^-45, so neither the
// rough stage's error nor the second order shows.
double Float64Entry::correction(double estimate) const {
  for (int64_t i = 0; i < entry_.size; ++i) {
    const double low = entry_.low(i);
    scratch_[i] = std::isnan(low) ? 0 : low;
  }
  const Sums sums = workspace_.sums(0);
  const Setting weighted{.radix = ops::row::radix_of(Base::e), .is_weighted = true};
  workspace_.kernels.of(Stage::rough)
      .add_run[static_cast<size_t>(DType::float64)](terms_, scratch_, entry_.size,
                                                    {sums, true, weighted});
  return *sums.member(2) * std::exp(*sums.member(0) - estimate);
}

// The entry is log1p(excess), where the excess is the sum of the powers less 1. If one power is
// most of the sum, the 1 is taken from that, so the error is relative to the others. In u^2 of
// their sum it is 1 for each factor, 6 for their product and under 1 for the additions.
std::optional<double> Float64Entry::from_powers(const PrecisePowers& a, const PrecisePowers& b,
                                                double largest) const {
  using Math = ops::row::BigMath<3>;
  using Number = Math::Number;
  Number others;
  for (int64_t first = 0; first < entry_.size; first += kLongestRun) {
    const int64_t end = std::min(first + kLongestRun, entry_.size);
    for (const double part : workspace_.kernels.product.precise_dot(a, b, terms_, first, end)) {
      if (std::isnan(part)) return std::nullopt;
      others = others + Number::from(part).scaled(-kPreciseScale);
    }
  }

  Number excess = Number::from(-1);
  if (largest >= kDominantTerm) {
    const auto i = std::find(terms_, terms_ + entry_.size, largest) - terms_;
    excess = Math::power_less_one(Number::from(entry_.a[i]) + Number::from(entry_.b[i]), largest);
  }
  excess = excess + others;
  static_assert(9 * 0x1p-106 / 0x1p-62 < kProductTolerance);
  if (excess.exponent - 1 < others.exponent - 62) return std::nullopt;
  return std::log1p(excess.rounded(math::precision_of(DType::float64)));
}

}  // namespace logaddexp::cpu::rows
