// What an aclnn call may be given, on any device. C++17.
#pragma once

#include "aclnn/acl_meta.h"
#include "cann/tensor.h"

namespace logaddexp::acl {

struct Call {
  Operands operands;
  Mode mode;
};

// LOGADDEXP_MODE, which stands in for the argument that aclnn calls lack.
Mode requested_mode();

// Makes every check of phase one. Throws NullPointer for 161001 and any other Error for 161002.
Call read_call(const aclTensor* x, const aclTensor* y, const aclTensor* out,
               const uint64_t* workspace_size, aclOpExecutor* const* executor);

}  // namespace logaddexp::acl
