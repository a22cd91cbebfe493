// Loops over some views broadcast to one shape: how they are made, ordered and merged.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/shape.h"
#include "logaddexp/types.h"

namespace logaddexp::core {

// One loop. Strides count elements; a broadcast operand has stride 0.
template <size_t kOperands>
struct BasicAxis {
  int64_t extent;
  std::array<int64_t, kOperands> stride;
};

// Loops that visit every element of a shape once, innermost first. An extent is 1 only if the
// shape has one element.
template <size_t kOperands>
struct BasicLoops {
  int64_t size;                           // elements; if 0, the other members mean nothing
  std::array<int64_t, kOperands> offset;  // of the first element visited, from each view's `data`
  size_t rank;                            // at least 1
  std::array<BasicAxis<kOperands>, Dims::kMaxRank> axes;
};

// A view, and what error messages call it. An absent one gets stride 0 on every axis.
struct Named {
  const char* name;
  const ConstView* view;
};

// In row-major order. Checks the strides; the views' shapes broadcast to `shape`, of `size`
// elements.
template <size_t kOperands>
BasicLoops<kOperands> broadcast_loops(const Dims& shape, int64_t size,
                                      const std::array<Named, kOperands>& operands) {
  BasicLoops<kOperands> loops;
  loops.size = size;
  loops.offset = {};
  loops.rank = 0;
  std::array<Dims, kOperands> strides;
  for (size_t i = 0; i < kOperands; ++i) {
    const auto& [name, view] = operands[i];
    if (view == nullptr) continue;
    strides[i] = strides_or_dense(name, view->shape, view->strides);
    if (size != 0) reach_of(name, view->shape, strides[i]);
  }
  if (size == 0) return loops;

  for (size_t from_end = 1; from_end <= shape.size(); ++from_end) {
    BasicAxis<kOperands> axis{shape[shape.size() - from_end], {}};
    if (axis.extent == 1) continue;
    for (size_t i = 0; i < kOperands; ++i) {
      const size_t rank = strides[i].size();
      const bool repeats = from_end > rank || operands[i].view->shape[rank - from_end] == 1;
      axis.stride[i] = repeats ? 0 : strides[i][rank - from_end];
    }
    loops.axes[loops.rank++] = axis;
  }
  if (loops.rank == 0) {
    loops.axes[loops.rank++].extent = 1;
    for (size_t i = 0; i < kOperands; ++i) loops.axes[0].stride[i] = operands[i].view ? 1 : 0;
  }
  return loops;
}

// Axes are reversed where the operand `lead` runs backwards, and sorted by its strides.
template <size_t kOperands>
void order_axes(BasicLoops<kOperands>& loops, size_t lead) {
  BasicAxis<kOperands>* const axes = loops.axes.data();
  for (size_t i = 0; i < loops.rank; ++i) {
    if (axes[i].stride[lead] >= 0) continue;
    for (size_t operand = 0; operand < kOperands; ++operand) {
      loops.offset[operand] += (axes[i].extent - 1) * axes[i].stride[operand];
      axes[i].stride[operand] = -axes[i].stride[operand];
    }
  }
  std::sort(axes, axes + loops.rank,
            [lead](const auto& a, const auto& b) { return a.stride[lead] < b.stride[lead]; });
}

template <size_t kOperands>
bool continues(const BasicAxis<kOperands>& inner, const BasicAxis<kOperands>& outer) {
  for (size_t i = 0; i < kOperands; ++i) {
    if (outer.stride[i] != inner.stride[i] * inner.extent) return false;
  }
  return true;
}

// Whether the operand's innermost stride takes it through the first `rank` axes.
template <size_t kOperands>
bool has_one_stride(const BasicAxis<kOperands>* axes, size_t rank, size_t operand) {
  for (size_t i = 1; i < rank; ++i) {
    if (axes[i].stride[operand] != axes[i - 1].stride[operand] * axes[i - 1].extent) return false;
  }
  return true;
}

template <size_t kOperands>
void merge_axes(BasicLoops<kOperands>& loops) {
  size_t last = 0;
  for (size_t i = 1; i < loops.rank; ++i) {
    if (continues(loops.axes[last], loops.axes[i])) {
      loops.axes[last].extent *= loops.axes[i].extent;
    } else {
      loops.axes[++last] = loops.axes[i];
    }
  }
  loops.rank = last + 1;
}

}  // namespace logaddexp::core
