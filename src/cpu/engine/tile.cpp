#include "cpu/engine/tile.h"

#include <algorithm>
#include <utility>

#include "cpu/simd/copy.h"

namespace logaddexp::cpu {

Tile::Tile(const core::Plan& plan, const Tiling& tiling, Isa isa)
    : plan_(plan), tiling_(tiling), isa_(isa) {
  constexpr int64_t kAlignment = 64;
  const auto bytes_of = [&](size_t operand) -> int64_t {
    if (!tiling.buffered[operand]) return 0;
    return (tiling.tile_size * tiling.element_bytes[operand] + kAlignment - 1) & -kAlignment;
  };
  int64_t bytes = 0;
  for (size_t operand = 0; operand < tiling.operands; ++operand) bytes += bytes_of(operand);
  if (bytes == 0) return;
  storage_ = std::make_unique_for_overwrite<std::byte[]>(bytes + kAlignment);
  std::byte* unused = storage_.get() + -reinterpret_cast<uintptr_t>(storage_.get()) % kAlignment;
  for (size_t operand = 0; operand < tiling.operands; ++operand) {
    if (!tiling.buffered[operand]) continue;
    buffers_[operand] = unused;
    gathered_[operand] = {};
    unused += bytes_of(operand);
    buffers_an_output_ = operand >= plan.inputs;
  }
}

void Tile::locate(int64_t number) {
  offsets_ = {};
  size_ = 1;
  for (size_t i = 0; i < tiling_.rank; ++i) {
    const core::Axis& axis = tiling_.axes[i];
    const int64_t tiles = tiling_.tiles_along(i);
    const int64_t start = number % tiles * tiling_.tile_extents[i];
    number /= tiles;
    extents_[i] = std::min(tiling_.tile_extents[i], axis.extent - start);
    buffer_strides_[i] = size_;
    size_ *= extents_[i];
    for (size_t operand = 0; operand < tiling_.operands; ++operand) {
      offsets_[operand] += start * axis.stride[operand];
    }
  }
}

void Tile::gather() {
  for (size_t input = 0; input < plan_.inputs; ++input) {
    if (!tiling_.buffered[input]) continue;
    // A broadcast row is the same in tile after tile, and stays in its buffer.
    const Source source{first(input), extents_[0], size_};
    if (std::exchange(gathered_[input], source) == source) continue;
    copy_tile(input, {static_cast<std::byte*>(first(input)), false}, {buffers_[input], true});
  }
}

void Tile::scatter() const {
  for (size_t output = plan_.inputs; output < tiling_.operands; ++output) {
    if (!tiling_.buffered[output]) continue;
    copy_tile(output, {buffers_[output], true}, {static_cast<std::byte*>(first(output)), false});
  }
}

// Each call to copy() takes the innermost axis and the longest of the others.
void Tile::copy_tile(size_t operand, Side from, Side to) const {
  if (tiling_.tile_rank == 1) return copy_planes(operand, from, to, 0, 0);
  const int64_t* const extents = extents_.data();
  const auto longest = std::max_element(extents + 1, extents + tiling_.tile_rank) - extents;
  copy_planes(operand, from, to, static_cast<size_t>(longest), tiling_.tile_rank - 1);
}

void Tile::copy_planes(size_t operand, Side from, Side to, size_t row_axis, size_t axis) const {
  const int64_t bytes = tiling_.element_bytes[operand];
  const auto stride = [&](Side side, size_t i) {
    return side.is_buffer ? buffer_strides_[i] : tiling_.axes[i].stride[operand];
  };
  if (axis == 0) {
    return copy(
        isa_, bytes,
        {from.first, stride(from, row_axis), stride(from, 0), to.first, stride(to, row_axis),
         stride(to, 0), row_axis == 0 ? 1 : extents_[row_axis], extents_[0]});
  }
  const auto plane = [&](Side side, int64_t i) {
    return Side{side.first + i * stride(side, axis) * bytes, side.is_buffer};
  };
  for (int64_t i = 0; i < (axis == row_axis ? 1 : extents_[axis]); ++i) {
    copy_planes(operand, plane(from, i), plane(to, i), row_axis, axis - 1);
  }
}

}  // namespace logaddexp::cpu
