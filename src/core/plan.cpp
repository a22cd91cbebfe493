#include "core/plan.h"

#include <cstdint>
#include <sstream>
#include <string>

#include "core/dtype.h"
#include "core/overlap.h"
#include "core/shape.h"

namespace logaddexp::core {
namespace {

std::string describe(const Operand& operand) {
  const ConstView& view = *operand.view;
  std::ostringstream text;
  text << operand.name << " (shape " << to_string(view.shape) << ", strides "
       << to_string(strides_or_dense(operand.name, view.shape, view.strides)) << ", at "
       << view.data << ")";
  return text.str();
}

OverlapError overlap_error(const Operand& output, Overlap overlap, const std::string& other) {
  const char* const verb = overlap == Overlap::some
                               ? " overlaps "
                               : " has strides too tangled to rule out overlap with ";
  return OverlapError{describe(output) + verb + other};
}

// Gives the operand its strides in loops that are still those of `shape`, in row-major order.
void place(Loops& loops, const Dims& shape, size_t number, const Operand& operand) {
  const Dims& own = operand.view->shape;
  const Dims strides = strides_or_dense(operand.name, own, operand.view->strides);
  if (loops.size == 0) return;
  reach_of(operand.name, own, strides);
  if (operand.use == Use::output && !operand.view->strides.empty()) {
    const Overlap overlap = self_overlap(own, strides);
    if (overlap != Overlap::none) throw overlap_error(operand, overlap, "itself");
  }
  Axis* axis = loops.axes.data();
  if (loops.size == 1) axis->stride[number] = 1;
  for (size_t from_end = 1; from_end <= own.size(); ++from_end) {
    if (own[own.size() - from_end] != 1) axis->stride[number] = strides[own.size() - from_end];
    if (shape[shape.size() - from_end] != 1) ++axis;
  }
}

void* first_element(const Operand& operand, int64_t offset) {
  const ConstView& view = *operand.view;
  const int64_t bytes = size_of(view.dtype);
  if (view.data == nullptr) {
    throw ArgumentError(std::string(operand.name) + " has a null data pointer");
  }
  if ((reinterpret_cast<intptr_t>(view.data) & (bytes - 1)) != 0) {
    throw ArgumentError(describe(operand) + " is not aligned to its " + std::to_string(bytes) +
                        "-byte elements");
  }
  // Engines write only to outputs, which came from a View.
  return const_cast<char*>(static_cast<const char*>(view.data)) + offset * bytes;
}

bool are_same_view(const Plan& plan, size_t a, size_t b) {
  bool same = plan.data[a] == plan.data[b] && size_of(plan.dtype[a]) == size_of(plan.dtype[b]);
  for (size_t i = 0; same && i < plan.loops.rank; ++i) {
    same = plan.loops.axes[i].stride[a] == plan.loops.axes[i].stride[b];
  }
  return same;
}

void check_apart(const Plan& plan, const Operand* operands, size_t output, size_t other) {
  const bool is_reusable = operands[other].use == Use::reusable_input;
  if (is_reusable && are_same_view(plan, output, other) && !repeats(plan.loops, output)) return;
  const auto footprint = [&](size_t i) {
    return Footprint{i, plan.data[i], size_of(plan.dtype[i])};
  };
  const Overlap overlap = overlap_between(plan.loops, footprint(other), footprint(output));
  if (overlap == Overlap::none) return;
  throw overlap_error(operands[output], overlap,
                      describe(operands[other]) + ": it must " +
                          (is_reusable ? "be the same view or " : "") + "share no element with it");
}

std::optional<size_t> first_reduced(const Plan& plan) {
  for (size_t i = plan.inputs; i < plan.loops.operands; ++i) {
    if (plan.data[i] != nullptr && repeats(plan.loops, i)) return i;
  }
  return std::nullopt;
}

}  // namespace

void check(Mode mode) {
  if (mode == Mode::accurate || mode == Mode::fast) return;
  throw ArgumentError("unknown mode " + std::to_string(static_cast<int>(mode)) +
                      "; the choices are accurate and fast");
}

Loops make_loops(const Dims& shape, Operands operands) {
  Loops loops;
  loops.operands = operands.size();
  loops.size = 1;
  loops.offset = {};
  loops.rank = 0;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] != 1) loops.axes[loops.rank++] = {shape[axis], {}};
    loops.size *= shape[axis];
  }
  if (loops.rank == 0) loops.axes[loops.rank++] = {1, {}};
  for (size_t i = 0; i < loops.operands; ++i) {
    if (operands.begin()[i].view != nullptr) place(loops, shape, i, operands.begin()[i]);
  }
  if (loops.size == 0) return loops;
  order_axes(loops);
  merge_axes(loops);
  return loops;
}

Plan make_plan(const Dims& shape, Operands operands) {
  Plan plan{make_loops(shape, operands), 0, {}, {}, {}, std::nullopt, true};
  for (size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands.begin()[i];
    if (operand.use != Use::output) ++plan.inputs;
    plan.name[i] = operand.name;
    if (operand.view == nullptr) continue;
    plan.dtype[i] = operand.view->dtype;
    if (plan.loops.size != 0) plan.data[i] = first_element(operand, plan.loops.offset[i]);
  }
  for (size_t output = plan.inputs; output < operands.size(); ++output) {
    for (size_t other = 0; other < output && plan.data[output] != nullptr; ++other) {
      if (plan.data[other] != nullptr) check_apart(plan, operands.begin(), output, other);
    }
  }
  plan.reduced = first_reduced(plan);
  return plan;
}

void check_memory(Operands operands) {
  const auto is_empty = [](const Operand& own) {
    return element_count(own.name, own.view->shape) == 0;
  };
  for (size_t i = 0; i < operands.size(); ++i) {
    const Operand& own = operands.begin()[i];
    const bool has_elements = !is_empty(own);
    make_plan(own.view->shape, {&own, 1});
    if (own.use != Use::output || !has_elements) continue;
    for (const Operand* other = operands.begin(); other != &own; ++other) {
      const Overlap overlap =
          is_empty(*other) ? Overlap::none : overlap_between(*other->view, *own.view);
      if (overlap == Overlap::none) continue;
      throw overlap_error(own, overlap, describe(*other) + ": it must share no element with it");
    }
  }
}

Plan without(Plan plan, size_t operand) {
  plan.data[operand] = nullptr;
  for (size_t i = 0; i < plan.loops.rank; ++i) plan.loops.axes[i].stride[operand] = 0;
  merge_axes(plan.loops);
  plan.reduced = first_reduced(plan);
  return plan;
}

}  // namespace logaddexp::core
