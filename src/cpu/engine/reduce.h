// The engine for plans with a reduced output. The order of each reduction depends on the plan
// alone. A Reducer has
//   Term, State, Result              a State starts as State{}
//   compute(tile, terms)             writes the tile's terms densely, and any other output's rows
//   add_all(state, terms, count)
//   add_each(states, terms, count)
//   merge(state, other)
//   result(state)
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/float_environment.h"
#include "core/plan.h"
#include "cpu/engine/partition.h"
#include "cpu/engine/tile.h"
#include "cpu/runtime/context.h"

namespace logaddexp::cpu {

inline constexpr int64_t kLargestReducedTile =
    2048;  // its terms and its states stay in the L1 cache

// One thread's way through segments. A segment's states are dense over a whole tile's kept axes.
template <class Reducer>
class SegmentWalker {
 public:
  using Term = typename Reducer::Term;
  using State = typename Reducer::State;
  using Result = typename Reducer::Result;

  SegmentWalker(const core::Plan& plan, const Partition& partition, Isa isa, const Reducer& reducer)
      : has_terms_(plan.has_terms),
        partition_(partition),
        tiling_(partition.tiling),
        reducer_(reducer),
        tile_(plan, tiling_, isa) {}

  void reduce(int64_t segment, int64_t part, State* states) {
    std::fill_n(states, partition_.width, State{});
    if (!has_terms_) return;
    Term* const terms = terms_.get();
    const int64_t end = partition_.length * (part + 1) / partition_.parts;
    for (int64_t i = partition_.length * part / partition_.parts; i < end; ++i) {
      tile_.locate(partition_.tile_number(segment, i));
      tile_.gather();
      reducer_.compute(tile_, terms);
      tile_.scatter();
      add(tiling_.tile_rank - 1, terms, states, partition_.width);
    }
  }

  void write(int64_t segment, const State* states) {
    tile_.locate(partition_.tile_number(segment, 0));
    write(tiling_.tile_rank - 1, states, partition_.width,
          static_cast<Result*>(tile_.first(partition_.output)));
  }

 private:
  // `width` of the states lie up to this axis.
  void add(size_t axis, const Term* terms, State* states, int64_t width) const {
    const int64_t columns = tile_.extent(0);
    const bool into_one = partition_.is_reduced(0);
    if (axis == 0) return add_row(into_one, terms, columns, states);
    if (!partition_.is_reduced(axis)) width /= tiling_.tile_extents[axis];
    const int64_t stride = partition_.is_reduced(axis) ? 0 : width;
    const int64_t extent = tile_.extent(axis);
    if (axis == 1) {  // rows may be short, so no call for each
      for (int64_t i = 0; i < extent; ++i) {
        add_row(into_one, terms + i * columns, columns, states + i * stride);
      }
      return;
    }
    for (int64_t i = 0; i < extent; ++i) {
      add(axis - 1, terms + i * tile_.buffer_stride(axis), states + i * stride, width);
    }
  }

  [[gnu::always_inline]] void add_row(bool into_one, const Term* terms, int64_t size,
                                      State* states) const {
    into_one ? reducer_.add_all(*states, terms, size) : reducer_.add_each(states, terms, size);
  }

  void write(size_t axis, const State* states, int64_t width, Result* to) const {
    const int64_t stride = tiling_.axes[axis].stride[partition_.output];
    if (stride != 0) width /= tiling_.tile_extents[axis];
    for (int64_t i = 0; i < (stride == 0 ? 1 : tile_.extent(axis)); ++i) {
      if (axis == 0) {
        to[i * stride] = Reducer::result(states[i]);
      } else {
        write(axis - 1, states + i * width, width, to + i * stride);
      }
    }
  }

  const core::DefaultFloatEnvironment environment_;
  const bool has_terms_;
  const Partition& partition_;
  const Tiling& tiling_;
  const Reducer& reducer_;
  Tile tile_;
  std::unique_ptr<Term[]> terms_ = std::make_unique_for_overwrite<Term[]>(tiling_.tile_size);
};

template <class Reducer>
void merge_parts(const core::Plan& plan, const Partition& partition, Isa isa,
                 const Reducer& reducer, typename Reducer::State* partial) {
  SegmentWalker walker(plan, partition, isa, reducer);
  const int64_t width = partition.width;
  for (int64_t segment = 0; segment < partition.segments; ++segment) {
    auto* const states = partial + segment * partition.parts * width;
    for (int64_t part = 1; part < partition.parts; ++part) {
      for (int64_t i = 0; i < width; ++i) Reducer::merge(states[i], states[part * width + i]);
    }
    walker.write(segment, states);
  }
}

template <class Reducer>
void reduce(const core::Plan& plan, const Context& context, const Reducer& reducer) {
  using State = typename Reducer::State;
  const Tiling tiling = make_tiling(plan, kLargestReducedTile);
  const Partition partition(plan, tiling);
  const int64_t parts = partition.parts;
  const int64_t count = partition.segments * parts;
  std::vector<State> partial(parts == 1 ? 0 : count * partition.width);
  const int threads = context.threads_for(plan.loops.size, kLeastShare);
  share_out(context.pool, threads, count, [&](int64_t first, int64_t end) {
    SegmentWalker walker(plan, partition, context.isa, reducer);
    std::vector<State> states(partition.width);  // in `partial`, threads would share cache lines
    for (int64_t i = first; i < end; ++i) {
      walker.reduce(i / parts, i % parts, states.data());
      if (parts == 1) {
        walker.write(i, states.data());
      } else {
        std::ranges::copy(states, &partial[i * partition.width]);
      }
    }
  });
  if (parts != 1) merge_parts(plan, partition, context.isa, reducer, partial.data());
}

}  // namespace logaddexp::cpu
