// The two phases of aclnnLogAddExp and aclnnLogAddExp2.
#include "acl/boundary.h"
#include "acl/errors.h"
#include "acl/executor.h"
#include "acl/operands.h"
#include "acl/registry.h"
#include "acl/settings.h"
#include "acl/stream.h"
#include "aclnn_log_add_exp.h"
#include "aclnnop/aclnn_logaddexp2.h"
#include "logaddexp/logaddexp.h"

namespace logaddexp::acl {
namespace {

aclnnStatus phase_one(const char* call, Executor::Function function, const aclTensor* x,
                      const aclTensor* y, const aclTensor* out, uint64_t* workspace_size,
                      aclOpExecutor** handle) {
  return status_of(call, kAclnn, [&] {
    non_null(workspace_size, "workspaceSize");
    non_null(handle, "executor");
    check_settings();
    *handle =
        static_cast<aclOpExecutor*>(all<Executor>().add({function, read_operands(x, y, out)}));
    *workspace_size = 0;
  });
}

// Needs no context, even for the default stream: frameworks call it from a thread of their own.
aclnnStatus phase_two(const char* call, Executor::Function function, void* workspace,
                      uint64_t workspace_size, aclOpExecutor* handle, aclrtStream stream) {
  return status_of(call, kAclnn, [&] {
    if (workspace_size != 0) non_null(workspace, "workspace");
    const Executor executor = all<Executor>().get(handle);
    if (executor.function != function) throw Error("the executor was made for the other base");
    if (stream != nullptr) check_stream(stream);
    if (!executor.repeatable) all<Executor>().remove(handle);
    const auto& [x, y, out] = executor.operands;
    function(x.view(), y.view(), out.view(), Mode::accurate);
  });
}

}  // namespace
}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor* x, const aclTensor* y,
                                           const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return phase_one(__func__, logaddexp::logaddexp, x, y, out, workspaceSize, executor);
}

aclnnStatus aclnnLogAddExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream) {
  return phase_two(__func__, logaddexp::logaddexp, workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnLogAddExp2GetWorkspaceSize(const aclTensor* x, const aclTensor* y, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return phase_one(__func__, logaddexp::logaddexp2, x, y, out, workspaceSize, executor);
}

aclnnStatus aclnnLogAddExp2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                            aclrtStream stream) {
  return phase_two(__func__, logaddexp::logaddexp2, workspace, workspaceSize, executor, stream);
}
