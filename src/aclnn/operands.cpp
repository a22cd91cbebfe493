#include "aclnn/operands.h"

#include "cann/errors.h"
#include "core/pairwise.h"

namespace logaddexp::acl {

Operands read_operands(const aclTensor* x, const aclTensor* y, const aclTensor* out) {
  non_null(x, "x");
  non_null(y, "y");
  non_null(out, "out");
  Operands operands{read_tensor("x", x), read_tensor("y", y), read_tensor("out", out)};
  core::make_plan(operands[core::kX].view(), operands[core::kY].view(),
                  operands[core::kOut].view());
  return operands;
}

}  // namespace logaddexp::acl
