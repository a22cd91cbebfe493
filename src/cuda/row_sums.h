// Sums of powers along rows, and their gradients. Each stage is a launch, which skips the rows that
// the one before has settled. The thread that ends a doubtful row takes it through the exact
// stages.
#pragma once

#include <algorithm>
#include <type_traits>

#include "cuda/precise_prefix.h"
#include "cuda/row.h"
#include "cuda/sum_kernel.h"
#include "ops/logmatmulexp/formulas-inl.h"
#include "ops/logsumexp/formulas-inl.h"

namespace logaddexp::cuda::rows {

// For a SumKernel. It writes the results or, if there is room for them, the normalisers.
template <class Stage, int kLimbs = kLimbsWithoutWeights>
struct PowerTerms {
  using State = Sum<double>;
  static constexpr bool kIsLast = std::is_same_v<Stage, DoubleDouble>;

  LOGADDEXP_INLINE State zero() const {
    return index.is_weighted ? no_terms() : one_term(-kInfinity);
  }
  LOGADDEXP_INLINE State add(const State& a, const State& b) const {
    return merge<Stage>(a, b, setting);
  }

  LOGADDEXP_INLINE bool is_wanted(int64_t row) const {
    return is_first ||
           (normalisers != nullptr ? std::isnan(normalisers[row].factor) : start(row).is_marked(0));
  }

  LOGADDEXP_INLINE Row start(int64_t row) const { return {index, row}; }
  LOGADDEXP_INLINE static Split<double> fetch(const Row& row, int64_t i) {
    return {row.value(i), row.weight(i)};
  }

  LOGADDEXP_INLINE State term(Split<double> fetched) const {
    const auto [value, weight] = fetched;
    if (!index.is_weighted) return one_term(value);
    return {value_unless_dropped(value, weight), 0, {weight, 0}, math::magnitude(weight)};
  }

  LOGADDEXP_INLINE void write(int64_t number, const State& sum) const {
    const Row row = start(number);
    const Start first{Base::e, index.is_weighted};
    if (normalisers != nullptr) {
      Normaliser<double>& own = normalisers[number];
      const auto length = static_cast<double>(index.length);
      double is_sure = 1;
      own = index.is_weighted
                ? weighted_normaliser<Stage>(sum, setting, is_sure)
                : Normaliser<double>{sum.shift, 0,
                                     inverse_of_sum(sum.lead + sum.rest.high, sum.shift, length)};
      if (is_sure != 0) return;
      own.factor = kNaN;
      if constexpr (kIsLast) own = exact_normaliser<kLimbs>(row, first);
      return;
    }
    double sign = 1;
    const Bracket<double> ends = index.is_weighted ? weighted_bracket<Stage>(sum, setting, sign)
                                                   : Stage::bracket(sum, setting);
    const bool is_certain = row.settle(0, ends);
    if constexpr (kIsLast) {
      const bool is_tolerant = index.has_addends && index.dtype[kFirst] == DType::float64;
      const double others = (sum.lead - 1) + sum.rest.high;
      const double log_length = std::log(static_cast<double>(index.length));
      const bool is_open = !is_certain || (is_tolerant && !is_close_enough(ends.first, sum.shift,
                                                                           others, log_length));
      if (is_open &&
          (index.is_weighted || !row.settle(0, PrecisePrefix().up_to(row, index.length)))) {
        const Rounded exact =
            exact_sum<kLimbs>(row, first, row.precision(), is_tolerant ? kProductTolerance : 0);
        sign = exact.sign;
        row.write(0, sign < 0 && !setting.is_signed ? kNaN : exact.value);
      }
    }
    if (setting.is_signed) row.write(0, sign, kSecond);
  }

  RowIndex index;
  Setting setting;
  bool is_first;
  Normaliser<double>* normalisers;
};

inline SumGrid grid_of(const core::Rows& rows) {
  const bool runs_along = rows.across.size == 1 || rows.along.axes[0].stride[core::kValues] <=
                                                       rows.across.axes[0].stride[core::kValues];
  return {rows.across.size, rows.along.size, runs_along, true};
}

inline int64_t merges_in(const SumGrid& grid) {
  return ceil_div(grid.terms, grid.slices * grid.along) + grid.slices + 64;
}

template <class Device>
void add_up(const core::Rows& rows, Normaliser<double>* normalisers, Device& device) {
  const SumGrid grid = grid_of(rows);
  const int64_t merges = merges_in(grid);
  const auto setting = [&](Stage stage) {
    Setting own = setting_of(stage, Base::e, rows.weights.has_value(), rows.dtype[rows.result],
                             {grid.terms, 1, merges, merges});
    own.is_signed = rows.has(rows.result + 1);
    return rows.addends ? for_product(own, rows.dtype[rows.result]) : own;
  };
  const bool is_rough = !rows.has_float64;
  const RowIndex index(rows);
  if (is_rough)
    launch_sums<int64_t>(PowerTerms<Rough>{index, setting(Stage::rough), true, normalisers}, grid,
                         device);
  const Setting last = setting(Stage::split);
  if (rows.weights) {
    launch_sums<int64_t>(
        PowerTerms<DoubleDouble, kLimbsWithWeights>{index, last, !is_rough, normalisers}, grid,
        device);
  } else {
    launch_sums<int64_t>(PowerTerms<DoubleDouble>{index, last, !is_rough, normalisers}, grid,
                         device);
  }
}

LOGADDEXP_INLINE double gradient_of(const Normaliser<double>& row, const Row& terms, int64_t i,
                                    bool is_second) {
  const auto both =
      weighted_gradients(terms.value(i), terms.weight(i), row, terms.read(kVector, i));
  return is_second ? both.second : both.first;
}

// For a SumKernel whose sums are a gradient's elements. They have one term each, unless its operand
// is broadcast. A RowSum is what gradient_of() needs to know of a row.
template <class RowSum>
struct GradientTerms : PlainTerms {
  // The terms of one element make a row of these.
  static core::Rows regrouped(core::Rows rows, size_t gradient) {
    core::Loops all = rows.along;
    for (size_t i = 0, number = 1; i < rows.across.rank; number *= rows.across.axes[i++].extent) {
      all.axes[all.rank] = rows.across.axes[i];
      all.axes[all.rank++].stride[kStrideOfRowNumber] = static_cast<int64_t>(number);
    }
    std::stable_sort(all.axes.begin(), all.axes.begin() + all.rank,
                     [&](const core::Axis& a, const core::Axis& b) {
                       return std::abs(a.stride[core::kValues]) < std::abs(b.stride[core::kValues]);
                     });
    for (core::Loops* loops : {&rows.across, &rows.along}) {
      loops->rank = 0;
      loops->size = 1;
      for (size_t i = 0; i < all.rank; ++i) {
        if (all.axes[i].extent == 1 ||
            (all.axes[i].stride[gradient] == 0) != (loops == &rows.along))
          continue;
        loops->axes[loops->rank++] = all.axes[i];
        loops->size *= all.axes[i].extent;
      }
      if (loops->rank == 0) loops->axes[loops->rank++] = {1, {}};
    }
    return rows;
  }

  LOGADDEXP_INLINE Row start(int64_t element) const { return {index, element}; }

  LOGADDEXP_INLINE double fetch(const Row& terms, int64_t i) const {
    return gradient_of(sums[terms.offset(kRowNumber, i)], terms, i, is_second);
  }

  LOGADDEXP_INLINE static double term(double fetched) { return fetched; }

  LOGADDEXP_INLINE void write(int64_t element, double total) const {
    is_second ? start(element).write(0, total, kSecond) : start(element).write(0, total);
  }

  RowIndex index;
  bool is_second;
  const RowSum* sums;
};

template <class RowSum, class Device>
void write_gradients(const core::Rows& rows, const RowSum* sums, Device& device) {
  for (const size_t gradient : {rows.result, rows.result + 1}) {
    if (!rows.has(gradient)) continue;
    const core::Rows elements = GradientTerms<RowSum>::regrouped(rows, gradient);
    launch_sums<int64_t>(
        GradientTerms<RowSum>{{}, RowIndex(elements), gradient != rows.result, sums},
        grid_of(elements), device);
  }
}

template <class Device>
void sum_gradients(const core::Rows& rows, Device& device) {
  auto* const normalisers = allocate<Normaliser<double>>(device, rows.across.size);
  add_up(rows, normalisers, device);
  write_gradients(rows, normalisers, device);
}

}  // namespace logaddexp::cuda::rows
