// Two ways to cut a core's range of the output into tiles.
#ifndef LOGADDEXP_ARCH32_TILES_H
#define LOGADDEXP_ARCH32_TILES_H

#include "basics.h"

namespace logaddexp {
namespace ascend {

// A rectangle of one operand in global memory.
struct Patch {
  int64_t offset;
  uint32_t rows;
  uint32_t columns;
};

// An input's patch is smaller than the output's where it is broadcast.
struct Tile {
  Patch patches[kOperands];
  uint32_t pitch;  // in the unified buffer, where each row starts on a block
};

// A place in the row-major order of the plan's axes.
struct Position {
  __aicore__ inline void seek(const TilingData& tiling, int64_t flat) {
    for (uint32_t operand = 0; operand < kOperands; ++operand) offsets[operand] = 0;
    for (uint32_t axis = 0; axis < tiling.rank; ++axis) {
      const int64_t outer = flat / tiling.extents[axis];
      index[axis] = flat - outer * tiling.extents[axis];
      flat = outer;
      for (uint32_t operand = 0; operand < kOperands; ++operand) {
        offsets[operand] += index[axis] * stride_of(tiling, operand, axis);
      }
    }
  }

  int64_t index[kMaxAxes];
  int64_t offsets[kOperands];
};

// For long rows, and for strided outputs. The range is a series of bands: whole rows, or the part
// of one row at either end. A band is cut into strips of columns, and each strip is walked from top
// to bottom, so that a broadcast row is expanded once for all its tiles.
template <class T>
class RowTiles {
 public:
  __aicore__ inline RowTiles(const TilingData& tiling, int64_t begin, int64_t end)
      : tiling_(tiling), next_(begin), end_(end) {}

  __aicore__ inline bool next(Tile& tile) {
    if (row_ == band_rows_) {
      if (column_ + strip_columns_ == band_columns_ && !start_band()) return false;
      start_strip();
    }
    const uint32_t rows = static_cast<uint32_t>(least<int64_t>(tile_rows_, band_rows_ - row_));
    for (uint32_t operand = 0; operand < kOperands; ++operand) {
      const int64_t column_stride = stride_of(tiling_, operand, 0);
      const int64_t row_stride = stride_of(tiling_, operand, 1);
      Patch& patch = tile.patches[operand];
      patch.offset = corner_.offsets[operand] + row_ * row_stride + column_ * column_stride;
      patch.rows = row_stride == 0 ? 1 : rows;
      patch.columns = column_stride == 0 ? 1 : strip_columns_;
    }
    tile.pitch = padded<T>(strip_columns_);
    row_ += rows;
    return true;
  }

 private:
  __aicore__ inline bool start_band() {
    if (next_ == end_) return false;
    corner_.seek(tiling_, next_);
    const int64_t row_length = tiling_.extents[0];
    band_columns_ = least(row_length - corner_.index[0], end_ - next_);
    band_rows_ = band_columns_ < row_length
                     ? 1
                     : least(tiling_.extents[1] - corner_.index[1], (end_ - next_) / row_length);
    next_ += band_rows_ * band_columns_;
    column_ = strip_columns_ = 0;
    return true;
  }

  // Each instruction has a fixed cost, so tiles should be full. If whole rows would leave one more
  // than a tenth empty, it takes one more row, and the columns that no longer fit go to the next
  // strip.
  __aicore__ inline void start_strip() {
    column_ += strip_columns_;
    row_ = 0;
    const uint32_t capacity = tiling_.capacity;
    const uint32_t most_rows = static_cast<uint32_t>(least<int64_t>(tiling_.max_rows, band_rows_));
    strip_columns_ = static_cast<uint32_t>(least<int64_t>(capacity, band_columns_ - column_));
    const uint32_t pitch = padded<T>(strip_columns_);
    tile_rows_ = least(most_rows, capacity / pitch);
    if (tile_rows_ < most_rows && 10 * tile_rows_ * pitch < 9 * capacity) {
      ++tile_rows_;
      strip_columns_ = capacity / tile_rows_ / kRepeatFloats * kRepeatFloats;
    }
  }

  const TilingData& tiling_;
  int64_t next_;
  int64_t end_;
  Position corner_ = {};
  int64_t band_rows_ = 0;
  int64_t band_columns_ = 0;
  int64_t row_ = 0;
  int64_t column_ = 0;
  uint32_t strip_columns_ = 0;
  uint32_t tile_rows_ = 0;
};

// For short rows. A tile is all of some inner axes and a range of the next one. That is consecutive
// in every dense tensor, broadcast or not, and the offsets within it are always the same.
template <class T>
class FlatTiles {
 public:
  __aicore__ inline FlatTiles(const TilingData& tiling, int64_t begin, int64_t end)
      : tiling_(tiling), next_(begin), end_(end) {}

  __aicore__ inline bool next(Tile& tile) {
    if (next_ == end_) return false;
    Position first;
    first.seek(tiling_, next_);
    const int64_t room = least<int64_t>(tiling_.capacity, end_ - next_);
    int64_t sizes[kOperands] = {1, 1, 1};
    for (uint32_t axis = 0; axis < tiling_.rank; ++axis) {
      const int64_t extent = tiling_.extents[axis];
      const int64_t taken = least(extent - first.index[axis], room / sizes[kOutput]);
      for (uint32_t operand = 0; operand < kOperands; ++operand) {
        if (stride_of(tiling_, operand, axis) != 0) sizes[operand] *= taken;
      }
      if (taken < extent) break;
    }
    for (uint32_t operand = 0; operand < kOperands; ++operand) {
      tile.patches[operand].offset = first.offsets[operand];
      tile.patches[operand].rows = 1;
      tile.patches[operand].columns = static_cast<uint32_t>(sizes[operand]);
    }
    tile.pitch = padded<T>(tile.patches[kOutput].columns);
    next_ += sizes[kOutput];
    return true;
  }

 private:
  const TilingData& tiling_;
  int64_t next_;
  int64_t end_;
};

// Whichever way the plan chose.
template <class T>
class Tiles {
 public:
  __aicore__ inline Tiles(const TilingData& tiling, int64_t begin, int64_t end)
      : by_rows_(tiling.by_rows != 0), rows_(tiling, begin, end), flat_(tiling, begin, end) {}

  __aicore__ inline bool next(Tile& tile) { return by_rows_ ? rows_.next(tile) : flat_.next(tile); }

 private:
  bool by_rows_;
  RowTiles<T> rows_;
  FlatTiles<T> flat_;
};

// How DMA moves a patch whose rows are `row_stride` elements apart in global memory.
template <class T>
__aicore__ inline AscendC::DataCopyExtParams transfer(const Patch& patch, int64_t row_stride,
                                                      bool is_load) {
  const int64_t gap = patch.rows == 1 ? 0 : (row_stride - patch.columns) * int64_t{sizeof(T)};
  AscendC::DataCopyExtParams params;
  params.blockCount = patch.rows;
  params.blockLen = patch.columns * sizeof(T);
  params.srcStride = is_load ? gap : 0;
  params.dstStride = is_load ? 0 : gap;
  params.rsv = 0;
  return params;
}

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_TILES_H
