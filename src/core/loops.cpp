#include "core/loops.h"

#include <algorithm>

namespace logaddexp::core {
namespace {

bool continues(const Axis& inner, const Axis& outer, size_t operands) {
  for (size_t i = 0; i < operands; ++i) {
    if (outer.stride[i] != inner.stride[i] * inner.extent) return false;
  }
  return true;
}

}  // namespace

void reverse(Loops& loops, size_t axis) {
  Axis& own = loops.axes[axis];
  for (size_t operand = 0; operand < loops.operands; ++operand) {
    loops.offset[operand] += (own.extent - 1) * own.stride[operand];
    own.stride[operand] = -own.stride[operand];
  }
}

void follow(Loops& loops, size_t lead) {
  Axis* const axes = loops.axes.data();
  for (size_t i = 0; i < loops.rank; ++i) {
    if (axes[i].stride[lead] < 0) reverse(loops, i);
  }
  std::sort(axes, axes + loops.rank,
            [lead](const Axis& a, const Axis& b) { return a.stride[lead] < b.stride[lead]; });
}

bool repeats(const Loops& loops, size_t operand) {
  return std::any_of(loops.axes.data(), loops.axes.data() + loops.rank,
                     [&](const Axis& axis) { return axis.stride[operand] == 0; });
}

bool has_one_stride(const Axis* axes, size_t rank, size_t operand) {
  for (size_t i = 1; i < rank; ++i) {
    if (axes[i].stride[operand] != axes[i - 1].stride[operand] * axes[i - 1].extent) return false;
  }
  return true;
}

void order_axes(Loops& loops) {
  for (size_t operand = loops.operands; operand-- > 0;) {
    if (!repeats(loops, operand)) return follow(loops, operand);
  }
}

void merge_axes(Loops& loops) {
  size_t last = 0;
  for (size_t i = 1; i < loops.rank; ++i) {
    if (continues(loops.axes[last], loops.axes[i], loops.operands)) {
      loops.axes[last].extent *= loops.axes[i].extent;
    } else {
      loops.axes[++last] = loops.axes[i];
    }
  }
  loops.rank = last + 1;
}

}  // namespace logaddexp::core
