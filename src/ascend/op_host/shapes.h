// Between CANN's shapes and the core's.
#pragma once

#include "logaddexp/types.h"
#include "register/op_def_registry.h"

namespace logaddexp::ascend {

inline Dims to_dims(const gert::Shape& shape) {
  Dims dims;
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) dims.push_back(shape.GetDim(axis));
  return dims;
}

}  // namespace logaddexp::ascend
