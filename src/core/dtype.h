// The traits of the element types, at compile time and at run time.
#pragma once

#include <cstdint>
#include <string>

#include "logaddexp/types.h"

namespace logaddexp::core {

template <class BitsType, int kPrecisionBits, int kSmallestNormalExponent>
struct Layout {
  using Bits = BitsType;
  static constexpr int kPrecision = kPrecisionBits;  // the hidden bit included
  static constexpr int kMinExponent = kSmallestNormalExponent;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
};

template <class T>
struct Format;
template <>
struct Format<float16> : Layout<uint16_t, 11, -14> {
  static constexpr const char* kName = "float16";
};
template <>
struct Format<bfloat16> : Layout<uint16_t, 8, -126> {
  static constexpr const char* kName = "bfloat16";
};
template <>
struct Format<float> : Layout<uint32_t, 24, -126> {
  static constexpr const char* kName = "float32";
};
template <>
struct Format<double> : Layout<uint64_t, 53, -1022> {
  static constexpr const char* kName = "float64";
};

template <class T>
constexpr DType kDType = detail::dtype_of(static_cast<T*>(nullptr));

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
    case DType::boolean:
    case DType::int64:
      throw ArgumentError("the operands need a floating type, not bool or int64");
  }
  throw ArgumentError("unknown element type " + std::to_string(static_cast<int>(dtype)));
}

inline int64_t size_of(DType dtype) {
  if (dtype == DType::boolean || dtype == DType::int64) return dtype == DType::int64 ? 8 : 1;
  return visit(dtype, [](auto element) { return static_cast<int64_t>(sizeof(element)); });
}

inline std::string name_of(DType dtype) {
  if (dtype == DType::boolean || dtype == DType::int64)
    return dtype == DType::int64 ? "int64" : "bool";
  return visit(dtype, [](auto element) { return Format<decltype(element)>::kName; });
}

}  // namespace logaddexp::core
