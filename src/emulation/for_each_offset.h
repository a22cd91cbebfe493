#pragma once

#include <cstddef>
#include <cstdint>

#include "logaddexp/types.h"

namespace logaddexp::emulation {

// Calls visit(offset) for each element of a view, in row-major order.
template <class Visit>
void for_each_offset(const Dims& shape, const Dims& strides, const Visit& visit, size_t axis = 0,
                     int64_t offset = 0) {
  if (axis == shape.size()) return visit(offset);
  const int64_t extent = shape[axis];
  const int64_t stride = strides[axis];
  if (axis + 1 == shape.size()) {
    for (int64_t i = 0; i < extent; ++i) visit(offset + i * stride);
    return;
  }
  for (int64_t i = 0; i < extent; ++i) {
    for_each_offset(shape, strides, visit, axis + 1, offset + i * stride);
  }
}

}  // namespace logaddexp::emulation
