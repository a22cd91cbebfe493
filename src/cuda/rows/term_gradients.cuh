// The gradients of two operands that broadcast together, as sums over the terms that each element
// is in. A RowSum is what gradient_of(sum, term, is_second) needs to know of a term's row.
#pragma once

#include <algorithm>
#include <memory>

#include "cuda/rows/layout.cuh"
#include "cuda/sum_kernel.cuh"

namespace logaddexp::cuda::rows {

using Offsets = Place<int64_t, kSlots>;

struct FetchedTerm {
  double value;
  double other;
  double grad;
  int64_t row;
};

// For a SumKernel over a Layout's rows.
struct TermsOfRows {
  static constexpr int kBatch = 2;

  LOGADDEXP_INLINE Offsets start(int64_t row) const {
    return layout.axes.locate(row, layout.along_rank, layout.axes.rank);
  }

  LOGADDEXP_INLINE FetchedTerm fetch(const Offsets& start, int64_t i) const {
    const Offsets along = layout.axes.locate(i, 0, layout.along_rank);
    const auto element = [&](Slot slot) {
      return math::read(layout.data[slot], layout.dtype[slot],
                        start.offset[slot] + along.offset[slot]);
    };
    return {element(kValue), element(kOther), element(kRowInput),
            start.offset[kRowNumber] + along.offset[kRowNumber]};
  }

  Layout layout;
};

// Its rows are the terms of each element of the gradient.
template <class RowSum>
struct TermsOfGradient : PlainTerms, TermsOfRows {
  LOGADDEXP_INLINE bool is_wanted(int64_t element) const {
    return has_marks == nullptr || (*has_marks != 0 && std::isnan(read(layout, gradient, element)));
  }
  LOGADDEXP_INLINE double term(const FetchedTerm& own) const {
    return gradient_of(sums[own.row], own, gradient == kSecond);
  }
  LOGADDEXP_INLINE void write(int64_t element, double total) const {
    rows::write(layout, gradient, element, 0, total);
  }

  Slot gradient;
  const RowSum* sums;
  const int* has_marks;
};

inline void regroup(core::Rows& rows, size_t gradient) {
  const auto all = std::make_unique<core::Loops>(rows.along);
  for (size_t i = 0, number = 1; i < rows.across.rank; number *= rows.across.axes[i++].extent) {
    if (rows.across.axes[i].extent == 1) continue;
    all->axes[all->rank] = rows.across.axes[i];
    all->axes[all->rank++].stride[kStrideOfRowNumber] = static_cast<int64_t>(number);
  }
  std::stable_sort(all->axes.begin(), all->axes.begin() + all->rank,
                   [](const core::Axis& a, const core::Axis& b) {
                     return std::abs(a.stride[core::kValues]) < std::abs(b.stride[core::kValues]);
                   });
  for (core::Loops* loops : {&rows.across, &rows.along}) {
    loops->rank = 0;
    loops->size = 1;
    for (size_t i = 0; i < all->rank; ++i) {
      const core::Axis& axis = all->axes[i];
      if (axis.extent == 1 || (axis.stride[gradient] == 0) != (loops == &rows.along)) continue;
      loops->axes[loops->rank++] = axis;
      loops->size *= axis.extent;
    }
    if (loops->rank == 0) loops->axes[loops->rank++] = {1, {}};
  }
}

inline SumGrid grid_of(const core::Rows& rows) {
  return {rows.across.size, rows.along.size, runs_along(rows)};
}

// With `has_marks`, only the elements that are NaN are written, and only if it is not 0.
template <class RowSum>
void write_gradients(const core::Rows& rows, const RowSum* sums, const int* has_marks, Gpu& gpu) {
  for (const size_t gradient : {rows.result, rows.result + 1}) {
    if (!rows.has(gradient)) continue;
    const auto elements = std::make_unique<core::Rows>(rows);
    regroup(*elements, gradient);
    launch_sums(
        TermsOfGradient<RowSum>{
            {}, {Layout(*elements)}, gradient == rows.result ? kFirst : kSecond, sums, has_marks},
        grid_of(*elements), gpu);
  }
}

}  // namespace logaddexp::cuda::rows
