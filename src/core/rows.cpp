#include "core/rows.h"

#include <algorithm>
#include <bitset>
#include <sstream>
#include <string>
#include <vector>

#include "core/chain.h"
#include "core/dtype.h"
#include "core/product.h"
#include "core/shape.h"

namespace logaddexp::core {
namespace {

using AxisSet = std::bitset<Dims::kMaxRank>;

AxisSet axis_set(const Dims& axes, const Dims& shape) {
  AxisSet set;
  for (const int64_t axis : axes) {
    const size_t index = axis_in(shape, axis);
    if (set[index]) throw ArgumentError("the axes " + to_string(axes) + " name one twice");
    set[index] = true;
  }
  return set;
}

Dims reduced(const Dims& shape, const AxisSet& along, bool keeps_axes) {
  Dims result;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (keeps_axes || !along[axis]) result.push_back(along[axis] ? 1 : shape[axis]);
  }
  return result;
}

// With an extent of 1 for each of the axes.
ConstView one_for_each_row(const char* name, const ConstView& view, const Dims& shape,
                           const AxisSet& along) {
  ConstView result(view.data, view.dtype, reduced(shape, along, true));
  if (view.shape == result.shape) return view;
  check_shape(name, view, reduced(shape, along, false));
  const Dims own = strides_or_dense(name, view.shape, view.strides);
  for (size_t axis = 0, next = 0; axis < shape.size(); ++axis)
    result.strides.push_back(along[axis] ? 0 : own[next++]);
  return result;
}

ConstView first_of_each_record(const char* name, const ConstView& view) {
  const Dims strides = strides_or_dense(name, view.shape, view.strides);
  ConstView result(view.data, view.dtype, {});
  for (size_t axis = 0; axis + 1 < view.shape.size(); ++axis) {
    result.shape.push_back(view.shape[axis]);
    result.strides.push_back(strides[axis]);
  }
  return result;
}

void check_options(const Call& call) {
  const Options& options = call.options;
  check(options.mode);
  if (options.direction != Direction::forward && options.direction != Direction::reverse) {
    throw ArgumentError("unknown direction " + std::to_string(static_cast<int>(options.direction)) +
                        "; the choices are forward and reverse");
  }
  if (!(options.temperature > 0 && options.temperature < HUGE_VAL)) {
    std::ostringstream text;
    text << "temperature must be positive and finite, not " << options.temperature;
    throw ArgumentError(text.str());
  }
  if (call.signature.driver == Driver::scan && call.axes.size() != 1)
    throw ArgumentError("a scan takes one axis, not " + to_string(call.axes));
}

// Gives the loops the axes that are in the set, or those that are not.
void fill(Loops& loops, const Dims& shape, const AxisSet& set, const Operands& operands) {
  loops.operands = operands.size();
  loops.size = 1;
  loops.offset = {};
  loops.rank = 0;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (!set[axis] || shape[axis] == 1) continue;
    Axis& own = loops.axes[loops.rank++] = {shape[axis], {}};
    for (size_t i = 0; i < operands.size(); ++i) {
      const ConstView* const view = operands.begin()[i].view;
      if (view != nullptr) own.stride[i] = broadcast_stride(*view, shape.size() - axis);
    }
    loops.size *= own.extent;
  }
  if (loops.rank != 0 && loops.size != 0) return;
  loops.rank = 1;
  loops.axes[0] = {1, {}};
}

}  // namespace

size_t axis_in(const Dims& shape, int64_t axis) {
  const auto rank = static_cast<int64_t>(shape.size());
  if (axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
  throw ArgumentError("axis " + std::to_string(axis) + " is out of range for shape " +
                      to_string(shape));
}

void check_kind(const Parameter& parameter, DType dtype) {
  if (kind_of(dtype) == parameter.kind) return;
  constexpr const char* kWanted[] = {"a floating type", "int64", "bool"};
  throw ArgumentError(std::string(parameter.name) + " has the type " + name_of(dtype) +
                      ", but needs " + kWanted[static_cast<size_t>(parameter.kind)]);
}

void check_argument(const Call& call, size_t operand) {
  const Parameter& parameter = call.parameter(operand);
  if (const Argument& view = call.arguments[operand]) return check_kind(parameter, view->dtype);
  if (!parameter.is_optional) throw ArgumentError(std::string(parameter.name) + " is missing");
}

void check_shape(const char* name, const ConstView& view, const Dims& shape) {
  if (view.shape == shape) return;
  throw ArgumentError(std::string(name) + " has shape " + to_string(view.shape) + ", but needs " +
                      to_string(shape));
}

Dims Call::shape_of_terms() const {
  Dims shape = arguments[kValues].value().shape;
  element_count(parameter(kValues).name, shape);
  for (size_t i = 1; i < signature.size; ++i) {
    const Role role = parameter(i).role;
    if (role > Role::where || !arguments[i]) continue;
    const Dims& own = arguments[i]->shape;
    element_count(parameter(i).name, own);
    if (role != Role::where) {
      shape = broadcast(shape, own, "the values and their weights: ");
      element_count("the broadcast of the operands", shape);
    } else if (broadcast(shape, own, "the terms and `where`: ") != shape) {
      throw ArgumentError("where has shape " + to_string(own) +
                          ", which does not broadcast to the terms' " + to_string(shape));
    }
  }
  return shape;
}

Dims Call::shape_of(size_t operand, bool keeps_axes) const {
  const Role role = parameter(operand).role;
  if (role == Role::gradient) return arguments[parameter(operand).of].value().shape;
  if (signature.driver == Driver::chain) return chain_shape(*this, operand);
  if (signature.driver == Driver::product)
    return product_shape(arguments[Product::kA].value().shape,
                         arguments[Product::kB].value().shape);
  Dims shape = shape_of_terms();
  if (parameter(operand).is_list()) {
    for (size_t i = 0; i < signature.size && parameter(operand).record == 0; ++i) {
      if (parameter(i).kind == Kind::index && arguments[i]) return arguments[i]->shape;
    }
    for (const int64_t axis : axes) shape[axis_in(shape, axis)] = parameter(operand).record;
  }
  if (role != Role::row_output) return shape;
  Dims result = reduced(shape, axis_set(axes, shape), keeps_axes);
  if (parameter(operand).record != 0) result.push_back(parameter(operand).record);
  return result;
}

bool Rows::is_broadcast(size_t operand) const {
  return (across.size > 1 && repeats(across, operand)) ||
         (along.size > 1 && repeats(along, operand));
}

void Rows::cut(const Call& views) {
  check_options(views);
  const Dims shape = views.shape_of_terms();
  const AxisSet set = axis_set(views.axes, shape);
  const bool has_terms = element_count("x", shape) != 0;
  const size_t size = views.signature.size;
  std::vector<ConstView> of_rows;
  of_rows.reserve(size);
  Operand list[kMaxRowOperands];
  for (size_t i = size; i-- > 0;) {
    const Parameter& parameter = views.parameter(i);
    const char* const name = parameter.name;
    const Role role = parameter.role;
    if (parameter.is_output()) result = i;
    list[i] = {name, nullptr, parameter.is_output() ? Use::output : Use::input};
    check_argument(views, i);
    if (!views.arguments[i]) continue;
    const ConstView* view = &*views.arguments[i];
    if (parameter.record != 0) {
      check_shape(name, *view, views.shape_of(i, true));
      view = &of_rows.emplace_back(first_of_each_record(name, *view));
    } else if (role == Role::row_input || role == Role::row_output) {
      view = &of_rows.emplace_back(one_for_each_row(name, *view, shape, set));
    } else if (role > Role::where) {
      check_shape(name, *view, role == Role::gradient ? views.shape_of(i, true) : shape);
    }
    list[i].view = view;
    dtype[i] = view->dtype;
    bytes[i] = size_of(view->dtype);
    if (has_terms || parameter.is_output())
      data[i] = static_cast<char*>(const_cast<void*>(view->data));
    if (role == Role::weights) weights = i;
    if (role == Role::addends) addends = i;
    if (role == Role::where) where = i;
    if (role == Role::row_input) row_input = i;
    if (role == Role::term_input) term_input = i;
    has_float64 |= dtype[i] == DType::float64 && i != row_input && i != term_input;
  }

  // Plans check strides, addresses and overlap. Rows without terms still get their results.
  const Operands operands(list, size);
  make_plan(shape, operands);
  if (!has_terms && list[result].view != nullptr &&
      views.parameter(result).role == Role::row_output)
    make_plan(list[result].view->shape, {list + result, size - result});

  fill(across, shape, ~set, operands);
  fill(along, shape, set, operands);
  follow(across, kValues);
  if (views.signature.driver != Driver::scan && views.signature.driver != Driver::summarise)
    follow(along, kValues);
  if (views.options.direction == Direction::reverse) reverse(along, 0);
  merge_axes(across);
  merge_axes(along);
  for (size_t i = 0; i < size; ++i) {
    if (has(i)) data[i] += (across.offset[i] + along.offset[i]) * bytes[i];
  }
}

}  // namespace logaddexp::core
