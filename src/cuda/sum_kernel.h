// Sums over the reduced axes, with no atomics. The order of each sum
// depends on the layout alone, so it has the same bits in every run and on every GPU.
#pragma once

#include <algorithm>
#include <bit>

#include "cuda/indexing.h"

namespace logaddexp::cuda {

// How `sums` sums of `terms` terms each are shared out. A block is `across` sums by `along` threads
// for each, and where that leaves too few blocks to fill a GPU, each sum is cut into `slices`.
struct SumGrid {
  // `terms_adjacent`: whether memory runs along the terms rather than across the sums. Neighbouring
  // threads go the same way.
  SumGrid(int64_t sum_count, int64_t term_count, bool terms_adjacent, bool may_slice)
      : sums(sum_count), terms(term_count), along_is_fastest(terms_adjacent) {
    constexpr int64_t kWarp = 32;
    constexpr int64_t kLeastTermsEach = 16;
    constexpr int64_t kEnoughBlocks = 2048;
    const auto threads_for = [](int64_t count, int64_t most) {
      return static_cast<uint32_t>(std::bit_ceil(static_cast<uint64_t>(std::min(count, most))));
    };
    const uint32_t busy = threads_for(ceil_div(terms, kLeastTermsEach), kThreads);
    along = terms_adjacent ? std::max(busy, threads_for(terms, kWarp))
                           : std::min(busy, kThreads / threads_for(sums, kWarp));
    across = kThreads / along;
    groups = ceil_div(sums, across);
    const int64_t useful = may_slice ? terms / (along * kLeastTermsEach) : 1;
    slices = std::max<int64_t>(std::min(kEnoughBlocks / groups, useful), 1);
  }

  int64_t sums;
  int64_t terms;
  bool along_is_fastest;
  uint32_t along;
  uint32_t across;
  int64_t groups;
  int64_t slices;
};

// The arithmetic of Terms that are doubles.
struct PlainTerms {
  using State = double;

  LOGADDEXP_INLINE static double zero() { return 0; }
  LOGADDEXP_INLINE static double add(double a, double b) { return a + b; }
  LOGADDEXP_INLINE static bool is_wanted(int64_t /*sum*/) { return true; }
};

// Terms has such arithmetic. It gives each sum its start(), a way to fetch() each term(), and a
// place to write() it. With more than one slice the sums go to `partial_sums` instead, a slice
// after another.
template <class Terms, class Index>
class SumKernel {
 public:
  using State = typename Terms::State;
  struct Shared {
    State sums[kThreads];
  };
  static constexpr int kPhases = 3;

  SumKernel(const Terms& terms, const SumGrid& grid, State* partial_sums)
      : terms_(terms), grid_(grid), groups_(grid.groups), partial_sums_(partial_sums) {}

  int64_t blocks() const { return grid_.groups * grid_.slices; }

  template <int kPhase>
  LOGADDEXP_INLINE void run(Thread thread, Shared& shared) const {
    const uint32_t step = grid_.along_is_fastest ? 1 : grid_.across;  // between a sum's threads
    const uint32_t lane = thread.index / step % grid_.along;
    const uint32_t column =
        grid_.along_is_fastest ? thread.index / grid_.along : thread.index % step;
    const auto block = static_cast<Index>(thread.block);
    const Index slice = groups_.quotient(block);
    const Index sum = (block - slice * groups_.value()) * static_cast<Index>(grid_.across) +
                      static_cast<Index>(column);
    if (sum >= grid_.sums || (kPhase == 2 && lane != 0) || !terms_.is_wanted(sum)) return;
    State* const own = &shared.sums[thread.index];

    // The threads' sums are added by sixteens, twice.
    if constexpr (kPhase == 0) {
      *own = add_terms(sum, slice * static_cast<Index>(grid_.along) + static_cast<Index>(lane));
    } else if constexpr (kPhase == 1) {
      if (lane % 16 == 0) *own = add(own, step, math::lesser(grid_.along, 16U));
    } else {
      const State total = add(own, 16 * step, (grid_.along + 15) / 16);
      if (partial_sums_ != nullptr) {
        partial_sums_[slice * grid_.sums + sum] = total;
      } else {
        terms_.write(sum, total);
      }
    }
  }

 private:
  // A few terms are fetched before any is used, so that their loads are in flight together.
  LOGADDEXP_INLINE State add_terms(Index sum, Index first) const {
    constexpr int kBatch = 4;
    const auto start = terms_.start(sum);
    const auto stride = static_cast<Index>(grid_.slices * grid_.along);
    State total = terms_.zero();
    for (Index n = first; n < grid_.terms; n += kBatch * stride) {
      decltype(terms_.fetch(start, n)) fetched[kBatch];
      LOGADDEXP_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        fetched[i] = terms_.fetch(start, n + i * stride < grid_.terms ? n + i * stride : n);
      }
      LOGADDEXP_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        if (n + i * stride < grid_.terms) total = terms_.add(total, terms_.term(fetched[i]));
      }
    }
    return total;
  }

  LOGADDEXP_INLINE State add(const State* first, size_t step, uint32_t count) const {
    State total = terms_.zero();
    for (uint32_t i = 0; i < count; ++i) total = terms_.add(total, first[i * step]);
    return total;
  }

  Terms terms_;
  SumGrid grid_;
  Divisor<Index> groups_;
  State* partial_sums_;
};

// The slices' sums, as the terms of the whole.
template <class Terms, class Index>
struct SliceTerms {
  using State = typename Terms::State;

  LOGADDEXP_INLINE State zero() const { return whole.zero(); }
  LOGADDEXP_INLINE State add(const State& a, const State& b) const { return whole.add(a, b); }
  LOGADDEXP_INLINE bool is_wanted(Index sum) const { return whole.is_wanted(sum); }
  LOGADDEXP_INLINE const State* start(Index sum) const { return partial_sums + sum; }
  LOGADDEXP_INLINE State fetch(const State* start, Index n) const { return start[n * sums]; }
  LOGADDEXP_INLINE static State term(const State& fetched) { return fetched; }
  LOGADDEXP_INLINE void write(Index sum, const State& total) const { whole.write(sum, total); }

  Terms whole;
  const State* partial_sums;
  int64_t sums;
};

// Of a type made of doubles.
template <class T, class Device>
T* allocate(Device& device, int64_t count) {
  return reinterpret_cast<T*>(device.allocate(count * int64_t{sizeof(T) / sizeof(double)}));
}

template <class Index, class Terms, class Device>
void launch_sums(const Terms& terms, const SumGrid& grid, Device& device) {
  using State = typename Terms::State;
  State* const partial_sums =
      grid.slices > 1 ? allocate<State>(device, grid.slices * grid.sums) : nullptr;
  device.launch(SumKernel<Terms, Index>(terms, grid, partial_sums));
  if (partial_sums == nullptr) return;
  device.launch(SumKernel<SliceTerms<Terms, Index>, Index>(
      {terms, partial_sums, grid.sums}, SumGrid(grid.sums, grid.slices, false, false), nullptr));
}

}  // namespace logaddexp::cuda
