// out = log(e^x + e^y) with NumPy's broadcasting, declared as a custom operator.
#pragma once

#include "aclnn/acl_meta.h"

// aclnnop/aclnn_logaddexp.h declares the same pair with a non-const `out`. The first one wins.
#ifndef LOGADDEXP_ACLNN_DECLARED
#define LOGADDEXP_ACLNN_DECLARED
extern "C" {
#pragma GCC visibility push(default)

// Phase one checks the tensors: rank 8 at most, and for `out` the broadcast shape and ACL_FLOAT,
// ACL_FLOAT16 or ACL_BF16. Inputs of those types, ACL_DOUBLE, ACL_BOOL or an integer type are cast
// to that of `out`. Phase two computes.
aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor* x, const aclTensor* y,
                                           const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor);
aclnnStatus aclnnLogAddExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream);

#pragma GCC visibility pop
}
#endif

// aclCreateTensor without a storage shape, for C++ only. `strideCount` is `rank`, or 0 for a dense
// tensor; any other count gives null. The block allows inclusion inside extern "C".
extern "C++" {
inline aclTensor* aclCreateTensor(const int64_t* dims, uint64_t rank, aclDataType dataType,
                                  const int64_t* strides, uint64_t strideCount, int64_t offset,
                                  aclFormat format, void* data) {
  const bool dense = strides == nullptr || strideCount == 0;
  if (!dense && strideCount != rank) return nullptr;
  const bool fills_storage = dense && offset == 0;
  return aclCreateTensor(dims, rank, dataType, dense ? nullptr : strides, offset, format,
                         fills_storage ? dims : nullptr, fills_storage ? rank : 0, data);
}
}
