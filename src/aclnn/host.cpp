// The two phases of aclnnLogAddExp and aclnnLogAddExp2, on the device that LOGADDEXP_DEVICE names.
#include <string_view>

#include "aclnn/operands.h"
#include "aclnn/settings.h"
#include "aclnn_log_add_exp.h"
#include "aclnnop/aclnn_logaddexp2.h"
#include "cann/errors.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/device.h"
#include "emulation/acl/executor.h"
#include "logaddexp/logaddexp.h"

// The entries of ascend.cpp, which this library compiles under other names.
extern "C" decltype(aclnnLogAddExpGetWorkspaceSize) simulated_phase_one;
extern "C" decltype(aclnnLogAddExp) simulated_phase_two;

namespace logaddexp::acl {
namespace {

struct Operator {
  std::string_view name;
  void (*function)(const ConstView& x, const ConstView& y, const View& out, Mode mode);
};

constexpr Operator kLogAddExp{"aclnnLogAddExp", logaddexp};
constexpr Operator kLogAddExp2{"aclnnLogAddExp2", logaddexp2};

Executor on_cpu(const Operator& op, const Operands& operands) {
  return {op.name, operands,
          [function = op.function](const Operands& current, void* /*workspace*/) {
            const auto& [x, y, out] = current;
            function(x.view(), y.view(), out.view(), Mode::accurate);
          }};
}

aclnnStatus phase_one(const char* call, const Operator& op, const aclTensor* x, const aclTensor* y,
                      const aclTensor* out, uint64_t* workspace_size, aclOpExecutor** handle) {
  return status_of(call, kAclnn, [&] {
    non_null(workspace_size, "workspaceSize");
    non_null(handle, "executor");
    check_settings();
    if (is_simulated()) throw ArgumentError("the Ascend operator has base e only");
    hand_out(on_cpu(op, read_operands(x, y, out)), workspace_size, handle);
  });
}

}  // namespace
}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor* x, const aclTensor* y,
                                           const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  if (is_simulated()) return simulated_phase_one(x, y, out, workspaceSize, executor);
  return phase_one(__func__, kLogAddExp, x, y, out, workspaceSize, executor);
}

aclnnStatus aclnnLogAddExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream) {
  if (is_simulated()) return simulated_phase_two(workspace, workspaceSize, executor, stream);
  return run_executor(__func__, workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnLogAddExp2GetWorkspaceSize(const aclTensor* x, const aclTensor* y, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return phase_one(__func__, kLogAddExp2, x, y, out, workspaceSize, executor);
}

aclnnStatus aclnnLogAddExp2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                            aclrtStream stream) {
  return run_executor(__func__, workspace, workspaceSize, executor, stream);
}
