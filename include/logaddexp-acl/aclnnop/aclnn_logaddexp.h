// out = log(e^x + e^y) with NumPy's broadcasting, declared as a built-in operator.
#pragma once

#include "aclnn/aclnn_base.h"

// aclnn_log_add_exp.h declares the same pair with a const `out`. The first one wins.
#ifndef LOGADDEXP_ACLNN_DECLARED
#define LOGADDEXP_ACLNN_DECLARED
extern "C" {
#pragma GCC visibility push(default)

// Phase one checks the tensors: rank 8 at most, and for `out` the broadcast shape and ACL_FLOAT,
// ACL_FLOAT16 or ACL_BF16. Inputs of those types, ACL_DOUBLE, ACL_BOOL or an integer type are cast
// to that of `out`. Phase two computes.
aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor* x, const aclTensor* y, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLogAddExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream);

#pragma GCC visibility pop
}
#endif
