#pragma once

#include "opdev/common_types.h"

namespace l0op {

// Queues a cast of a dense tensor into the workspace, unless it has that type.
const aclTensor* Cast(const aclTensor* self, op::DataType dstDtype, aclOpExecutor* executor);

}  // namespace l0op
