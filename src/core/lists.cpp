#include "core/lists.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/dtype.h"
#include "core/shape.h"

namespace logaddexp::core {
namespace {

Dims with_extents(const Dims& dims, size_t axis, const Dims& extents) {
  Dims result;
  for (size_t i = 0; i < dims.size(); ++i) {
    if (i != axis) result.push_back(dims[i]);
    for (size_t k = 0; i == axis && k < extents.size(); ++k) result.push_back(extents[k]);
  }
  return result;
}

// With the axis, which a list of one element may lack.
ConstView along_axis(const char* name, ConstView view, const Dims& terms, size_t axis) {
  element_count(name, view.shape);
  view.strides = strides_or_dense(name, view.shape, view.strides);
  if (view.shape.size() == terms.size() &&
      view.shape == with_extents(terms, axis, view.shape[axis]))
    return view;
  if (view.shape != with_extents(terms, axis, {})) {
    throw ArgumentError(std::string(name) + " has shape " + to_string(view.shape) + ", but needs " +
                        to_string(with_extents(terms, axis, {})) + ", or " + to_string(terms) +
                        " with any length along axis " + std::to_string(axis));
  }
  ConstView result(view.data, view.dtype, with_extents(terms, axis, 1));
  for (size_t i = 0, next = 0; i < terms.size(); ++i)
    result.strides.push_back(i == axis ? 0 : view.strides[next++]);
  return result;
}

// Gives the terms, the indices and the summary an axis each, so that one plan sees every element.
void check_memory(const Call& call, std::vector<Argument> views, const Dims& terms, size_t axis) {
  Dims lengths(1, 1, 1);
  Operand list[kMaxRowOperands];
  for (size_t i = 0; i < views.size(); ++i) {
    const Parameter& parameter = call.parameter(i);
    list[i] = {parameter.name, nullptr, parameter.is_output() ? Use::output : Use::input};
    Argument& view = views[i];
    if (!view || view->shape[axis] == 0) continue;
    const size_t place = !parameter.is_list() ? 0 : parameter.record == 0 ? 1 : 2;
    Dims extents(1, 1, 1);
    extents[place] = view->shape[axis];
    lengths[place] = std::max(lengths[place], extents[place]);
    const int64_t stride = view->strides[axis];
    view->shape = with_extents(view->shape, axis, extents);
    view->strides = with_extents(view->strides, axis, {stride, stride, stride});
    list[i].view = &*view;
  }
  const Dims shape = with_extents(terms, axis, lengths);
  element_count("the terms with their lists", shape);
  make_plan(shape, {list, views.size()});
}

}  // namespace

Lists::Lists(const Call& given) {
  call = &given;
  if (given.axes.size() != 1)
    throw ArgumentError("this operation takes one axis, not " + to_string(given.axes));
  const Dims terms = given.shape_of_terms();
  const size_t axis = axis_in(terms, given.axes[0]);
  const size_t size = given.signature.size;

  // To Rows, a list is its first element.
  std::vector<Argument> whole(size);
  std::vector<Argument> firsts(given.arguments, given.arguments + size);
  std::vector<Parameter> parameters(given.signature.parameters, given.signature.parameters + size);
  for (size_t i = 0; i < size; ++i) {
    Parameter& parameter = parameters[i];
    const Argument& view = given.arguments[i];
    const bool is_list = parameter.is_list();
    if (view && is_list) {
      check_kind(parameter, view->dtype);
      if (parameter.kind == Kind::real) check_shape(parameter.name, *view, given.shape_of(i, true));
      if (parameter.record != 0 && view->dtype != DType::float64)
        throw ArgumentError("summary has the type " + name_of(view->dtype) + ", but needs float64");
      ConstView first = whole[i].emplace(along_axis(parameter.name, *view, terms, axis));
      if (parameter.kind == Kind::index) {
        index = i;
        picks = first.shape[axis];
      }
      step[i] = first.strides[axis];
      const bool is_empty = std::exchange(first.shape[axis], 1) == 0;
      firsts[i] = is_empty ? Argument() : Argument(first);
    }
    if (!is_list) continue;
    parameter.role = parameter.is_output() ? Role::row_output : Role::row_input;
    parameter.record = 0;
  }
  cut({{Driver::summarise, parameters.data(), size}, firsts.data(), given.axes, given.options});

  has_float64 = false;
  for (size_t i = 0; i < size; ++i) {
    const Parameter& parameter = given.parameter(i);
    const Argument& view = given.arguments[i];
    if (!view) continue;
    if (!parameter.is_list()) whole[i] = along_axis(parameter.name, *view, terms, axis);
    if (terms[axis] == 0 && parameter.is_list() && firsts[i])
      data[i] = static_cast<char*>(const_cast<void*>(view->data)) + across.offset[i] * bytes[i];
    const bool is_vector = parameter.role == Role::row_input || parameter.role == Role::list_input;
    has_float64 |= view->dtype == DType::float64 && !is_vector && parameter.record == 0;
  }
  check_memory(given, std::move(whole), terms, axis);
}

void Lists::check_indices() const {
  if (picks == 0 || across.size == 0) return;
  const auto* const indices = reinterpret_cast<const int64_t*>(data[index]);
  const Axis& inner = across.axes[0];
  for (int64_t row = 0; row < across.size; row += inner.extent) {
    const int64_t* const first = indices + offset_in(across, index, row);
    for (int64_t i = 0; i < inner.extent; ++i) {
      for (int64_t k = 0; k < picks; ++k) {
        const int64_t own = first[i * inner.stride[index] + k * step[index]];
        if ((own >= 0 && own < along.size) || own == call->options.ignore_index) continue;
        throw IndexError("index " + std::to_string(own) + " is out of range for a row of " +
                         std::to_string(along.size) + " logits, and is not ignore_index, " +
                         std::to_string(call->options.ignore_index));
      }
    }
  }
}

}  // namespace logaddexp::core
