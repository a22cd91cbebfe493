// Shapes and strides. Each function throws an ArgumentError that names the tensor and its values.
#pragma once

#include <cstdint>
#include <string>

#include "logaddexp/types.h"

namespace logaddexp::core {

std::string to_string(const Dims& dims);

// Refuses negative extents and counts that overflow.
int64_t element_count(const char* name, const Dims& shape);

// A message starts with `context`, which names the operands where a call has more than two.
Dims broadcast(const Dims& x, const Dims& y, const char* context = "");

// `strides` itself, or the row-major strides if it is empty. The shape passed element_count().
Dims strides_or_dense(const char* name, const Dims& shape, const Dims& strides);

// Along the axis that is `back` from the end, the last being 1. It is 0 if the view is broadcast
// there. The strides passed strides_or_dense().
int64_t broadcast_stride(const ConstView& view, size_t back);

// The lowest and the highest element offset in a view that is not empty.
struct Reach {
  int64_t lowest;
  int64_t highest;
};

// Refuses views wider than any address space, so that offsets in bytes, and sums of a few of them,
// cannot overflow later.
Reach reach_of(const char* name, const Dims& shape, const Dims& strides);

}  // namespace logaddexp::core
