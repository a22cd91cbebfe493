// Single elements of a type that is known only at run time.
#pragma once

#include <cstdint>

#include "math/big_float.h"
#include "math/format.h"

namespace logaddexp::math {

// Like core::visit, for a type that has been checked, and on a GPU too.
template <class Function>
LOGADDEXP_INLINE auto with_type(DType dtype, const Function& function) {
  if (dtype == DType::float32) return function(float{});
  if (dtype == DType::float64) return function(double{});
  return dtype == DType::float16 ? function(float16{}) : function(bfloat16{});
}

LOGADDEXP_INLINE double read(const void* data, DType dtype, int64_t index) {
  return with_type(dtype, [&](auto type) {
    return double{widen(static_cast<const decltype(type)*>(data)[index])};
  });
}

LOGADDEXP_INLINE void write(void* data, DType dtype, int64_t index, double value) {
  with_type(dtype, [&](auto type) {
    static_cast<decltype(type)*>(data)[index] = round_from_double<decltype(type)>(value);
  });
}

LOGADDEXP_INLINE Precision precision_of(DType dtype) {
  return with_type(dtype, [](auto type) {
    return Precision{Format<decltype(type)>::kPrecision, Format<decltype(type)>::kMinExponent};
  });
}

}  // namespace logaddexp::math
