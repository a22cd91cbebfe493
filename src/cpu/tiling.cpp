#include "cpu/tiling.h"

#include <algorithm>
#include <cstdlib>

namespace logaddexp::cpu {
namespace {

using core::kOut;
using core::kX;
using core::kY;
using core::Operand;

constexpr int64_t kLongRow = 256;            // from here on, a padded tail costs less than a copy
constexpr int64_t kLargestTile = 16 * 1024;  // threads share out the work by tiles
constexpr int64_t kTransposedColumns = 256;
constexpr int64_t kWholeVectors = 64;  // a multiple of every kernel's step

// If an input is closer packed along an outer axis than along the innermost, as a transposed one
// is, moves that axis second. A tile then uses the whole of each cache line that it loads.
bool bring_in_transposed_axis(Tiling& tiling) {
  core::Axis* const axes = tiling.axes.data();
  for (const Operand input : {kX, kY}) {
    size_t closest = 0;
    for (size_t i = 1; i < tiling.rank; ++i) {
      const int64_t stride = std::abs(axes[i].stride[input]);
      if (stride != 0 && stride < std::abs(axes[closest].stride[input])) closest = i;
    }
    if (closest != 0) {
      std::rotate(axes + 1, axes + closest, axes + closest + 1);
      return true;
    }
  }
  return false;
}

// Whether the operand is consecutive, or one repeated value, over the axes of a run.
bool fits_kernel(const Tiling& tiling, Operand operand) {
  int64_t stride = tiling.axes[0].stride[operand];
  if (stride != 0 && stride != 1) return false;
  for (size_t i = 1; i < tiling.run_rank; ++i) {
    stride *= tiling.axes[i - 1].extent;
    if (tiling.axes[i].stride[operand] != stride) return false;
  }
  return true;
}

// Returns how many operands need a buffer.
int mark_buffered(Tiling& tiling) {
  for (const Operand operand : {kX, kY, kOut}) {
    tiling.buffered[operand] = !fits_kernel(tiling, operand);
  }
  return static_cast<int>(std::count(tiling.buffered.begin(), tiling.buffered.end(), true));
}

int64_t at_most(int64_t extent, int64_t room) {
  if (extent <= room) return extent;
  return room < kWholeVectors ? room : room - room % kWholeVectors;
}

void tile_long_rows(Tiling& tiling, bool transposed, int64_t buffer_size) {
  tiling.run_rank = 1;
  tiling.tile_rank = std::min<size_t>(tiling.rank, 2);
  const int buffers = mark_buffered(tiling);
  const int64_t room = buffers == 0 ? kLargestTile : std::min(kLargestTile, buffer_size / buffers);
  const int64_t columns =
      transposed ? std::max(kTransposedColumns, room / tiling.axes[1].extent) : room;
  tiling.tile_extents[0] = at_most(tiling.axes[0].extent, columns);
  if (tiling.tile_rank == 2) {
    tiling.tile_extents[1] = at_most(tiling.axes[1].extent, room / tiling.tile_extents[0]);
  }
}

void tile_short_rows(Tiling& tiling, int64_t buffer_size) {
  int64_t room = buffer_size / 3;
  for (tiling.tile_rank = 0; tiling.tile_rank < tiling.rank && room > 1; ++tiling.tile_rank) {
    const int64_t extent = tiling.axes[tiling.tile_rank].extent;
    tiling.tile_extents[tiling.tile_rank] = at_most(extent, room);
    room /= extent;
  }
  tiling.run_rank = tiling.tile_rank;
  mark_buffered(tiling);
}

}  // namespace

Tiling make_tiling(const core::Loops& loops, int64_t element_bytes) {
  Tiling tiling;
  tiling.rank = loops.rank;
  std::copy_n(loops.axes.begin(), loops.rank, tiling.axes.begin());
  std::fill_n(tiling.tile_extents.begin(), loops.rank, 1);
  const bool transposed = bring_in_transposed_axis(tiling);
  if (tiling.axes[0].extent >= kLongRow) {
    tile_long_rows(tiling, transposed, kBufferBytes / element_bytes);
  } else {
    tile_short_rows(tiling, kBufferBytes / element_bytes);
  }
  tiling.tile_size = tiling.tile_count = 1;
  for (size_t axis = 0; axis < tiling.rank; ++axis) {
    tiling.tile_size *= tiling.tile_extents[axis];
    tiling.tile_count *= tiling.tiles_along(axis);
  }
  return tiling;
}

}  // namespace logaddexp::cpu
