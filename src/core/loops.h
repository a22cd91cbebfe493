// Loops over some operands broadcast to one shape: how they are ordered and merged.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "logaddexp/types.h"

namespace logaddexp::core {

inline constexpr size_t kMaxOperands = 8;

template <class T>
using PerOperand = std::array<T, kMaxOperands>;

// One loop. Strides count elements; an operand that is broadcast, reduced or absent has stride 0.
struct Axis {
  int64_t extent;
  PerOperand<int64_t> stride;
};

// Loops that visit every element of a shape once, innermost first. An extent is 1 only if the
// shape has one element.
struct Loops {
  size_t operands;
  int64_t size;                // elements; if 0, the members below mean nothing
  PerOperand<int64_t> offset;  // of the first element visited, from each view's `data`
  size_t rank;                 // at least 1
  std::array<Axis, Dims::kMaxRank> axes;
};

// Of the element with that number.
inline int64_t offset_in(const Loops& loops, size_t operand, int64_t number) {
  int64_t offset = 0;
  for (size_t i = 0; i + 1 < loops.rank; number /= loops.axes[i++].extent) {
    offset += number % loops.axes[i].extent * loops.axes[i].stride[operand];
  }
  return offset + number * loops.axes[loops.rank - 1].stride[operand];
}

// Whether the operand has the same element at different indices.
bool repeats(const Loops& loops, size_t operand);

// Whether the operand's innermost stride takes it through the first `rank` axes.
bool has_one_stride(const Axis* axes, size_t rank, size_t operand);

void reverse(Loops& loops, size_t axis);

// Takes on an operand's memory order: axes are reversed where it runs backwards, and sorted by its
// strides.
void follow(Loops& loops, size_t lead);

// Follows the last operand that does not repeat, so an output if possible.
void order_axes(Loops& loops);

void merge_axes(Loops& loops);

}  // namespace logaddexp::core
