// The elementwise kernel for any layout: each thread takes a packet of consecutive element numbers.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "cuda/gpu.cuh"
#include "cuda/indexing.h"
#include "cuda/pairs/work.cuh"

namespace logaddexp::cuda {

// An outer axis along which some operand is consecutive, or else 0.
inline size_t cross_axis(const core::Loops& loops) {
  constexpr int64_t kLeastExtent = 16;  // with less, most of a tile would be empty
  for (size_t axis = 1; axis < loops.rank; ++axis) {
    if (std::min(loops.axes[0].extent, loops.axes[axis].extent) < kLeastExtent) continue;
    for (size_t i = 0; i < loops.operands; ++i) {
      if (std::abs(loops.axes[0].stride[i]) > 1 && std::abs(loops.axes[axis].stride[i]) == 1)
        return axis;
    }
  }
  return 0;
}

// Its loops fit 32 bits.
template <class Work>
class MapKernel {
 public:
  static constexpr uint32_t kThreads = 256;

  explicit MapKernel(const core::Plan& plan)
      : operands_(plan), size_(static_cast<int32_t>(plan.loops.size)) {
    const core::Loops& loops = plan.loops;
    const size_t cross = cross_axis(loops);
    for (size_t axis = 0; axis < loops.rank; ++axis)
      axes_.append(loops.axes[cross == 0 ? axis : axis == 1 ? cross : axis == cross ? 1 : axis]);
    if (cross != 0) {
      lines_ = static_cast<int32_t>(loops.size / loops.axes[0].extent);
      tiles_in_line_ = Divisor<int32_t>(ceil_div(loops.axes[0].extent, kTileColumns));
      return;
    }
    for (size_t i = 0; i < Work::kOperands; ++i) {
      has_one_stride_[i] = core::has_one_stride(loops.axes.data(), loops.rank, i);
      // A short first packet puts the later ones on 16-byte boundaries of an output.
      if (i >= Work::kInputs && operands_.at[i] != nullptr)
        lead_in_ =
            static_cast<int32_t>(reinterpret_cast<uintptr_t>(operands_.at[i]) / sizeof(T) % kSize);
    }
  }

  int64_t blocks() const {
    if (lines_ != 0) return ceil_div(lines_, kTileLines) * ceil_div(size_ / lines_, kTileColumns);
    return ceil_div(int64_t{size_} + lead_in_, int64_t{kThreads} * kSize);
  }

  LOGADDEXP_INLINE void operator()() const {
    Work::prepare();
    const auto [first, count] = lines_ == 0 ? in_order() : in_tile();
    if (count <= 0) return;
    const Offsets place = axes_.locate(first);
    Packets<Work> packets;
    const bool is_whole = load_inputs(packets, place, first, count);
    const uint32_t hard = Work::apply(packets);
    if (hard != 0 || !is_whole) return finish_slowly(packets, hard, first, count);
#pragma unroll
    for (size_t i = Work::kInputs; i < Work::kOperands; ++i) {
      if (operands_.at[i] != nullptr)
        move_packet(operands_.at[i] + place.offset[i], &packets.of[i]);
    }
  }

 private:
  using T = typename Work::Element;
  using Offsets = Place<int32_t, Work::kOperands>;
  static constexpr int kSize = Packet<T>::kSize;

  // A block's share where an operand is transposed. A warp takes 16 lines of 32 bytes, so that it
  // uses whole sectors of memory both ways.
  static constexpr int kTileLines = 32;
  static constexpr int kTileColumns = kThreads / kTileLines * kSize;

  struct Share {
    int32_t first;
    int count;
  };

  LOGADDEXP_INLINE Share in_order() const {
    const int32_t start =
        static_cast<int32_t>(blockIdx.x * kThreads + threadIdx.x) * kSize - lead_in_;
    return {max(start, 0), min(start + kSize, size_) - max(start, 0)};
  }

  LOGADDEXP_INLINE Share in_tile() const {
    const auto block = static_cast<int32_t>(blockIdx.x);
    const auto thread = static_cast<int32_t>(threadIdx.x);
    const int32_t band = tiles_in_line_.quotient(block);
    const int32_t line = band * kTileLines + thread / 2 % kTileLines;
    const int32_t column = (block - band * tiles_in_line_.value()) * kTileColumns +
                           (thread / (2 * kTileLines) * 2 + thread % 2) * kSize;
    const int32_t columns = axes_.extent[0].value();
    if (line >= lines_) return {0, 0};
    return {line * columns + column, min(kSize, columns - column)};
  }

  // Returns whether each output can be stored in one instruction.
  LOGADDEXP_INLINE bool load_inputs(Packets<Work>& packets, const Offsets& place, int32_t first,
                                    int count) const {
    // Across the end of a row, only some operands go on by one stride.
    const bool in_one_row = count <= place.left_in_row;
    bool are_whole[2] = {in_one_row, true};
#pragma unroll
    for (size_t i = 0; i < Work::kOperands; ++i) {
      if (i >= Work::kInputs && operands_.at[i] == nullptr) continue;
      are_whole[i >= Work::kInputs] &=
          (in_one_row || has_one_stride_[i]) &&
          is_whole_packet(operands_.at[i] + place.offset[i], axes_.stride[0][i], count);
    }
    // With no branch between them, the loads are all in flight before the first is unpacked.
    if (are_whole[0]) {
#pragma unroll
      for (size_t i = 0; i < Work::kInputs; ++i)
        move_packet(&packets.of[i], operands_.at[i] + place.offset[i]);
      return are_whole[1];
    }
#pragma unroll
    for (size_t i = 0; i < Work::kInputs; ++i) {
      const int run = in_one_row || has_one_stride_[i] ? count : 1;
      packets.of[i] = load(operands_.at[i] + place.offset[i], axes_.stride[0][i], run);
    }
    if (!in_one_row) packets = gathered(packets, first, count);
    return are_whole[1];
  }

  LOGADDEXP_RARE Packets<Work> gathered(Packets<Work> packets, int32_t first, int count) const {
    LOGADDEXP_NO_UNROLL
    for (int n = 1; n < count; ++n) {
      const Offsets place = axes_.locate(first + n);
#pragma unroll
      for (size_t i = 0; i < Work::kInputs; ++i) {
        if (!has_one_stride_[i]) packets.of[i].at[n] = operands_.at[i][place.offset[i]];
      }
    }
    return packets;
  }

  // It comes out of line and last, so the later stages cost the usual path no register.
  LOGADDEXP_RARE void finish_slowly(Packets<Work> packets, uint32_t hard, int32_t first,
                                    int count) const {
    Work::settle(packets, hard);
    Offsets place{};
    LOGADDEXP_NO_UNROLL
    for (int n = 0; n < count; ++n, --place.left_in_row) {
      if (place.left_in_row == 0) place = axes_.locate(first + n);
#pragma unroll
      for (size_t i = Work::kInputs; i < Work::kOperands; ++i) {
        if (operands_.at[i] != nullptr) operands_.at[i][place.offset[i]] = packets.of[i].at[n];
        place.offset[i] += axes_.stride[0][i];
      }
    }
  }

  Operands<Work> operands_;
  int32_t size_;
  int32_t lead_in_ = 0;
  int32_t lines_ = 0;  // unless blocks take tiles
  Divisor<int32_t> tiles_in_line_{1};
  bool has_one_stride_[Work::kOperands] = {};
  Axes<int32_t, Work::kOperands> axes_;
};

// Loops that do not fit 32 bits are halved along the axis that reaches furthest, until they do.
template <class Work>
void map(const core::Plan& plan, Gpu& gpu) {
  const core::Loops& loops = plan.loops;
  if (loops.size == 0) return;
  if (fits_32_bits(loops)) {
    const MapKernel<Work> kernel(plan);
    return gpu.launch(kernel, kernel.blocks());
  }
  const auto reach = [](const core::Axis& axis) {
    return (axis.extent - 1) * std::abs(std::ranges::max(axis.stride, {}, [](int64_t stride) {
             return std::abs(stride);
           }));
  };
  const auto half = std::make_unique<core::Plan>(plan);
  core::Axis& axis = *std::ranges::max_element(half->loops.axes.begin(),
                                               half->loops.axes.begin() + loops.rank, {}, reach);
  const int64_t whole = axis.extent;
  for (const int64_t extent : {whole / 2, whole - whole / 2}) {
    axis.extent = extent;
    half->loops.size = loops.size / whole * extent;
    map<Work>(*half, gpu);
    for (size_t i = 0; i < Work::kOperands; ++i) {
      if (plan.data[i] != nullptr)
        half->data[i] =
            static_cast<typename Work::Element*>(plan.data[i]) + extent * axis.stride[i];
    }
  }
}

}  // namespace logaddexp::cuda
