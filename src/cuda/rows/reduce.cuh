// The driver for one stage of an operation that reduces each row, and then perhaps maps it. A short
// row takes one launch, and one that fits a tile is read once. A long row is cut into parts, and
// its phases are launches of their own.
//
// A Stage has:
//   Own, Totals                 the OwnTerms of a thread; what they add up to, starting as {}
//   value(x, other)             the row's shift is the largest of these
//   add_up(own, shift), join(a, b)
//   lowered(totals, from, to)   optional: the totals for a higher shift. Without it, the shift is
//                               found in a pass of its own
// and either finish(totals, shift, layout, row), or else summarise(totals, shift, layout, row,
// is_sure) and map(own, shift, summary, type), which leaves the results in own.values. finish() and
// map() return whether they are certain. A Stage for rows with lists has a `call` that tells which
// rows are read, and many threads share its finish().
#pragma once

#include <utility>

#include "cuda/rows/retry.cuh"
#include "cuda/rows/rounding.cuh"
#include "cuda/rows/tile.cuh"

namespace logaddexp::cuda::rows {

template <class Stage>
concept Lowers = requires {
  &Stage::lowered;
};

template <class Stage>
concept Maps = requires {
  typename Stage::Summary;
};

template <class Stage>
concept HasLists = requires {
  &Stage::call;
};

enum Phase : uint32_t { kFindShift = 1, kAddUp = 2, kJoinParts = 4, kFinish = 8 };

// What the phases hand to each other, for each part of each row. Joining leaves the whole row's
// totals in place of its first part's.
template <class Totals>
struct OfParts {
  double* shifts;
  Totals* totals;
  double* row_shifts;
};

template <class Stage>
struct ReduceKernel {
  using Own = typename Stage::Own;
  using Lane = typename Stage::Lane;
  using Totals = typename Stage::Totals;
  static constexpr uint32_t kThreads = kTeamThreads;

  LOGADDEXP_INLINE void operator()() const {
    const int64_t size = list.size();
    const int64_t groups = tiling.team.blocks_for(size);
    if (blockIdx.x >= groups) return;
    stage.prepare();
    // The parts that were read last are the likeliest to be in the cache still.
    const int64_t part = phases == kFinish ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
    for (int64_t group = blockIdx.x; group < groups; group += gridDim.x)
      run(list.row(tiling.team.number(group), size), part);
  }

  LOGADDEXP_INLINE void run(int64_t row, int64_t part) const {
    const Team team = tiling.team;
    const int64_t first_part = row * tiling.parts.count;
    const bool is_leader = row >= 0 && team.lane() == 0;
    const auto join = [&](const Totals& a, const Totals& b) { return stage.join(a, b); };
    Lane shift = -INFINITY;
    Totals totals{};

    if (!Lowers<Stage> && (phases & kFindShift) != 0) {
      for_each_tile(row, part, true,
                    [&](const Own& own) { shift = greater(own.largest(stage), shift); });
      shift = team.largest(shift);
      if (phases == kFindShift) {
        if (is_leader) of_parts.shifts[first_part + part] = shift;
        return;
      }
    } else if ((phases & kJoinParts) != 0 || (!Lowers<Stage> && phases == kAddUp)) {
      for_each_part(
          row, [&](int64_t at) { shift = greater(static_cast<Lane>(of_parts.shifts[at]), shift); });
      shift = team.largest(shift);
    }

    if ((phases & kAddUp) != 0) {
      const bool must_load = Lowers<Stage> || !tiling.has_one_tile();
      bool has_totals = false;
      for_each_tile(row_to_read(row), part, must_load, [&](Own own) {
        if constexpr (Lowers<Stage>) {
          const Lane largest = own.largest(stage);
          if (!has_totals || __syncthreads_or(largest > shift) != 0) {
            const Lane higher = team.largest(greater(largest, shift));
            if (has_totals && higher != shift) totals = stage.lowered(totals, shift, higher);
            shift = higher;
          }
          own.may_tie = __any_sync(~0U, largest == shift) != 0;
        }
        const Totals more = stage.add_up(own, shift);
        totals = has_totals ? join(totals, more) : more;
        has_totals = true;
      });
    } else if ((phases & kJoinParts) != 0) {
      for_each_part(row, [&](int64_t at) {
        Totals more = of_parts.totals[at];
        if constexpr (Lowers<Stage>) {
          if (of_parts.shifts[at] != shift) more = stage.lowered(more, of_parts.shifts[at], shift);
        }
        totals = join(totals, more);
      });
    }

    if (phases != kFinish) {
      totals = team.reduce(totals, join);
    } else if (row >= 0) {
      totals = of_parts.totals[first_part];
      shift = static_cast<Lane>(of_parts.row_shifts[row]);
    }
    if ((phases & kFinish) != 0) return finish(row, part, totals, shift);
    if (!is_leader) return;
    of_parts.totals[first_part + part] = totals;
    if (phases == kJoinParts) of_parts.row_shifts[row] = shift;
    if (phases == kAddUp && Lowers<Stage>) of_parts.shifts[first_part + part] = shift;
  }

  LOGADDEXP_INLINE void finish(int64_t row, int64_t part, const Totals& totals, Lane shift) const {
    if constexpr (Maps<Stage>) {
      bool is_sure = true;
      if (list.wants(row, part)) {
        const typename Stage::Summary summary =
            stage.summarise(totals, shift, layout, row, is_sure);
        for_each_tile(row, part, !tiling.has_one_tile(), [&](const Own& own) {
          is_sure &= stage.map(own, shift, summary, layout.dtype[kFirst]);
          if (own.share.size != 0) store(layout, kFirst, own.share, own.values);
        });
      }
      list.hand_on_if(!is_sure, tiling.team, row, part);
    } else if constexpr (HasLists<Stage>) {
      const Team team = tiling.team;
      const Sharers sharers{static_cast<uint32_t>(part) * team.size() + team.lane(),
                            gridDim.y * team.size()};
      list.hand_on_if(row >= 0 && !stage.finish(totals, shift, layout, row, sharers), team, row,
                      part);
    } else if (row >= 0 && tiling.team.lane() == 0 && !stage.finish(totals, shift, layout, row)) {
      list.hand_on(row);
    }
  }

  LOGADDEXP_INLINE int64_t row_to_read(int64_t row) const {
    if constexpr (HasLists<Stage>) return stage.call.reads(layout, row, tiling.team) ? row : -1;
    return row;
  }

  template <class Visit>
  LOGADDEXP_INLINE void for_each_tile(int64_t row, int64_t part, bool must_load,
                                      const Visit& visit) const {
    const int64_t end = tiling.start_of(part + 1);
    LOGADDEXP_NO_UNROLL
    for (int64_t column = tiling.start_of(part); column < end; column += tiling.span()) {
      const Own own(tiling.share(row, column));
      if (must_load) own.load_from(layout);
      visit(own);
    }
  }

  template <class Visit>
  LOGADDEXP_INLINE void for_each_part(int64_t row, const Visit& visit) const {
    LOGADDEXP_NO_UNROLL
    for (int64_t part = tiling.team.lane(); row >= 0 && part < tiling.parts.count;
         part += tiling.team.size())
      visit(row * tiling.parts.count + part);
  }

  Stage stage;
  Tiling tiling;
  uint32_t phases;
  Worklist list;
  OfParts<Totals> of_parts;
  Layout layout;
};

// One call's way through its stages.
struct Journey {
  static constexpr int64_t kFewPicks = 16;  // for one thread

  Journey(const core::Rows& given, const Cuts& cut, bool maps, Gpu& device, int64_t indices = 0)
      : rows(given),
        parts(cut),
        picks(indices),
        slices(picks > kFewPicks ? std::min<int64_t>(std::bit_ceil<uint64_t>(
                                                         ceil_div(picks, kFewPicks * kTeamThreads)),
                                                     Cuts::kMost)
                                 : 0),
        gpu(device),
        retries(rows.across.size, maps ? parts.count : std::max<int64_t>(slices, 1), gpu),
        shifts(has_phases() ? gpu.allocate<double>(rows.across.size * (parts.count + 1))
                            : nullptr) {}

  Journey(const core::Rows& given, bool is_along, bool maps, Gpu& device, int64_t indices = 0)
      : Journey(given, Cuts(given, is_along), maps, device, indices) {}

  bool has_phases() const { return parts.count > 1 || slices != 0; }

  template <class Stage>
  Tiling tiling_of(bool is_blocked = false) const {
    return {rows, parts, Stage::Own::kMost, is_blocked};
  }

  const core::Rows& rows;
  Cuts parts;
  int64_t picks;   // the indices of each row, if their results are wanted
  int64_t slices;  // the teams that share many of those in a launch of their own, or 0
  Gpu& gpu;
  Retries retries;
  double* shifts;  // of each part, which the first stage finds; and then of each row
};

// The most joins and moves of the shift that a term goes through.
inline int64_t merges_in(const Tiling& tiling) {
  constexpr int64_t kInTeams = 2 * std::countr_zero(kTeamThreads);
  return 2 * tiling.tiles_in_part() + Cuts::kMost / kTeamThreads + 1 + kInTeams;
}

// A Stage is constructed from the rows and its Tiling.
template <class Stage>
class StageLaunches {
 public:
  template <class... Extra>
  StageLaunches(Journey& journey, const Worklist& list, const Extra&... extra)
      : journey_(journey),
        kernel_{Stage(journey.rows, journey.tiling_of<Stage>(), extra...),
                journey.tiling_of<Stage>(),
                0,
                list,
                {},
                Layout(journey.rows)} {
    const int64_t all_parts = list.all * journey.parts.count;
    if (journey.has_phases())
      kernel_.of_parts = {journey.shifts, journey.gpu.allocate<typename Stage::Totals>(all_parts),
                          journey.shifts + all_parts};
  }

  OfParts<typename Stage::Totals> add_up_parts() {
    if (!Lowers<Stage> && kernel_.list.is_first()) launch(kFindShift);
    launch(kAddUp);
    return kernel_.of_parts;
  }

  void run() {
    if (!journey_.has_phases()) return launch(kFindShift | kAddUp | kFinish);
    add_up_parts();
    const bool finishes_apart = Maps<Stage> || journey_.slices != 0;
    launch(finishes_apart ? kJoinParts : kJoinParts | kFinish,
           Team::of(journey_.parts.count, 1, true), 1);
    if (Maps<Stage>) launch(kFinish);
    if (journey_.slices != 0)
      launch(kFinish, Team::of(ceil_div(journey_.picks, 4), 1, true), journey_.slices);
  }

 private:
  void launch(uint32_t phases) { launch(phases, kernel_.tiling.team, journey_.parts.count); }

  void launch(uint32_t phases, Team team, int64_t parts) {
    ReduceKernel<Stage> kernel = kernel_;
    kernel.phases = phases;
    kernel.tiling.team = team;
    journey_.gpu.launch(kernel, kernel.list.blocks(team, parts), parts);
  }

  Journey& journey_;
  ReduceKernel<Stage> kernel_;
};

template <class Stage, class... Extra>
void run_stage(Journey& journey, const Extra&... extra) {
  StageLaunches<Stage>(journey, journey.retries.next_stage(), extra...).run();
}

inline bool has_16_bit_result(const core::Rows& rows) { return rows.bytes[rows.result] == 2; }

}  // namespace logaddexp::cuda::rows
