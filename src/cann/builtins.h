// CANN's built-in copy and cast operators. Their own headers come with the package
// Ascend-cann-910b-ops, and ours has to build with the toolkit alone. C++17.
#pragma once

#include "aclnn/acl_meta.h"

namespace logaddexp::acl {

// Each queues a copy into the workspace and returns it, or logs a failure and returns null.
const aclTensor* queue_row_major_copy(const aclTensor* strided, aclOpExecutor* executor);
const aclTensor* queue_cast(const aclTensor* row_major, aclDataType type, aclOpExecutor* executor);

}  // namespace logaddexp::acl
