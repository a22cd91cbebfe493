#include "core/rows.h"

#include <algorithm>
#include <bitset>
#include <optional>
#include <string>
#include <tuple>

#include "core/dtype.h"
#include "core/shape.h"

namespace logaddexp::core {
namespace {

using AxisSet = std::bitset<Dims::kMaxRank>;

AxisSet axis_set(const Dims& axes, const Dims& shape) {
  const auto rank = static_cast<int64_t>(shape.size());
  AxisSet set;
  for (const int64_t axis : axes) {
    if (axis < -rank || axis >= rank) {
      throw ArgumentError("axis " + std::to_string(axis) + " is out of range for shape " +
                          to_string(shape));
    }
    const size_t index = axis < 0 ? axis + rank : axis;
    if (set[index]) throw ArgumentError("the axes " + to_string(axes) + " name one twice");
    set[index] = true;
  }
  return set;
}

// With an extent of 1 for each of the axes.
ConstView one_for_each_row(const char* name, const ConstView& view, const Dims& shape,
                           const AxisSet& along) {
  Dims dropped;
  Dims kept;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    kept.push_back(along[axis] ? 1 : shape[axis]);
    if (!along[axis]) dropped.push_back(shape[axis]);
  }
  if (view.shape == kept) return view;
  check_shape(name, &view, dropped);
  const Dims own = strides_or_dense(name, view.shape, view.strides);
  Dims strides;
  for (size_t axis = 0, next = 0; axis < shape.size(); ++axis)
    strides.push_back(along[axis] ? 0 : own[next++]);
  return {view.data, view.dtype, kept, strides};
}

void clear(Loops& loops) {
  loops.operands = kRowOperands;
  loops.size = 1;
  loops.offset = {};
  loops.rank = 0;
}

void simplify(Loops& loops, bool may_reorder) {
  if (loops.rank == 0 || loops.size == 0) {
    loops.rank = 1;
    loops.axes[0] = {1, {}};
  }
  if (may_reorder) follow(loops, kValues);
  merge_axes(loops);
}

// Innermost first, and only those of another extent than 1.
void append_axes(Rows& rows, const Dims& shape, const AxisSet& along, Operands operands) {
  PerOperand<Dims> strides;
  for (size_t i = 0; i < kRowOperands; ++i) {
    const Operand& operand = operands.begin()[i];
    if (rows.has(i))
      strides[i] = strides_or_dense(operand.name, operand.view->shape, operand.view->strides);
  }
  for (size_t back = 1; back <= shape.size(); ++back) {
    Axis axis{shape[shape.size() - back], {}};
    if (axis.extent == 1) continue;
    for (size_t i = 0; i < kRowOperands; ++i) {
      const size_t rank = strides[i].size();
      if (back <= rank && operands.begin()[i].view->shape[rank - back] != 1)
        axis.stride[i] = strides[i][rank - back];
    }
    Loops& loops = along[shape.size() - back] ? rows.along : rows.across;
    loops.axes[loops.rank++] = axis;
    loops.size *= axis.extent;
  }
}

enum class Order { any, forward, reversed };

Rows make_rows(const Dims& shape, const AxisSet& along, Order order, Operands operands) {
  Rows rows;
  const Plan plan = make_plan(shape, operands);  // for its checks
  for (size_t i = 0; i < kRowOperands; ++i) {
    const Operand& operand = operands.begin()[i];
    const bool is_present = operand.view != nullptr;
    rows.name[i] = operand.name;
    rows.dtype[i] = is_present ? operand.view->dtype : DType::float32;
    rows.bytes[i] = is_present ? bytes_of(operand) : 0;
    const bool is_used = is_present && (plan.loops.size != 0 || operand.role == Role::output);
    rows.data[i] = is_used ? static_cast<char*>(const_cast<void*>(operand.view->data)) : nullptr;
  }
  rows.is_weighted = operands.begin()[kWeights].view != nullptr;
  clear(rows.across);
  clear(rows.along);
  append_axes(rows, shape, along, operands);
  simplify(rows.across, true);
  simplify(rows.along, order == Order::any);
  for (size_t i = 0; i < kRowOperands; ++i) {
    if (order == Order::reversed) {
      Axis& axis = rows.along.axes[0];
      rows.along.offset[i] = (axis.extent - 1) * axis.stride[i];
      axis.stride[i] = -axis.stride[i];
    }
    if (rows.has(i)) rows.data[i] += (rows.across.offset[i] + rows.along.offset[i]) * rows.bytes[i];
  }
  return rows;
}

}  // namespace

void check_shape(const char* name, const ConstView* view, const Dims& shape) {
  if (view == nullptr || view->shape == shape) return;
  throw ArgumentError(std::string(name) + " has shape " + to_string(view->shape) + ", but needs " +
                      to_string(shape));
}

bool Rows::is_broadcast(size_t operand) const {
  return (across.size > 1 && repeats(across, operand)) ||
         (along.size > 1 && repeats(along, operand));
}

Dims shape_of(const Terms& terms) {
  element_count("x", terms.values.shape);
  Dims shape = terms.values.shape;
  for (const auto& [name, context, view] :
       {std::tuple("weights", "the values and their weights: ", terms.weights),
        std::tuple("where", "the terms and `where`: ", terms.mask)}) {
    if (view == nullptr) continue;
    element_count(name, view->shape);
    shape = broadcast(shape, view->shape, context);
    element_count("the broadcast of the operands", shape);
  }
  return shape;
}

Rows sum_rows(const Terms& terms, const ConstView& out, const ConstView* sign) {
  const Dims shape = shape_of(terms);
  const AxisSet along = axis_set(terms.axes, shape);
  const ConstView results = one_for_each_row("out", out, shape, along);
  std::optional<ConstView> signs;
  if (sign != nullptr) signs = one_for_each_row("sign", *sign, shape, along);
  const Operand outputs[] = {{"out", &results, Role::output},
                             {"sign", signs ? &*signs : nullptr, Role::output}};
  if (element_count("x", shape) == 0)
    make_plan(results.shape, {outputs[0], outputs[1]});  // they are still written
  return make_rows(shape, along, Order::any,
                   {{terms.names[0], &terms.values, Role::input},
                    {terms.names[1], terms.weights, Role::input},
                    {"where", terms.mask, Role::mask},
                    {"", nullptr, Role::input},
                    outputs[0],
                    outputs[1]});
}

Rows sum_gradient_rows(const Terms& terms, const ConstView& grad, const ConstView* grad_values,
                       const ConstView* grad_weights) {
  const Dims shape = shape_of(terms);
  const AxisSet along = axis_set(terms.axes, shape);
  const ConstView cotangents = one_for_each_row("grad", grad, shape, along);
  check_shape("grad_x", grad_values, terms.values.shape);
  if (terms.weights != nullptr) check_shape("grad_weights", grad_weights, terms.weights->shape);
  return make_rows(shape, along, Order::any,
                   {{terms.names[0], &terms.values, Role::input},
                    {terms.names[1], terms.weights, Role::input},
                    {"", nullptr, Role::input},
                    {"grad", &cotangents, Role::input},
                    {terms.names[2], grad_values, Role::output},
                    {terms.names[3], grad_weights, Role::output}});
}

Rows scan_rows(const Scan& scan, const ConstView* vector, const char* name, const ConstView& out) {
  const Dims& shape = scan.values.shape;
  element_count("x", shape);
  const AxisSet along = axis_set(scan.axis, shape);
  check_shape("grad", vector, shape);
  check_shape(name, &out, shape);
  return make_rows(shape, along, scan.is_reversed ? Order::reversed : Order::forward,
                   {{"x", &scan.values, Role::input},
                    {"", nullptr, Role::input},
                    {"", nullptr, Role::input},
                    {"grad", vector, Role::input},
                    {name, &out, Role::output},
                    {"", nullptr, Role::output}});
}

}  // namespace logaddexp::core
