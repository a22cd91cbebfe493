// Sums of terms that may lie anywhere, such as the gradients of broadcast operands. There are no
// atomics. The order of each sum depends on the layout alone, so it has the same bits in every run
// and on every GPU.
#pragma once

#include <algorithm>

#include "cuda/gpu.cuh"
#include "cuda/team.cuh"

namespace logaddexp::cuda {

// A team takes a sum. Where that leaves too few blocks to fill a GPU, each sum is cut into slices.
struct SumGrid {
  static constexpr int64_t kLeastTermsEach = 16;
  static constexpr int64_t kEnoughBlocks = 2048;

  SumGrid(int64_t sum_count, int64_t term_count, bool runs_along)
      : sums(sum_count),
        terms(term_count),
        team(Team::of(std::max(ceil_div(terms, kLeastTermsEach),
                               runs_along ? std::min<int64_t>(terms, 8) : 1),
                      sums, runs_along)),
        slices(std::max<int64_t>(std::min(kEnoughBlocks / team.blocks_for(sums),
                                          terms / (team.size() * kLeastTermsEach)),
                                 1)) {}

  int64_t sums;
  int64_t terms;
  Team team;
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
// place to write() it. It fetches kBatch terms before it uses any, so that their loads overlap.
template <class Terms>
struct SumKernel {
  using State = typename Terms::State;
  static constexpr uint32_t kThreads = kTeamThreads;

  LOGADDEXP_INLINE void operator()() const {
    const Team team = grid.team;
    const int64_t sum = team.number(blockIdx.x);
    const bool is_wanted = sum < grid.sums && terms.is_wanted(sum);
    if (__syncthreads_or(is_wanted) == 0) return;
    State total = terms.zero();
    if (is_wanted) total = joins_slices ? add_slices(sum) : add_terms(sum);
    total = team.reduce(total, [&](const State& a, const State& b) { return terms.add(a, b); });
    if (!is_wanted || team.lane() != 0) return;
    if (gridDim.y == 1) return terms.write(sum, total);
    of_slices[sum * grid.slices + blockIdx.y] = total;
  }

  LOGADDEXP_INLINE State add_terms(int64_t sum) const {
    const auto start = terms.start(sum);
    const int64_t step = grid.slices * grid.team.size();
    State total = terms.zero();
    for (int64_t n = blockIdx.y * grid.team.size() + grid.team.lane(); n < grid.terms;
         n += Terms::kBatch * step) {
      decltype(terms.fetch(start, n)) fetched[Terms::kBatch];
#pragma unroll
      for (int i = 0; i < Terms::kBatch; ++i) {
        if (n + i * step < grid.terms) fetched[i] = terms.fetch(start, n + i * step);
      }
#pragma unroll
      for (int i = 0; i < Terms::kBatch; ++i) {
        if (n + i * step < grid.terms) total = terms.add(total, terms.term(fetched[i]));
      }
    }
    return total;
  }

  LOGADDEXP_INLINE State add_slices(int64_t sum) const {
    State total = terms.zero();
    LOGADDEXP_NO_UNROLL
    for (int64_t slice = grid.team.lane(); slice < grid.slices; slice += grid.team.size())
      total = terms.add(total, of_slices[sum * grid.slices + slice]);
    return total;
  }

  Terms terms;
  SumGrid grid;
  State* of_slices;
  bool joins_slices;
};

template <class Terms>
void launch_sums(const Terms& terms, SumGrid grid, Gpu& gpu) {
  using State = typename Terms::State;
  State* const of_slices = grid.slices > 1 ? gpu.allocate<State>(grid.slices * grid.sums) : nullptr;
  gpu.launch(SumKernel<Terms>{terms, grid, of_slices, false}, grid.team.blocks_for(grid.sums),
             grid.slices);
  if (grid.slices == 1) return;
  grid.team = Team::of(grid.slices, grid.sums, true);
  gpu.launch(SumKernel<Terms>{terms, grid, of_slices, true}, grid.team.blocks_for(grid.sums));
}

}  // namespace logaddexp::cuda
