// Row-major copies of a tensor in the workspace.
#pragma once

#include <cstdint>

#include "cann/tensor.h"

namespace logaddexp::acl {

// With the padding that keeps the next copy aligned.
uint64_t workspace_bytes(const Dims& shape, aclDataType type);

// `type` is the tensor's own, or one that an output may have: then each value is rounded once.
void copy_densely(const Tensor& from, aclDataType type, void* to);

}  // namespace logaddexp::acl
