// What CANN would generate from the operator's definition, and the calls of its library that only
// the front function needs.
#pragma once

#include "aclnn/acl_meta.h"

extern "C" {

aclnnStatus aclnnLogAddExpInnerGetWorkspaceSize(const aclTensor* x, const aclTensor* y,
                                                const aclIntArray* outStridesOptional,
                                                const aclTensor* out, uint64_t* workspaceSize,
                                                aclOpExecutor** executor);
aclnnStatus aclnnLogAddExpInner(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size);
aclnnStatus aclDestroyIntArray(const aclIntArray* array);
}
