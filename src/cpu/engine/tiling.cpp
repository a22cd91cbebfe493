#include "cpu/engine/tiling.h"

#include <algorithm>
#include <cstdlib>

#include "core/dtype.h"

namespace logaddexp::cpu {
namespace {

constexpr int64_t kLongRow = 256;  // from here on, a padded tail costs less than a copy
constexpr int64_t kTransposedColumns = 256;
constexpr int64_t kWholeVectors = 64;  // a multiple of every kernel's step

// If an operand is closer packed along an outer axis than along the innermost, as a transposed one
// is, moves that axis second. A tile then uses the whole of each cache line that it loads.
bool bring_in_transposed_axis(Tiling& tiling) {
  auto* const axes = tiling.axes.data();
  for (size_t operand = 0; operand < tiling.operands; ++operand) {
    size_t closest = 0;
    for (size_t i = 1; i < tiling.rank; ++i) {
      const int64_t stride = std::abs(axes[i].stride[operand]);
      if (stride != 0 && stride < std::abs(axes[closest].stride[operand])) closest = i;
    }
    if (closest != 0) {
      std::rotate(axes + 1, axes + closest, axes + closest + 1);
      return true;
    }
  }
  return false;
}

// Whether the operand is consecutive, or one repeated value, over the axes of a run.
bool fits_kernel(const Tiling& tiling, size_t operand) {
  const int64_t stride = tiling.axes[0].stride[operand];
  return (stride == 0 || stride == 1) &&
         core::has_one_stride(tiling.axes.data(), tiling.run_rank, operand);
}

// Returns how many bytes of buffer an element of a tile needs.
int64_t mark_buffered(Tiling& tiling, const core::Plan& plan) {
  int64_t bytes = 0;
  for (size_t operand = 0; operand < tiling.operands; ++operand) {
    tiling.buffered[operand] = operand != plan.reduced && !fits_kernel(tiling, operand);
    if (tiling.buffered[operand]) bytes += tiling.element_bytes[operand];
  }
  return bytes;
}

int64_t at_most(int64_t extent, int64_t room) {
  if (extent <= room) return extent;
  return room < kWholeVectors ? room : room - room % kWholeVectors;
}

void tile_long_rows(Tiling& tiling, const core::Plan& plan, bool transposed, int64_t largest_tile) {
  tiling.run_rank = 1;
  tiling.tile_rank = std::min<size_t>(tiling.rank, 2);
  const int64_t bytes = mark_buffered(tiling, plan);
  const int64_t room = bytes == 0 ? largest_tile : std::min(largest_tile, kBufferBytes / bytes);
  const int64_t columns =
      transposed ? std::max(kTransposedColumns, room / tiling.axes[1].extent) : room;
  tiling.tile_extents[0] = at_most(tiling.axes[0].extent, columns);
  if (tiling.tile_rank == 2) {
    tiling.tile_extents[1] = at_most(tiling.axes[1].extent, room / tiling.tile_extents[0]);
  }
}

void tile_short_rows(Tiling& tiling, const core::Plan& plan, int64_t largest_tile) {
  // Which operands need a buffer depends on the tile, so there is room for all, at the widest.
  const int64_t widest =
      *std::max_element(tiling.element_bytes.begin(), tiling.element_bytes.end());
  int64_t room =
      std::min(largest_tile, kBufferBytes / (widest * static_cast<int64_t>(tiling.operands)));
  for (tiling.tile_rank = 0; tiling.tile_rank < tiling.rank && room > 1; ++tiling.tile_rank) {
    const int64_t extent = tiling.axes[tiling.tile_rank].extent;
    tiling.tile_extents[tiling.tile_rank] = at_most(extent, room);
    room /= extent;
  }
  tiling.run_rank = tiling.tile_rank;
  mark_buffered(tiling, plan);
}

}  // namespace

Tiling make_tiling(const core::Plan& plan, int64_t largest_tile) {
  const core::Loops& loops = plan.loops;
  Tiling tiling;
  tiling.operands = loops.operands;
  tiling.element_bytes = {};
  for (size_t i = 0; i < loops.operands; ++i)
    tiling.element_bytes[i] = core::size_of(plan.dtype[i]);
  tiling.rank = loops.rank;
  std::copy_n(loops.axes.begin(), loops.rank, tiling.axes.begin());
  std::fill_n(tiling.tile_extents.begin(), loops.rank, 1);
  const bool transposed = bring_in_transposed_axis(tiling);
  if (tiling.axes[0].extent >= kLongRow) {
    tile_long_rows(tiling, plan, transposed, largest_tile);
  } else {
    tile_short_rows(tiling, plan, largest_tile);
  }
  tiling.tile_size = tiling.tile_count = 1;
  for (size_t axis = 0; axis < tiling.rank; ++axis) {
    tiling.tile_size *= tiling.tile_extents[axis];
    tiling.tile_count *= tiling.tiles_along(axis);
  }
  return tiling;
}

}  // namespace logaddexp::cpu
