// One thread's way through some tiles: gather what needs it, run the kernel, scatter.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "core/plan.h"
#include "cpu/kernel.h"
#include "cpu/tiling.h"

namespace logaddexp::cpu {

template <class T>
class TileWalker {
 public:
  TileWalker(const core::Plan& plan, const Tiling& tiling, const Kernel<T>& kernel)
      : plan_(plan), tiling_(tiling), kernel_(kernel) {
    T* unused = storage_;
    for (const core::Operand operand : {core::kX, core::kY, core::kOut}) {
      buffers_[operand] = tiling.buffered[operand] ? unused : nullptr;
      if (tiling.buffered[operand]) unused += tiling.tile_size;
    }
  }

  void walk(int64_t first_tile, int64_t end_tile) {
    for (int64_t tile = first_tile; tile < end_tile; ++tile) {
      locate(tile);
      compute();
    }
    kernel_.settle(doubts_);
  }

 private:
  template <class Element>
  struct Rows {
    Element* first;
    int64_t step;
    int64_t row_stride;
  };

  void locate(int64_t tile) {
    offsets_ = {};
    size_ = 1;
    for (size_t i = 0; i < tiling_.rank; ++i) {
      const core::Axis& axis = tiling_.axes[i];
      const int64_t tiles = tiling_.tiles_along(i);
      const int64_t start = tile % tiles * tiling_.tile_extents[i];
      tile /= tiles;
      extents_[i] = std::min(tiling_.tile_extents[i], axis.extent - start);
      buffer_strides_[i] = size_;
      size_ *= extents_[i];
      for (size_t operand = 0; operand < 3; ++operand) {
        offsets_[operand] += start * axis.stride[operand];
      }
    }
  }

  void compute() {
    const int64_t rows = tiling_.run_rank < tiling_.tile_rank ? extents_[1] : 1;
    const Rows<const T> x = gather(core::kX, static_cast<const T*>(plan_.x));
    const Rows<const T> y = gather(core::kY, static_cast<const T*>(plan_.y));
    T* const tensor = static_cast<T*>(plan_.out) + offsets_[core::kOut];
    const Rows<T> out = rows_of(core::kOut, tensor);
    for (int64_t row = 0; row < rows; ++row) {
      kernel_.run({x.first + row * x.row_stride, x.step, y.first + row * y.row_stride, y.step,
                   out.first + row * out.row_stride, size_ / rows},
                  doubts_);
    }
    if (tiling_.buffered[core::kOut]) {
      kernel_.settle(doubts_);
      copy_tile(core::kOut, out.first, tensor);
    }
  }

  template <class Element>
  Rows<Element> rows_of(core::Operand operand, Element* tensor) const {
    if (tiling_.buffered[operand]) return {buffers_[operand], 1, extents_[0]};
    return {tensor, tiling_.axes[0].stride[operand],
            tiling_.rank > 1 ? tiling_.axes[1].stride[operand] : 0};
  }

  Rows<const T> gather(core::Operand input, const T* base) {
    const T* const tensor = base + offsets_[input];
    // A broadcast row is the same in tile after tile, and stays in its buffer.
    const Source source{tensor, extents_[0], size_};
    if (tiling_.buffered[input] && std::exchange(gathered_[input], source) != source) {
      copy_tile(input, tensor, buffers_[input]);
    }
    return rows_of(input, tensor);
  }

  // To the buffer for an input, from it for the output. Each call to the kernel's copy takes the
  // innermost axis and the longest of the others.
  void copy_tile(core::Operand operand, const T* from, T* to) const {
    if (tiling_.tile_rank == 1) return copy_planes(operand, from, to, 0, 0);
    const int64_t* const extents = extents_.data();
    const auto longest = std::max_element(extents + 1, extents + tiling_.tile_rank) - extents;
    copy_planes(operand, from, to, static_cast<size_t>(longest), tiling_.tile_rank - 1);
  }

  void copy_planes(core::Operand operand, const T* from, T* to, size_t row_axis,
                   size_t axis) const {
    const auto strides = [&](size_t i) {
      const int64_t in_tensor = tiling_.axes[i].stride[operand];
      return operand == core::kOut ? std::pair(buffer_strides_[i], in_tensor)
                                   : std::pair(in_tensor, buffer_strides_[i]);
    };
    if (axis == 0) {
      const auto [from_row, to_row] = strides(row_axis);
      const auto [from_column, to_column] = strides(0);
      return kernel_.copy({from, from_row, from_column, to, to_row, to_column,
                           row_axis == 0 ? 1 : extents_[row_axis], extents_[0]});
    }
    const auto [from_stride, to_stride] = strides(axis);
    for (int64_t i = 0; i < (axis == row_axis ? 1 : extents_[axis]); ++i) {
      copy_planes(operand, from + i * from_stride, to + i * to_stride, row_axis, axis - 1);
    }
  }

  // Only the innermost and the outermost extent of a tile vary, so this identifies its elements.
  struct Source {
    const T* first = nullptr;
    int64_t columns = 0;
    int64_t size = 0;
    bool operator==(const Source&) const = default;
  };

  const core::Plan& plan_;
  const Tiling& tiling_;
  const Kernel<T>& kernel_;

  // The current tile.
  std::array<int64_t, 3> offsets_;
  std::array<int64_t, Dims::kMaxRank> extents_;
  std::array<int64_t, Dims::kMaxRank> buffer_strides_;
  int64_t size_;

  std::array<Source, 2> gathered_;
  std::array<T*, 3> buffers_;
  Doubts<T> doubts_;
  alignas(64) T storage_[kBufferBytes / sizeof(T)];
};

}  // namespace logaddexp::cpu
