#include "core/plan.h"

#include <algorithm>
#include <sstream>
#include <string>

#include "core/dtype.h"
#include "core/overlap.h"
#include "core/shape.h"

namespace logaddexp::core {
namespace {

constexpr const char* kNames[] = {"x", "y", "out"};

std::string describe(Operand operand, const ConstView& view) {
  std::ostringstream text;
  text << kNames[operand] << " (shape " << to_string(view.shape) << ", strides "
       << to_string(strides_or_dense(kNames[operand], view.shape, view.strides)) << ", at "
       << view.data << ")";
  return text.str();
}

// Returns the number of output elements.
int64_t check_types_and_shapes(const ConstView& x, const ConstView& y, const ConstView& out) {
  if (x.dtype != out.dtype || y.dtype != out.dtype) {
    throw Error("x, y and out must share one type, but are " + name_of(x.dtype) + ", " +
                name_of(y.dtype) + " and " + name_of(out.dtype));
  }
  size_of(out.dtype);  // refuses a value that names no type
  element_count("x", x.shape);
  element_count("y", y.shape);
  const int64_t size = element_count("out", out.shape);
  const Dims shape = broadcast(x.shape, y.shape);
  if (out.shape != shape) {
    throw Error("out has shape " + to_string(out.shape) + ", but " + to_string(x.shape) + " and " +
                to_string(y.shape) + " broadcast to " + to_string(shape));
  }
  return size;
}

// Axes are reversed where the output runs backwards, and sorted by its strides.
void order_axes(Loops& loops) {
  Axis* const axes = loops.axes.data();
  for (size_t i = 0; i < loops.rank; ++i) {
    if (axes[i].stride[kOut] >= 0) continue;
    for (const Operand operand : {kX, kY, kOut}) {
      loops.offset[operand] += (axes[i].extent - 1) * axes[i].stride[operand];
      axes[i].stride[operand] = -axes[i].stride[operand];
    }
  }
  std::sort(axes, axes + loops.rank,
            [](const Axis& a, const Axis& b) { return a.stride[kOut] < b.stride[kOut]; });
}

bool continues(const Axis& inner, const Axis& outer) {
  const auto adjacent = [&](Operand i) {
    return outer.stride[i] == inner.stride[i] * inner.extent;
  };
  return adjacent(kX) && adjacent(kY) && adjacent(kOut);
}

void merge_axes(Loops& loops) {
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

// Returns the address of the first element visited.
template <class Void>
Void* check_address(Operand operand, const BasicView<Void>& view, const Loops& loops) {
  const int64_t bytes = size_of(view.dtype);
  if (view.data == nullptr) throw Error(std::string(kNames[operand]) + " has a null data pointer");
  if ((reinterpret_cast<intptr_t>(view.data) & (bytes - 1)) != 0) {
    throw Error(describe(operand, view) + " is not aligned to its " + std::to_string(bytes) +
                "-byte elements");
  }
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  return static_cast<Byte*>(view.data) + loops.offset[operand] * bytes;
}

const char* verb(Overlap overlap) {
  return overlap == Overlap::some ? " overlaps "
                                  : " has strides too tangled to rule out overlap with ";
}

void check_input_overlap(const Plan& plan, Operand input, const ConstView& view, const View& out) {
  const intptr_t bytes = reinterpret_cast<intptr_t>(plan.out) -
                         reinterpret_cast<intptr_t>(input == kX ? plan.x : plan.y);
  const Overlap overlap = overlap_with_output(plan.loops, input, bytes / size_of(plan.dtype));
  if (overlap != Overlap::none) {
    throw Error(describe(kOut, out) + verb(overlap) + describe(input, view) +
                ": out must be the same view as an input or share no element with it");
  }
}

}  // namespace

Loops make_loops(const ConstView& x, const ConstView& y, const ConstView& out) {
  Loops loops;
  loops.size = check_types_and_shapes(x, y, out);
  loops.offset = {};
  loops.rank = 0;
  const ConstView* const views[] = {&x, &y, &out};
  const Dims strides[] = {strides_or_dense("x", x.shape, x.strides),
                          strides_or_dense("y", y.shape, y.strides),
                          strides_or_dense("out", out.shape, out.strides)};
  if (loops.size == 0) return loops;
  for (const Operand i : {kX, kY, kOut}) reach_of(kNames[i], views[i]->shape, strides[i]);

  for (size_t from_end = 1; from_end <= out.shape.size(); ++from_end) {
    Axis axis{out.shape[out.shape.size() - from_end], {}};
    if (axis.extent == 1) continue;
    for (const Operand i : {kX, kY, kOut}) {
      const size_t rank = views[i]->shape.size();
      const bool repeats = from_end > rank || views[i]->shape[rank - from_end] == 1;
      axis.stride[i] = repeats ? 0 : strides[i][rank - from_end];
    }
    loops.axes[loops.rank++] = axis;
  }
  if (loops.rank == 0) loops.axes[loops.rank++] = {1, {1, 1, 1}};
  order_axes(loops);
  if (const Overlap overlap = output_self_overlap(loops); overlap != Overlap::none) {
    throw Error(describe(kOut, out) + verb(overlap) + "itself");
  }
  merge_axes(loops);
  return loops;
}

Plan make_plan(const ConstView& x, const ConstView& y, const View& out) {
  Plan plan{make_loops(x, y, out), out.dtype, nullptr, nullptr, nullptr};
  if (plan.loops.size == 0) return plan;
  plan.x = check_address(kX, x, plan.loops);
  plan.y = check_address(kY, y, plan.loops);
  plan.out = check_address(kOut, out, plan.loops);
  check_input_overlap(plan, kX, x, out);
  check_input_overlap(plan, kY, y, out);
  return plan;
}

}  // namespace logaddexp::core
