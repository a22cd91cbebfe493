// What a scan and its derivatives share.
#pragma once

#include "cuda/rows/tile.cuh"

namespace logaddexp::cuda::rows {

// A row in one part is read only once, so rows are cut only as far as it takes to fill a GPU. Each
// block joins the parts before its own, so a thread should have few of those.
inline Cuts parts_of_scan(const core::Rows& rows) {
  constexpr int64_t kEnoughBlocks = 2048;
  constexpr int64_t kMostPartsEach = 32;
  const bool is_along = runs_along(rows);
  const Team team = Team::of(kTeamThreads, rows.across.size, is_along);
  const int64_t most = std::min(Cuts::kMost, kMostPartsEach * team.size());
  return {rows, is_along, 1,
          std::clamp<int64_t>(kEnoughBlocks / team.blocks_for(rows.across.size), 1, most)};
}

// Joins state_at(i) for a row's parts from `first` up to `end`, in no particular order.
template <class State, class Join, class StateAt>
LOGADDEXP_INLINE State join_parts(Team team, int64_t row, int64_t parts, int64_t first, int64_t end,
                                  State empty, const Join& join, const StateAt& state_at) {
  LOGADDEXP_NO_UNROLL
  for (int64_t part = first + team.lane(); row >= 0 && part < end; part += team.size())
    empty = join(empty, state_at(row * parts + part));
  return team.reduce(empty, join);
}

}  // namespace logaddexp::cuda::rows
