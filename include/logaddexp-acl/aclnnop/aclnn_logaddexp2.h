// out = log2(2^x + 2^y), by the same rules as aclnnLogAddExp.
#pragma once

#include "aclnn/aclnn_base.h"

extern "C" {
#pragma GCC visibility push(default)

aclnnStatus aclnnLogAddExp2GetWorkspaceSize(const aclTensor* x, const aclTensor* y, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLogAddExp2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                            aclrtStream stream);

#pragma GCC visibility pop
}
