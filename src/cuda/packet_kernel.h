// The elementwise kernel for any layout: each thread takes a packet of consecutive element numbers.
#pragma once

#include "cuda/indexing.h"
#include "cuda/work.h"

namespace logaddexp::cuda {

template <class Work, class Index>
class PacketKernel {
 public:
  using T = typename Work::Element;
  using Shared = Nothing;
  static constexpr int kPhases = 1;

  PacketKernel(const Operands<Work>& operands, const core::Loops& loops)
      : operands_(operands), size_(static_cast<Index>(loops.size)) {
    for (size_t axis = 0; axis < loops.rank; ++axis) axes_.append(loops.axes[axis]);
    for (size_t i = 0; i < Work::kOperands; ++i) {
      has_one_stride_[i] = core::has_one_stride(loops.axes.data(), loops.rank, i);
      // A short first packet puts the later ones on 16-byte boundaries of an output.
      if (i >= Work::kInputs && operands.at[i] != nullptr) {
        lead_in_ =
            static_cast<Index>(reinterpret_cast<uintptr_t>(operands.at[i]) / sizeof(T) % kSize);
      }
    }
  }

  int64_t blocks() const { return ceil_div(int64_t{size_} + lead_in_, int64_t{kThreads} * kSize); }

  template <int>
  LOGADDEXP_INLINE void run(Thread thread, Shared& /*shared*/) const {
    const Index start =
        (static_cast<Index>(thread.block) * Index{kThreads} + static_cast<Index>(thread.index)) *
            kSize -
        lead_in_;
    const Index first = start < 0 ? 0 : start;
    if (first >= size_) return;
    const int count = static_cast<int>(math::lesser<Index>(start + kSize, size_) - first);
    const Place<Index, Work::kOperands> place = axes_.locate(first);
    Packets<Work> packets;
    load_inputs(packets, place, first, count);
    const uint32_t hard = Work::apply(packets);
    if constexpr (Work::kHasHardCases) {
      if (hard != 0) return settle_and_store(packets, hard, first, count);
    }
    store_outputs(packets, place, first, count);
  }

 private:
  static constexpr int kSize = Packet<T>::kSize;

  LOGADDEXP_INLINE void load_inputs(Packets<Work>& packets,
                                    const Place<Index, Work::kOperands>& place, Index first,
                                    int count) const {
    // Across the end of a row, only some operands go on by one stride.
    const bool in_one_row = count <= place.left_in_row;
    bool all_whole = in_one_row;
    LOGADDEXP_UNROLL
    for (size_t i = 0; i < Work::kInputs; ++i) {
      all_whole = all_whole &&
                  is_whole_packet(operands_.at[i] + place.offset[i], axes_.stride[0][i], count);
    }
    // With no branch between them, the loads are all in flight before the first is unpacked.
    if (all_whole) {
      LOGADDEXP_UNROLL
      for (size_t i = 0; i < Work::kInputs; ++i) {
        move_packet(&packets.of[i], operands_.at[i] + place.offset[i]);
      }
      return;
    }
    LOGADDEXP_UNROLL
    for (size_t i = 0; i < Work::kInputs; ++i) {
      const int run = in_one_row || has_one_stride_[i] ? count : 1;
      packets.of[i] = load(operands_.at[i] + place.offset[i], axes_.stride[0][i], run);
    }
    if (!in_one_row) gather_rest(packets, first, count);
  }

  LOGADDEXP_RARE void settle_and_store(Packets<Work> packets, uint32_t hard, Index first,
                                       int count) const {
    Work::settle(packets, hard);
    store_outputs(packets, axes_.locate(first), first, count);
  }

  LOGADDEXP_INLINE void store_outputs(const Packets<Work>& packets,
                                      const Place<Index, Work::kOperands>& place, Index first,
                                      int count) const {
    LOGADDEXP_UNROLL
    for (size_t i = Work::kInputs; i < Work::kOperands; ++i) {
      if (operands_.at[i] == nullptr) continue;
      if (count <= place.left_in_row || has_one_stride_[i]) {
        store(packets.of[i], operands_.at[i] + place.offset[i], axes_.stride[0][i], count);
      } else {
        scatter(packets.of[i], i, first, count);
      }
    }
  }

  LOGADDEXP_INLINE void gather_rest(Packets<Work>& packets, Index first, int count) const {
    LOGADDEXP_UNROLL
    for (int n = 1; n < kSize; ++n) {
      if (n >= count) break;
      const Place<Index, Work::kOperands> place = axes_.locate(first + n);
      LOGADDEXP_UNROLL
      for (size_t i = 0; i < Work::kInputs; ++i) {
        if (!has_one_stride_[i]) packets.of[i].at[n] = operands_.at[i][place.offset[i]];
      }
    }
  }

  LOGADDEXP_INLINE void scatter(const Packet<T>& packet, size_t i, Index first, int count) const {
    LOGADDEXP_UNROLL
    for (int n = 0; n < kSize; ++n) {
      if (n < count) operands_.at[i][axes_.locate(first + n).offset[i]] = packet.at[n];
    }
  }

  Operands<Work> operands_;
  Index size_;
  Index lead_in_ = 0;
  bool has_one_stride_[Work::kOperands];
  Axes<Index, Work::kOperands> axes_;
};

}  // namespace logaddexp::cuda
