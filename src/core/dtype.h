// Run-time facts about element types.
#pragma once

#include <cstdint>
#include <string>

#include "logaddexp/types.h"

namespace logaddexp::core {

// Calls `function` with a value of the C++ type that `dtype` names.
template <class Function>
auto visit(DType dtype, Function&& function) {
  switch (dtype) {
    case DType::float16:
      return function(float16{});
    case DType::bfloat16:
      return function(bfloat16{});
    case DType::float32:
      return function(float{});
    case DType::float64:
      return function(double{});
  }
  throw Error("unknown element type " + std::to_string(static_cast<int>(dtype)));
}

template <class T>
constexpr DType kDType = detail::dtype_of(static_cast<T*>(nullptr));

inline int64_t size_of(DType dtype) {
  return visit(dtype, [](auto element) { return static_cast<int64_t>(sizeof(element)); });
}

inline std::string name_of(DType dtype) {
  constexpr const char* kNames[] = {"float16", "bfloat16", "float32", "float64"};
  return visit(dtype,
               [&](auto element) { return kNames[static_cast<int>(kDType<decltype(element)>)]; });
}

}  // namespace logaddexp::core
