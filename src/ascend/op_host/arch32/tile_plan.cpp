#include "tile_plan.h"

#include <algorithm>
#include <string>

namespace logaddexp::ascend {
namespace {

constexpr int64_t kLongRow = 64;        // a shorter one does not fill a vector instruction
constexpr int64_t kLeastShare = 4096;   // smaller shares save less than starting a core costs
constexpr int64_t kTypicalTile = 6144;  // for choices made before the capacity is known
constexpr int64_t kLongBand = 200'000;  // above this row length, a core seldom gets two whole rows

class Planner {
 public:
  Planner(const core::Loops& loops, int64_t element_bytes) : element_bytes_(element_bytes) {
    data_.size = loops.size;
    if (loops.size != 0) {
      if (!suits_dma(loops)) add_axis({1, {1, 1, 1}});
      for (size_t i = 0; i < loops.rank; ++i) add_axis(loops.axes[i]);
    }
    while (data_.rank < 2) add_axis({1, {0, 0, 0}});
    data_.by_rows = loops.rank == 1 || !is_dense() || prefers_rows() ? 1 : 0;
    data_.max_rows = gaps_fit_dma() ? kMaxTileRows : 1;
  }

  // The largest tiles whose buffers fit.
  TilingData fit(int64_t buffer_bytes) {
    const auto line = static_cast<uint32_t>(kLineBytes / element_bytes_);
    for (data_.capacity = kMaxCapacity; data_.capacity >= kMinCapacity; data_.capacity -= line) {
      for (uint32_t input = 0; input < kInputs; ++input) {
        data_.by_rows != 0 ? size_for_rows(input) : size_for_flat_tiles(input);
        // An input that keeps its values seldom loads, so it has no load to overlap.
        data_.load_buffers[input] = data_.keeps_values[input] != 0 ? 1 : kDoubleBuffered;
      }
      if (bytes_needed() <= buffer_bytes) return data_;
    }
    throw DeviceError("a unified buffer of " + std::to_string(buffer_bytes) +
                      " bytes is too small");
  }

 private:
  static constexpr uint32_t kMaxCapacity = 12288;  // within the 255 repeats of one instruction

  int64_t extent(uint32_t axis) const { return data_.extents[axis]; }
  int64_t stride(uint32_t operand, uint32_t axis) const {
    return data_.strides[operand * kMaxAxes + axis];
  }

  void add_axis(const core::Axis& axis) {
    if (data_.rank == kMaxAxes) throw ArgumentError("too many axes");
    data_.extents[data_.rank] = axis.extent;
    for (uint32_t operand = 0; operand < kOperands; ++operand) {
      data_.strides[operand * kMaxAxes + data_.rank] = axis.stride[operand];
    }
    ++data_.rank;
  }

  // DMA moves rows of consecutive elements. Where a strided output leaves none, each element
  // becomes a row of its own: slow, but right.
  static bool suits_dma(const core::Loops& loops) {
    for (uint32_t operand = 0; operand < kOperands; ++operand) {
      const int64_t along_row = loops.axes[0].stride[operand];
      const int64_t down_rows = loops.rank > 1 ? loops.axes[1].stride[operand] : 0;
      if (along_row > 1 || (along_row == 0 && down_rows > 1)) return false;
      if (along_row == 1 && down_rows != 0 && down_rows < loops.axes[0].extent) return false;
    }
    return true;
  }

  bool is_dense() const {
    for (uint32_t operand = 0; operand < kOperands; ++operand) {
      int64_t inside = 1;
      for (uint32_t axis = 0; axis < data_.rank; ++axis) {
        if (stride(operand, axis) == 0) continue;
        if (stride(operand, axis) != inside) return false;
        inside *= extent(axis);
      }
    }
    return true;
  }

  // Rows need no Gather, but are padded to whole blocks and fill a tile only if there are enough.
  // A broadcast row is gathered just once, so odd ones go to flat tiles while several fit in one.
  bool prefers_rows() const {
    if (extent(0) < kLongRow || extent(0) * extent(1) < kTypicalTile / 2) return false;
    const bool has_column = stride(0, 0) == 0 || stride(1, 0) == 0;
    const bool is_padded = extent(0) * element_bytes_ % kBlockBytes != 0;
    return has_column || !is_padded || data_.rank > 2 || extent(0) > kTypicalTile / 8;
  }

  // DMA counts the bytes between two rows in 32 bits.
  bool gaps_fit_dma() const {
    return std::max({stride(0, 1), stride(1, 1), stride(kOutput, 1)}) * element_bytes_ <=
           UINT32_MAX;
  }

  void set_load_size(uint32_t input, int64_t elements) {
    const int64_t lines = (elements * element_bytes_ + kLineBytes - 1) / kLineBytes;
    data_.load_bytes[input] = static_cast<uint32_t>(lines * kLineBytes);
  }

  void size_for_rows(uint32_t input) {
    const bool is_column = stride(input, 0) == 0;
    const bool is_row = stride(input, 1) == 0 && extent(1) > 1;
    const int64_t row = std::min<int64_t>(extent(0), data_.capacity);
    set_load_size(input, is_column ? kMaxTileRows : is_row ? row : data_.capacity);
    // Tiles follow each other down a band, or along a row that is a band by itself.
    const bool goes_down = extent(1) > 1 && extent(0) <= kLongBand;
    data_.keeps_values[input] = (goes_down ? is_row : is_column) ? 1 : 0;
  }

  void size_for_flat_tiles(uint32_t input) {
    int64_t tile = 1;
    int64_t loaded = 1;
    uint32_t top = 0;  // the axis of which a tile takes a range
    for (;; ++top) {
      const int64_t taken = std::min(extent(top), data_.capacity / tile);
      tile *= taken;
      if (stride(input, top) != 0) loaded *= taken;
      if (taken < extent(top) || top + 1 == data_.rank) break;
    }
    bool ever_moves = false;
    for (uint32_t axis = top; axis < data_.rank; ++axis) ever_moves |= stride(input, axis) != 0;
    set_load_size(input, loaded);
    data_.keeps_values[input] = stride(input, top) == 0 ? 1 : 0;
    data_.keeps_offsets[input] = loaded < tile && ever_moves ? 1 : 0;
  }

  // Of what Kernel's constructor allocates.
  int64_t bytes_needed() const {
    int64_t float_buffers = element_bytes_ == 4 ? kScratchBuffers<4> : kScratchBuffers<2>;
    int64_t bytes = kSpacerBytes + kDoubleBuffered * element_bytes_ * data_.capacity;
    for (uint32_t input = 0; input < kInputs; ++input) {
      float_buffers += data_.keeps_values[input] + data_.keeps_offsets[input];
      bytes += int64_t{data_.load_buffers[input]} * data_.load_bytes[input];
    }
    return bytes + float_buffers * 4 * data_.capacity;
  }

  int64_t element_bytes_;
  TilingData data_{};
};

}  // namespace

TilingData plan_tiles(const core::Loops& loops, int64_t element_bytes, int64_t buffer_bytes) {
  return Planner(loops, element_bytes).fit(buffer_bytes);
}

uint32_t cores_for(int64_t size, uint32_t available) {
  if (available == 0) throw DeviceError("the device has no vector cores");
  return static_cast<uint32_t>(std::clamp<int64_t>(size / kLeastShare, 1, available));
}

}  // namespace logaddexp::ascend
