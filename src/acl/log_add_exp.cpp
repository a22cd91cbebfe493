// The two phases of aclnnLogAddExp and aclnnLogAddExp2, on the device that LOGADDEXP_DEVICE names.
#include "aclnn_log_add_exp.h"

#include "acl/boundary.h"
#include "acl/executor.h"
#include "acl/settings.h"
#include "aclnn/errors.h"
#include "aclnn/operands.h"
#include "aclnnop/aclnn_logaddexp2.h"
#include "logaddexp/logaddexp.h"

// The Ascend operator's front function, compiled for the simulator.
extern "C" decltype(aclnnLogAddExpGetWorkspaceSize) simulated_phase_one;
extern "C" decltype(aclnnLogAddExp) simulated_phase_two;

namespace logaddexp::acl {
namespace {

Executor on_cpu(Base base, const Operands& operands) {
  return {base, operands, [base](const Operands& current, void* /*workspace*/) {
            const auto& [x, y, out] = current;
            base == Base::e ? logaddexp(x.view(), y.view(), out.view())
                            : logaddexp2(x.view(), y.view(), out.view());
          }};
}

aclnnStatus phase_one(const char* call, Base base, const aclTensor* x, const aclTensor* y,
                      const aclTensor* out, uint64_t* workspace_size, aclOpExecutor** handle) {
  return status_of(call, kAclnn, [&] {
    non_null(workspace_size, "workspaceSize");
    non_null(handle, "executor");
    check_settings();
    if (is_simulated()) throw Error("the Ascend operator has base e only");
    hand_out(on_cpu(base, read_operands(x, y, out)), workspace_size, handle);
  });
}

}  // namespace
}  // namespace logaddexp::acl

using logaddexp::Base;
using namespace logaddexp::acl;

aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor* x, const aclTensor* y,
                                           const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  if (is_simulated()) return simulated_phase_one(x, y, out, workspaceSize, executor);
  return phase_one(__func__, Base::e, x, y, out, workspaceSize, executor);
}

aclnnStatus aclnnLogAddExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream) {
  if (is_simulated()) return simulated_phase_two(workspace, workspaceSize, executor, stream);
  return run_executor(__func__, Base::e, workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnLogAddExp2GetWorkspaceSize(const aclTensor* x, const aclTensor* y, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return phase_one(__func__, Base::two, x, y, out, workspaceSize, executor);
}

aclnnStatus aclnnLogAddExp2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                            aclrtStream stream) {
  return run_executor(__func__, Base::two, workspace, workspaceSize, executor, stream);
}
