// Cuts a plan into tiles in which every operand is, or is copied to be, what a kernel takes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/plan.h"

namespace logaddexp::cpu {

// The most memory that a thread takes for copies, shared by the operands that need one.
inline constexpr int64_t kBufferBytes = 48 * 1024;

// Threads share out the work by tiles.
inline constexpr int64_t kLargestTile = 16 * 1024;

// A tile spans the innermost `tile_rank` axes, and the innermost `run_rank` of those make one
// kernel run. Long rows are a run each, so that most operands are read in place. Short rows are
// joined into a single run, so that vectors stay full.
struct Tiling {
  size_t operands;
  core::PerOperand<int64_t> element_bytes;
  size_t rank;
  size_t tile_rank;
  size_t run_rank;  // tile_rank, or 1 in a tile of rank 2
  std::array<core::Axis, Dims::kMaxRank> axes;
  std::array<int64_t, Dims::kMaxRank> tile_extents;  // 1 beyond tile_rank
  core::PerOperand<bool> buffered;
  int64_t tile_size;
  int64_t tile_count;

  int64_t tiles_along(size_t axis) const {
    return (axes[axis].extent + tile_extents[axis] - 1) / tile_extents[axis];
  }
};

Tiling make_tiling(const core::Plan& plan, int64_t largest_tile = kLargestTile);

}  // namespace logaddexp::cpu
