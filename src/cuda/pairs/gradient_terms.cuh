// The terms of a gradient that is summed over broadcast axes, for a SumKernel.
#pragma once

#include <utility>

#include "core/pairwise.h"
#include "cuda/indexing.h"
#include "cuda/pairs/work.cuh"
#include "cuda/sum_kernel.cuh"
#include "math/format.h"

namespace logaddexp::cuda {

// Each term also writes its element of the other gradient, if that is wanted.
template <class Work>
class GradientTerms : public PlainTerms {
 public:
  using T = typename Work::Element;
  using Offsets = Place<int64_t, Work::kOperands>;
  static constexpr int kBatch = 4;

  explicit GradientTerms(const core::Plan& pass)
      : operands_(pass), sums_x_(pass.reduced == core::kGradX) {
    if (sums_x_) std::swap(operands_.at[kOther], operands_.at[kSum]);
    append_axes(pass.loops, true);
    kept_rank_ = axes_.rank;
    append_axes(pass.loops, false);
  }

  LOGADDEXP_INLINE Offsets start(int64_t sum) const { return axes_.locate(sum, 0, kept_rank_); }

  struct Fetched {
    T x;
    T y;
    T grad;
    int64_t other;  // an offset
  };

  LOGADDEXP_INLINE Fetched fetch(const Offsets& start, int64_t n) const {
    Offsets at = axes_.locate(n, kept_rank_, axes_.rank);
#pragma unroll
    for (size_t i = 0; i < Work::kOperands; ++i) at.offset[i] += start.offset[i];
    return {operands_.at[core::kX][at.offset[core::kX]],
            operands_.at[core::kY][at.offset[core::kY]],
            operands_.at[core::kGrad][at.offset[core::kGrad]], at.offset[kOther]};
  }

  LOGADDEXP_INLINE double term(const Fetched& fetched) const {
    const auto products = Work::products(fetched.x, fetched.y, fetched.grad);
    T* const other = operands_.at[kOther];
    if (other != nullptr)
      other[fetched.other] = math::nearest<T>(sums_x_ ? products.y : products.x);
    return sums_x_ ? products.x : products.y;
  }

  LOGADDEXP_INLINE void write(int64_t sum, double total) const {
    operands_.at[kSum][start(sum).offset[kSum]] = math::round_from_double<T>(total);
  }

 private:
  // The gradients change places if need be: a GPU keeps an array in registers only if its indices
  // are constants.
  static constexpr size_t kOther = core::kGradX;
  static constexpr size_t kSum = core::kGradY;

  void append_axes(const core::Loops& loops, bool kept) {
    const uint32_t before = axes_.rank;
    for (size_t i = 0; i < loops.rank; ++i) {
      core::Axis axis = loops.axes[i];
      if (sums_x_) std::swap(axis.stride[kOther], axis.stride[kSum]);
      if ((axis.stride[kSum] != 0) == kept) axes_.append(axis);
    }
    if (axes_.rank == before) axes_.append({1, {}});
  }

  Operands<Work> operands_;
  bool sums_x_;
  uint32_t kept_rank_;  // the axes of the sum come first, then those summed over
  Axes<int64_t, Work::kOperands> axes_;
};

template <class Work>
void reduce(const core::Plan& pass, Gpu& gpu) {
  const core::Loops& loops = pass.loops;
  int64_t sums = 1;
  for (size_t i = 0; i < loops.rank; ++i) {
    if (loops.axes[i].stride[*pass.reduced] != 0) sums *= loops.axes[i].extent;
  }
  const SumGrid grid(sums, pass.has_terms ? loops.size / sums : 0,
                     loops.axes[0].stride[*pass.reduced] == 0);
  launch_sums(GradientTerms<Work>(pass), grid, gpu);
}

}  // namespace logaddexp::cuda
