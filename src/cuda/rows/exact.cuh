// The last stage, which gives each row that is left a block. First each thread takes some of its
// terms in 192 bits. If that does not settle it, each warp takes some in 2,048.
#pragma once

#include "cuda/rows/warp_limbs.cuh"
// The big numbers must know of those limbs.
#include "cuda/rows/reduce.cuh"
#include "ops/rows/exact.h"

namespace logaddexp::cuda::rows {

inline constexpr int kWarpLimbs = kWarp;

// The Row of ops/rows/exact.h.
class Row {
 public:
  LOGADDEXP_INLINE Row(const Layout& layout, int64_t number) : layout_(layout), number_(number) {}

  template <int kLimbs>
  LOGADDEXP_INLINE static Team workers() {
    return kLimbs == kWarpLimbs ? Team::of_warps() : Team::of_threads();
  }

  LOGADDEXP_INLINE const Layout& layout() const { return layout_; }
  LOGADDEXP_INLINE int64_t number() const { return number_; }
  LOGADDEXP_INLINE int64_t length() const { return layout_.length; }
  LOGADDEXP_INLINE double value(int64_t i) const { return term(i).high; }
  LOGADDEXP_INLINE double low(int64_t i) const { return layout_.has_addends ? term(i).low : 0; }
  LOGADDEXP_INLINE double cotangent(int64_t i) const { return read(kOther, i); }

  LOGADDEXP_RARE double weight(int64_t i) const {
    if (layout_.has_mask && layout_.data[kWhere][layout_.offset_of_row(kWhere, number_) +
                                                 layout_.offset_in_row(kWhere, i)] == 0)
      return 0;
    return layout_.is_weighted ? read(kOther, i) : 1;
  }

  LOGADDEXP_INLINE math::Precision precision() const { return precision_of(layout_.dtype[kFirst]); }
  LOGADDEXP_INLINE bool is_marked(int64_t i) const { return std::isnan(read(kFirst, i)); }
  LOGADDEXP_INLINE void write(int64_t i, double value, Slot slot = kFirst) const {
    rows::write(layout_, slot, number_, i, value);
  }

 private:
  LOGADDEXP_INLINE double read(Slot slot, int64_t i) const {
    return rows::read(layout_, slot, number_, i);
  }

  LOGADDEXP_INLINE Split<double> term(int64_t i) const {
    return layout_.has_addends ? two_sum(read(kValue, i), read(kOther, i))
                               : Split<double>{read(kValue, i), 0};
  }

  const Layout& layout_;
  int64_t number_;
};

// Every thread of a block calls settle(row).
template <class Settle>
struct ExactKernel {
  static constexpr uint32_t kThreads = kTeamThreads;

  LOGADDEXP_INLINE void operator()() const {
    const int64_t size = list.size();
    for (int64_t i = blockIdx.x; i < size; i += gridDim.x) {
      settle(Row(layout, list.row(i, size)));
      __syncthreads();
    }
  }

  Settle settle;
  Worklist list;
  Layout layout;
};

inline constexpr int64_t kMostExactBlocks = 512;

template <class Settle>
void run_exactly(Journey& journey, const Settle& settle, int64_t most_blocks = kMostExactBlocks) {
  journey.gpu.launch(
      ExactKernel<Settle>{settle, journey.retries.next_stage(), Layout(journey.rows)},
      std::min(journey.rows.across.size, most_blocks));
}

}  // namespace logaddexp::cuda::rows
