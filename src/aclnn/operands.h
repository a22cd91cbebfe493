// What an aclnn call may be given, on any device. C++17.
#pragma once

#include "aclnn/acl_meta.h"
#include "cann/tensor.h"

namespace logaddexp::acl {

// Makes every check of phase one. Throws NullPointer for 161001 and any other Error for 161002.
Operands read_operands(const aclTensor* x, const aclTensor* y, const aclTensor* out);

}  // namespace logaddexp::acl
