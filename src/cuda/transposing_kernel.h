// The elementwise kernel for operands that are consecutive along some outer axis, the cross axis.
// A block takes a tile of that axis and the innermost one. Those operands pass through shared
// memory, so that every access to global memory is coalesced.
#pragma once

#include <algorithm>
#include <optional>

#include "cuda/indexing.h"
#include "cuda/work.h"

namespace logaddexp::cuda {

// With less along either axis, most of a tile would be empty.
inline constexpr int64_t kLeastToTranspose = 16;

inline bool is_transposed(const core::Loops& loops, size_t operand, size_t cross) {
  return std::abs(loops.axes[0].stride[operand]) > 1 &&
         std::abs(loops.axes[cross].stride[operand]) == 1;
}

inline std::optional<size_t> cross_axis(const core::Loops& loops) {
  for (size_t axis = 1; axis < loops.rank; ++axis) {
    if (std::min(loops.axes[0].extent, loops.axes[axis].extent) < kLeastToTranspose) continue;
    for (size_t i = 0; i < loops.operands; ++i) {
      if (is_transposed(loops, i, axis)) return axis;
    }
  }
  return std::nullopt;
}

template <class Work, class Index>
class TransposingKernel {
 public:
  using T = typename Work::Element;
  static constexpr int kSize = Packet<T>::kSize;
  static constexpr int kRows = 32;  // a warp
  static constexpr int kRowPackets = kThreads / kRows;
  static constexpr int kColumns = kRowPackets * kSize;

  // The odd row keeps both ways through a tile free of bank conflicts.
  struct Shared {
    T tiles[Work::kOperands][kColumns][kRows + 1];
  };
  static constexpr int kPhases = 3;

  TransposingKernel(const Operands<Work>& operands, const core::Loops& loops, size_t cross)
      : operands_(operands),
        columns_(static_cast<Index>(loops.axes[0].extent)),
        rows_(static_cast<Index>(loops.axes[cross].extent)),
        column_tiles_(ceil_div(columns_, kColumns)),
        row_tiles_(ceil_div(rows_, kRows)),
        blocks_(ceil_div(columns_, kColumns) * ceil_div(rows_, kRows) *
                (loops.size / columns_ / rows_)) {
    for (size_t i = 0; i < Work::kOperands; ++i) {
      column_stride_[i] = static_cast<Index>(loops.axes[0].stride[i]);
      row_stride_[i] = static_cast<Index>(loops.axes[cross].stride[i]);
      is_staged_[i] = is_transposed(loops, i, cross);
    }
    for (size_t axis = 1; axis < loops.rank; ++axis) {
      if (axis != cross) outer_.append(loops.axes[axis]);
    }
    if (outer_.rank == 0) outer_.append({1, {}});
  }

  int64_t blocks() const { return blocks_; }

  template <int kPhase>
  LOGADDEXP_INLINE void run(Thread thread, Shared& shared) const {
    const Tile tile = locate(thread);
    if constexpr (kPhase == 1) {
      compute(tile, thread, shared);
    } else {
      stage<kPhase == 0>(tile, thread, shared);
    }
  }

 private:
  struct Tile {
    Index offset[Work::kOperands];
    int rows;
    int columns;
  };

  LOGADDEXP_INLINE Tile locate(Thread thread) const {
    const auto block = static_cast<Index>(thread.block);
    const Index band = column_tiles_.quotient(block);
    const Index plane = row_tiles_.quotient(band);
    const Index column = (block - band * column_tiles_.value()) * kColumns;
    const Index row = (band - plane * row_tiles_.value()) * kRows;
    const Place<Index, Work::kOperands> place = outer_.locate(plane);
    Tile tile{{},
              static_cast<int>(math::lesser<Index>(kRows, rows_ - row)),
              static_cast<int>(math::lesser<Index>(kColumns, columns_ - column))};
    LOGADDEXP_UNROLL
    for (size_t i = 0; i < Work::kOperands; ++i) {
      tile.offset[i] = place.offset[i] + row * row_stride_[i] + column * column_stride_[i];
    }
    return tile;
  }

  LOGADDEXP_INLINE T* address(const Tile& tile, size_t i, int row, int column) const {
    return operands_.at[i] + (tile.offset[i] + row * row_stride_[i] + column * column_stride_[i]);
  }

  // A warp moves whole columns of the tile. All of a thread's reads are issued before its writes.
  template <bool kInputs>
  LOGADDEXP_INLINE void stage(const Tile& tile, Thread thread, Shared& shared) const {
    const int row = static_cast<int>(thread.index) % kRows;
    const int column = static_cast<int>(thread.index) / kRows;
    if (row >= tile.rows || column >= tile.columns) return;
    const int count = (tile.columns - column + kRowPackets - 1) / kRowPackets;
    constexpr Index kSharedStride = Index{kRowPackets} * (kRows + 1);
    LOGADDEXP_UNROLL
    for (size_t i = 0; i < Work::kOperands; ++i) {
      if (!is_staged_[i] || (i < Work::kInputs) != kInputs) continue;
      T* const global = address(tile, i, row, column);
      T* const staged = &shared.tiles[i][column][row];
      const Index stride = kRowPackets * column_stride_[i];
      if constexpr (kInputs) {
        store(load(global, stride, count), staged, kSharedStride, count);
      } else {
        store(load(staged, kSharedStride, count), global, stride, count);
      }
    }
  }

  struct Spot {
    int row;
    int column;
    int count;
  };

  LOGADDEXP_INLINE static Spot packet_of(const Tile& tile, Thread thread) {
    const int column = static_cast<int>(thread.index) % kRowPackets * kSize;
    return {static_cast<int>(thread.index) / kRowPackets, column,
            math::lesser(kSize, tile.columns - column)};
  }

  LOGADDEXP_INLINE void compute(const Tile& tile, Thread thread, Shared& shared) const {
    const auto [row, column, count] = packet_of(tile, thread);
    if (row >= tile.rows || count <= 0) return;
    Packets<Work> packets;
    LOGADDEXP_UNROLL
    for (size_t i = 0; i < Work::kInputs; ++i) {
      packets.of[i] = is_staged_[i] ? load(&shared.tiles[i][column][row], kRows + 1, count)
                                    : load(address(tile, i, row, column), column_stride_[i], count);
    }
    const uint32_t hard = Work::apply(packets);
    if constexpr (Work::kHasHardCases) {
      if (hard != 0) return settle_and_store(packets, hard, thread, shared);
    }
    store_outputs(packets, tile, thread, shared);
  }

  LOGADDEXP_RARE void settle_and_store(Packets<Work> packets, uint32_t hard, Thread thread,
                                       Shared& shared) const {
    Work::settle(packets, hard);
    store_outputs(packets, locate(thread), thread, shared);
  }

  LOGADDEXP_INLINE void store_outputs(const Packets<Work>& packets, const Tile& tile, Thread thread,
                                      Shared& shared) const {
    const auto [row, column, count] = packet_of(tile, thread);
    LOGADDEXP_UNROLL
    for (size_t i = Work::kInputs; i < Work::kOperands; ++i) {
      if (is_staged_[i]) {
        store(packets.of[i], &shared.tiles[i][column][row], kRows + 1, count);
      } else if (operands_.at[i] != nullptr) {
        store(packets.of[i], address(tile, i, row, column), column_stride_[i], count);
      }
    }
  }

  Operands<Work> operands_;
  Index columns_;
  Index rows_;
  Divisor<Index> column_tiles_;
  Divisor<Index> row_tiles_;
  int64_t blocks_;
  Index column_stride_[Work::kOperands];
  Index row_stride_[Work::kOperands];
  bool is_staged_[Work::kOperands];
  Axes<Index, Work::kOperands> outer_;
};

}  // namespace logaddexp::cuda
