// Row-major copies of a tensor in the workspace.
#pragma once

#include <cstdint>

#include "cann/tensor.h"

namespace logaddexp::acl {

// Throws if there are too many to add up.
uint64_t bytes_of_copy(const Dims& shape, aclDataType type);

// `type` is the tensor's own, or one that an output may have: then each value is rounded once.
void copy_densely(const Tensor& from, aclDataType type, void* to);

}  // namespace logaddexp::acl
