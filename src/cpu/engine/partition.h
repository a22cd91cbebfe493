// How a reduction's tiles are shared out. It depends on the plan alone, never on the threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/plan.h"
#include "cpu/engine/tiling.h"
#include "cpu/runtime/thread_count.h"

namespace logaddexp::cpu {

// The tiles that contribute to the same elements of the output are a segment. One thread reduces a
// whole segment, unless there are too few to share out: then each is cut into parts.
struct Partition {
  static constexpr int64_t kMostParts = 64;  // in all, which bounds the partial results' memory

  Partition(const core::Plan& plan, const Tiling& tiles) : tiling(tiles), output(*plan.reduced) {
    for (size_t axis = 0; axis < tiling.rank; ++axis) {
      (is_reduced(axis) ? length : segments) *= tiling.tiles_along(axis);
      if (!is_reduced(axis)) width *= tiling.tile_extents[axis];
    }
    const int64_t useful = std::min(kMostParts, plan.loops.size / kLeastShare);
    parts = std::clamp<int64_t>(useful / segments, 1, length);
  }

  bool is_reduced(size_t axis) const { return tiling.axes[axis].stride[output] == 0; }

  // Of the segment's i-th tile.
  int64_t tile_number(int64_t segment, int64_t i) const {
    int64_t number = 0;
    int64_t place = 1;
    for (size_t axis = 0; axis < tiling.rank; ++axis) {
      const int64_t tiles = tiling.tiles_along(axis);
      int64_t& digits = is_reduced(axis) ? i : segment;
      number += digits % tiles * place;
      digits /= tiles;
      place *= tiles;
    }
    return number;
  }

  const Tiling& tiling;
  size_t output;
  int64_t segments = 1;
  int64_t length = 1;  // tiles in a segment
  int64_t width = 1;   // the most results of a segment
  int64_t parts;       // of each segment
};

}  // namespace logaddexp::cpu
