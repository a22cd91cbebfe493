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
  for (int64_t i = 0; i < shape[axis]; ++i) {
    for_each_offset(shape, strides, visit, axis + 1, offset + i * strides[axis]);
  }
}

}  // namespace logaddexp::emulation
