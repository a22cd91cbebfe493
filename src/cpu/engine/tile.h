// The tile that a thread is working on: where it lies, and its operands as rows for a kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/plan.h"
#include "cpu/engine/kernel.h"
#include "cpu/engine/tiling.h"
#include "cpu/simd/isa.h"

namespace logaddexp::cpu {

template <class T>
struct Runs {
  T* first;  // null, with no strides, for an absent operand
  int64_t step;
  int64_t row_stride;

  T* operator[](int64_t row) const { return first + row * row_stride; }
  Input<T> input(int64_t row) const { return {(*this)[row], step}; }
};

class Tile {
 public:
  Tile(const core::Plan& plan, const Tiling& tiling, Isa isa);

  void locate(int64_t number);

  // Copy the inputs that have a buffer to it, and the outputs that have one from it.
  void gather();
  void scatter() const;
  bool buffers_an_output() const { return buffers_an_output_; }

  int64_t extent(size_t axis) const { return extents_[axis]; }
  int64_t buffer_stride(size_t axis) const { return buffer_strides_[axis]; }
  int64_t row_count() const { return tiling_.run_rank < tiling_.tile_rank ? extents_[1] : 1; }
  int64_t row_size() const { return size_ / row_count(); }

  // The operand's first element in the tile, where it lies in the tensor.
  void* first(size_t operand) const {
    return static_cast<std::byte*>(plan_.data[operand]) +
           offsets_[operand] * tiling_.element_bytes[operand];
  }

  template <class T>
  Runs<T> runs_of(size_t operand) const {
    if (tiling_.buffered[operand]) return {reinterpret_cast<T*>(buffers_[operand]), 1, extents_[0]};
    return {static_cast<T*>(first(operand)), tiling_.axes[0].stride[operand],
            tiling_.rank > 1 ? tiling_.axes[1].stride[operand] : 0};
  }

 private:
  struct Side {
    std::byte* first;
    bool is_buffer;
  };

  void copy_tile(size_t operand, Side from, Side to) const;
  void copy_planes(size_t operand, Side from, Side to, size_t row_axis, size_t axis) const;

  // Only the innermost and the outermost extent of a tile vary, so this identifies its elements.
  struct Source {
    const void* first;
    int64_t columns;
    int64_t size;
    bool operator==(const Source&) const = default;
  };

  const core::Plan& plan_;
  const Tiling& tiling_;
  Isa isa_;
  bool buffers_an_output_ = false;

  core::PerOperand<int64_t> offsets_;
  std::array<int64_t, Dims::kMaxRank> extents_;
  std::array<int64_t, Dims::kMaxRank> buffer_strides_;
  int64_t size_;

  core::PerOperand<Source> gathered_;
  core::PerOperand<std::byte*> buffers_;
  std::unique_ptr<std::byte[]> storage_;  // null if no operand has a buffer
};

}  // namespace logaddexp::cpu
