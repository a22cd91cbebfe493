#include "cpu/tiling.h"

#include <algorithm>
#include <cstdlib>

#include "core/backward_plan.h"

namespace logaddexp::cpu {
namespace {

constexpr int64_t kLongRow = 256;  // from here on, a padded tail costs less than a copy
constexpr int64_t kTransposedColumns = 256;
constexpr int64_t kWholeVectors = 64;  // a multiple of every kernel's step

// If an operand is closer packed along an outer axis than along the innermost, as a transposed one
// is, moves that axis second. A tile then uses the whole of each cache line that it loads.
template <size_t kOperands>
bool bring_in_transposed_axis(Tiling<kOperands>& tiling) {
  auto* const axes = tiling.axes.data();
  for (size_t operand = 0; operand < kOperands; ++operand) {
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
template <size_t kOperands>
bool fits_kernel(const Tiling<kOperands>& tiling, size_t operand) {
  const int64_t stride = tiling.axes[0].stride[operand];
  return (stride == 0 || stride == 1) &&
         core::has_one_stride(tiling.axes.data(), tiling.run_rank, operand);
}

// Returns how many operands need a buffer.
template <size_t kOperands>
int mark_buffered(Tiling<kOperands>& tiling) {
  for (size_t operand = 0; operand < kOperands; ++operand) {
    tiling.buffered[operand] = !fits_kernel(tiling, operand);
  }
  return static_cast<int>(std::count(tiling.buffered.begin(), tiling.buffered.end(), true));
}

int64_t at_most(int64_t extent, int64_t room) {
  if (extent <= room) return extent;
  return room < kWholeVectors ? room : room - room % kWholeVectors;
}

template <size_t kOperands>
void tile_long_rows(Tiling<kOperands>& tiling, bool transposed, int64_t buffer_size,
                    int64_t largest_tile) {
  tiling.run_rank = 1;
  tiling.tile_rank = std::min<size_t>(tiling.rank, 2);
  const int buffers = mark_buffered(tiling);
  const int64_t room = buffers == 0 ? largest_tile : std::min(largest_tile, buffer_size / buffers);
  const int64_t columns =
      transposed ? std::max(kTransposedColumns, room / tiling.axes[1].extent) : room;
  tiling.tile_extents[0] = at_most(tiling.axes[0].extent, columns);
  if (tiling.tile_rank == 2) {
    tiling.tile_extents[1] = at_most(tiling.axes[1].extent, room / tiling.tile_extents[0]);
  }
}

template <size_t kOperands>
void tile_short_rows(Tiling<kOperands>& tiling, int64_t buffer_size, int64_t largest_tile) {
  int64_t room = std::min(largest_tile, buffer_size / int64_t{kOperands});
  for (tiling.tile_rank = 0; tiling.tile_rank < tiling.rank && room > 1; ++tiling.tile_rank) {
    const int64_t extent = tiling.axes[tiling.tile_rank].extent;
    tiling.tile_extents[tiling.tile_rank] = at_most(extent, room);
    room /= extent;
  }
  tiling.run_rank = tiling.tile_rank;
  mark_buffered(tiling);
}

}  // namespace

template <size_t kOperands>
Tiling<kOperands> make_tiling(const core::BasicLoops<kOperands>& loops, int64_t element_bytes,
                              int64_t largest_tile) {
  Tiling<kOperands> tiling;
  tiling.rank = loops.rank;
  std::copy_n(loops.axes.begin(), loops.rank, tiling.axes.begin());
  std::fill_n(tiling.tile_extents.begin(), loops.rank, 1);
  const bool transposed = bring_in_transposed_axis(tiling);
  if (tiling.axes[0].extent >= kLongRow) {
    tile_long_rows(tiling, transposed, kBufferBytes / element_bytes, largest_tile);
  } else {
    tile_short_rows(tiling, kBufferBytes / element_bytes, largest_tile);
  }
  tiling.tile_size = tiling.tile_count = 1;
  for (size_t axis = 0; axis < tiling.rank; ++axis) {
    tiling.tile_size *= tiling.tile_extents[axis];
    tiling.tile_count *= tiling.tiles_along(axis);
  }
  return tiling;
}

template Tiling<3> make_tiling(const core::Loops&, int64_t, int64_t);
template Tiling<core::kBackwardOperands> make_tiling(
    const core::BasicLoops<core::kBackwardOperands>&, int64_t, int64_t);

}  // namespace logaddexp::cpu
