#pragma once

#include "opdev/common_types.h"

namespace l0op {

// Queues a row-major copy into the workspace, unless the tensor is row-major.
const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor);

}  // namespace l0op
