// The refusals that the forward and the backward plan share.
#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <type_traits>

#include "core/dtype.h"
#include "core/loops.h"
#include "core/overlap.h"
#include "core/shape.h"

namespace logaddexp::core {

inline std::string describe(const Named& operand) {
  const auto& [name, view] = operand;
  std::ostringstream text;
  text << name << " (shape " << to_string(view->shape) << ", strides "
       << to_string(strides_or_dense(name, view->shape, view->strides)) << ", at " << view->data
       << ")";
  return text.str();
}

// `result` has the type of x and y, and the shape they broadcast to. Returns its element count.
inline int64_t check_types_and_shapes(const ConstView& x, const ConstView& y, const Named& result) {
  const auto& [name, view] = result;
  if (x.dtype != view->dtype || y.dtype != view->dtype) {
    throw Error(std::string("x, y and ") + name + " must share one type, but are " +
                name_of(x.dtype) + ", " + name_of(y.dtype) + " and " + name_of(view->dtype));
  }
  size_of(view->dtype);  // refuses a value that names no type
  element_count("x", x.shape);
  element_count("y", y.shape);
  const int64_t size = element_count(name, view->shape);
  const Dims shape = broadcast(x.shape, y.shape);
  if (view->shape != shape) {
    throw Error(std::string(name) + " has shape " + to_string(view->shape) + ", but " +
                to_string(x.shape) + " and " + to_string(y.shape) + " broadcast to " +
                to_string(shape));
  }
  return size;
}

inline void check_address(const Named& operand) {
  const auto& [name, view] = operand;
  const int64_t bytes = size_of(view->dtype);
  if (view->data == nullptr) throw Error(std::string(name) + " has a null data pointer");
  if ((reinterpret_cast<intptr_t>(view->data) & (bytes - 1)) != 0) {
    throw Error(describe(operand) + " is not aligned to its " + std::to_string(bytes) +
                "-byte elements");
  }
}

template <class Void>
Void* element_at(const BasicView<Void>& view, int64_t offset) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  return static_cast<Byte*>(view.data) + offset * size_of(view.dtype);
}

inline int64_t elements_between(const void* from, const void* to, DType dtype) {
  return (reinterpret_cast<intptr_t>(to) - reinterpret_cast<intptr_t>(from)) / size_of(dtype);
}

inline Error overlap_error(const Named& output, Overlap overlap, const std::string& other) {
  const char* const verb = overlap == Overlap::some
                               ? " overlaps "
                               : " has strides too tangled to rule out overlap with ";
  return Error{describe(output) + verb + other};
}

}  // namespace logaddexp::core
