#include "aclnn/operands.h"

#include <cstdlib>
#include <string>

#include "cann/errors.h"

namespace logaddexp::acl {

Mode requested_mode() {
  const char* const value = std::getenv("LOGADDEXP_MODE");
  const std::string name = value != nullptr ? value : "";
  if (name.empty() || name == "accurate") return Mode::accurate;
  if (name == "fast") return Mode::fast;
  throw ArgumentError("LOGADDEXP_MODE is \"" + name + "\"; the choices are accurate and fast");
}

Call read_call(const aclTensor* x, const aclTensor* y, const aclTensor* out,
               const uint64_t* workspace_size, aclOpExecutor* const* executor) {
  non_null(workspace_size, "workspaceSize");
  non_null(executor, "executor");
  non_null(x, "x");
  non_null(y, "y");
  non_null(out, "out");
  Call call{{read_tensor("x", x), read_tensor("y", y), read_tensor("out", out)}, requested_mode()};
  check_together(call.operands);
  return call;
}

}  // namespace logaddexp::acl
