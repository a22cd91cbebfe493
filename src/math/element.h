// Single elements of a type that is known only at run time.
#pragma once

#include <cstdint>

#include "math/big_float.h"
#include "math/bracket-inl.h"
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

// Writes the result if both ends of its bracket round to it, and otherwise NaN.
LOGADDEXP_INLINE bool settle(void* data, DType dtype, int64_t index, double first, double second) {
  return with_type(dtype, [&](auto type) {
    using T = decltype(type);
    const T result = round_from_double<T>(single_lane::demotable_end<T>(first));
    const bool is_certain =
        to_bits(result) == to_bits(round_from_double<T>(single_lane::demotable_end<T>(second)));
    static_cast<T*>(data)[index] = is_certain ? result : round_from_double<T>(NAN);
    return is_certain;
  });
}

LOGADDEXP_INLINE Precision precision_of(DType dtype) {
  return with_type(dtype, [](auto type) {
    return Precision{Format<decltype(type)>::kPrecision, Format<decltype(type)>::kMinExponent};
  });
}

}  // namespace logaddexp::math
