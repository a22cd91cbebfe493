#include "tile_plan.h"

#include <algorithm>
#include <string>

namespace logaddexp::ascend {
namespace {

constexpr int64_t kLongRow = 64;    // a shorter one does not fill a vector instruction
constexpr int64_t kSpreadRow = 16;  // from this length on, Copy expands a column faster than Gather
constexpr int64_t kLeastShare = 4096;   // smaller shares save less than starting a core costs
constexpr int64_t kTypicalTile = 6144;  // for choices made before the capacity is known
constexpr int64_t kLongBand = 200'000;  // above this row length, a core seldom gets two whole rows

class Planner {
 public:
  Planner(const core::Loops& loops, const KernelTraits& kernel)
      : kernel_(kernel), element_bytes_(kernel.element_bytes) {
    data_.size = loops.size;
    if (loops.size != 0) {
      if (!suits_dma(loops)) add_axis({1, {1, 1, 1}});
      for (size_t i = 0; i < loops.rank; ++i) add_axis(loops.axes[i]);
    }
    while (data_.rank < 2) add_axis({1, {0, 0, 0}});
    data_.by_rows = loops.rank == 1 || !is_dense() || prefers_rows() ? 1 : 0;
    data_.max_rows = gaps_fit_dma() && extent(0) <= kLongBand ? kMaxTileRows : 1;
    // The accurate mode's tile lasts long enough for a store, but float32 is summed in its buffer.
    data_.result_buffers = kernel.is_accurate && element_bytes_ == 2 ? 1 : kDoubleBuffered;
  }

  // The largest tiles whose buffers fit.
  TilingData fit(int64_t buffer_bytes) {
    const auto line = static_cast<uint32_t>(kLineBytes / element_bytes_);
    const uint32_t for_stages = kSlottedFloats + (element_bytes_ == 2 ? kQueueLength : 0);
    for (data_.capacity = kernel_.is_accurate ? kMostAccurateCapacity : kMaxCapacity;
         data_.capacity >= kMinCapacity; data_.capacity -= line) {
      data_.workspace_floats = std::max(data_.capacity, kernel_.is_accurate ? for_stages : 0);
      data_.clamped_input = kInputs;
      for (uint32_t input = 0; input < kInputs; ++input) {
        give_buffers(input, data_.by_rows != 0 ? use_in_rows(input) : use_in_flat_tiles(input));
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
    const int64_t row_bytes = extent(0) * element_bytes_;
    const int64_t padding = (kBlockBytes - row_bytes % kBlockBytes) % kBlockBytes;
    // Padding of over a twelfth costs more than the Copy instructions that avoid it.
    if (12 * padding > row_bytes && (can_spread(0) || can_spread(1))) return false;
    return has_column || padding == 0 || data_.rank > 2 || extent(0) > kTypicalTile / 8;
  }

  // DMA counts the bytes between two rows in 32 bits.
  bool gaps_fit_dma() const {
    return std::max({stride(0, 1), stride(1, 1), stride(kOutput, 1)}) * element_bytes_ <=
           UINT32_MAX;
  }

  // One value for each row, and those consecutive.
  bool can_spread(uint32_t input) const {
    for (uint32_t axis = 1; axis < data_.rank; ++axis) {
      if (stride(input, axis) == 0) return false;
    }
    return stride(input, 0) == 0 && extent(0) >= kSpreadRow && extent(0) < kTypicalTile / 2;
  }

  // How the tiles use an input.
  struct Use {
    int64_t loaded;  // elements, at most
    bool is_expanded;
    bool is_reused;  // by the next tile, as a rule
  };

  Use use_in_rows(uint32_t input) const {
    const bool is_column = stride(input, 0) == 0;
    // Tiles follow each other down a band, or along a row that is a band by itself.
    const bool goes_down = extent(1) > 1 && extent(0) <= kLongBand;
    const bool is_row = stride(input, 1) == 0 && goes_down;
    const int64_t row = std::min<int64_t>(extent(0), data_.capacity);
    return {is_column ? kMaxTileRows
            : is_row  ? row
                      : data_.capacity,
            is_column || is_row, goes_down ? is_row : is_column};
  }

  Use use_in_flat_tiles(uint32_t input) {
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
    const bool is_gathered = loaded < tile && !can_spread(input);
    data_.spreads[input] = can_spread(input) ? 1 : 0;
    data_.keeps_offsets[input] = is_gathered && ever_moves ? 1 : 0;
    // The vendor's CPU-debug mode wants a source of Gather to have 8 floats for each repeat of the
    // result, and a repeat more. Its check is meant for the offsets.
    const int64_t least = is_gathered && element_bytes_ == 4 ? tile / 8 + 64 : 0;
    return {std::max(loaded, least), loaded < tile, stride(input, top) == 0};
  }

  // The accurate mode needs its operands until the end of a tile, so never holds them in scratch.
  void give_buffers(uint32_t input, const Use& use) {
    const bool is_used_as_loaded = element_bytes_ == 4 && !use.is_expanded && !use.is_reused;
    const int64_t lines = (use.loaded * element_bytes_ + kLineBytes - 1) / kLineBytes;
    data_.load_bytes[input] = static_cast<uint32_t>(lines * kLineBytes);
    data_.load_buffers[input] = is_used_as_loaded ? kDoubleBuffered : 1;
    data_.has_values[input] = use.is_reused || (kernel_.is_accurate && !is_used_as_loaded) ? 1 : 0;
    if (use.is_reused && element_bytes_ == 2) data_.clamped_input = input;
  }

  // Of what Kernel's constructor allocates.
  int64_t bytes_needed() const {
    int64_t float_buffers = (kernel_.has_third_scratch ? 1 : 0) + (element_bytes_ == 2 ? 1 : 0);
    int64_t bytes = kSpacerBytes + data_.result_buffers * element_bytes_ * data_.capacity;
    for (uint32_t input = 0; input < kInputs; ++input) {
      float_buffers += data_.has_values[input] + data_.keeps_offsets[input];
      bytes += int64_t{data_.load_buffers[input]} * data_.load_bytes[input];
    }
    if (kernel_.is_accurate) {
      const int64_t offset_bytes =
          (2 * int64_t{data_.capacity} + kLineBytes - 1) / kLineBytes * kLineBytes;
      bytes +=
          offset_bytes + int64_t{4} * kQueueArrays * kQueueLength + kMaskBytes + kLogTableBytes;
    }
    return bytes + 4 * (float_buffers * data_.capacity + int64_t{2} * data_.workspace_floats);
  }

  KernelTraits kernel_;
  int64_t element_bytes_;
  TilingData data_{};
};

}  // namespace

TilingData plan_tiles(const core::Loops& loops, const KernelTraits& kernel, int64_t buffer_bytes) {
  return Planner(loops, kernel).fit(buffer_bytes);
}

uint32_t cores_for(int64_t size, uint32_t available) {
  if (available == 0) throw DeviceError("the device has no vector cores");
  return static_cast<uint32_t>(std::clamp<int64_t>(size / kLeastShare, 1, available));
}

}  // namespace logaddexp::ascend
