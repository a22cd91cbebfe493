// The tile that a thread is working on: where it lies, and its operands as rows for a kernel.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "cpu/kernel.h"
#include "cpu/tiling.h"

namespace logaddexp::cpu {

template <class Element>
struct Rows {
  Element* first;
  int64_t step;
  int64_t row_stride;

  Element* operator[](int64_t row) const { return first + row * row_stride; }
};

// Operands are given by their number, and by the first element that the loops visit.
template <class T, size_t kOperands>
class Tile {
 public:
  Tile(const Tiling<kOperands>& tiling, const Kernel<T>& kernel)
      : tiling_(tiling), kernel_(kernel) {
    T* unused = storage_;
    for (size_t operand = 0; operand < kOperands; ++operand) {
      buffers_[operand] = tiling.buffered[operand] ? unused : nullptr;
      if (tiling.buffered[operand]) unused += tiling.tile_size;
    }
  }

  void locate(int64_t tile) {
    offsets_ = {};
    size_ = 1;
    for (size_t i = 0; i < tiling_.rank; ++i) {
      const auto& axis = tiling_.axes[i];
      const int64_t tiles = tiling_.tiles_along(i);
      const int64_t start = tile % tiles * tiling_.tile_extents[i];
      tile /= tiles;
      extents_[i] = std::min(tiling_.tile_extents[i], axis.extent - start);
      buffer_strides_[i] = size_;
      size_ *= extents_[i];
      for (size_t operand = 0; operand < kOperands; ++operand) {
        offsets_[operand] += start * axis.stride[operand];
      }
    }
  }

  int64_t offset(size_t operand) const { return offsets_[operand]; }
  int64_t extent(size_t axis) const { return extents_[axis]; }
  int64_t buffer_stride(size_t axis) const { return buffer_strides_[axis]; }
  int64_t row_count() const { return tiling_.run_rank < tiling_.tile_rank ? extents_[1] : 1; }
  int64_t row_size() const { return size_ / row_count(); }

  template <class Element>
  Rows<Element> rows_of(size_t operand, Element* base) const {
    if (tiling_.buffered[operand]) return {buffers_[operand], 1, extents_[0]};
    return {base + offsets_[operand], tiling_.axes[0].stride[operand],
            tiling_.rank > 1 ? tiling_.axes[1].stride[operand] : 0};
  }

  // The rows of an input, copied to its buffer if it has one.
  Rows<const T> gather(size_t input, const void* base) {
    const T* const tensor = static_cast<const T*>(base) + offsets_[input];
    // A broadcast row is the same in tile after tile, and stays in its buffer.
    const Source source{tensor, extents_[0], size_};
    if (tiling_.buffered[input] && std::exchange(gathered_[input], source) != source) {
      copy<false>(input, tensor, buffers_[input]);
    }
    return rows_of(input, static_cast<const T*>(base));
  }

  // Copies an output from its buffer, if it has one.
  void scatter(size_t output, T* base) const {
    if (tiling_.buffered[output]) copy<true>(output, buffers_[output], base + offsets_[output]);
  }

 private:
  // Each call to the kernel's copy takes the innermost axis and the longest of the others.
  template <bool kFromBuffer>
  void copy(size_t operand, const T* from, T* to) const {
    if (tiling_.tile_rank == 1) return copy_planes<kFromBuffer>(operand, from, to, 0, 0);
    const int64_t* const extents = extents_.data();
    const auto longest = std::max_element(extents + 1, extents + tiling_.tile_rank) - extents;
    copy_planes<kFromBuffer>(operand, from, to, static_cast<size_t>(longest),
                             tiling_.tile_rank - 1);
  }

  template <bool kFromBuffer>
  void copy_planes(size_t operand, const T* from, T* to, size_t row_axis, size_t axis) const {
    const auto strides = [&](size_t i) {
      const int64_t in_tensor = tiling_.axes[i].stride[operand];
      return kFromBuffer ? std::pair(buffer_strides_[i], in_tensor)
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
      copy_planes<kFromBuffer>(operand, from + i * from_stride, to + i * to_stride, row_axis,
                               axis - 1);
    }
  }

  // Only the innermost and the outermost extent of a tile vary, so this identifies its elements.
  struct Source {
    const T* first = nullptr;
    int64_t columns = 0;
    int64_t size = 0;
    bool operator==(const Source&) const = default;
  };

  const Tiling<kOperands>& tiling_;
  const Kernel<T>& kernel_;

  std::array<int64_t, kOperands> offsets_;
  std::array<int64_t, Dims::kMaxRank> extents_;
  std::array<int64_t, Dims::kMaxRank> buffer_strides_;
  int64_t size_;

  std::array<Source, kOperands> gathered_;
  std::array<T*, kOperands> buffers_;
  alignas(64) T storage_[kBufferBytes / sizeof(T)];
};

}  // namespace logaddexp::cpu
