// The two phases of aclnnLogAddExp and aclnnLogAddExp2, on the device that LOGADDEXP_DEVICE names.
#include <string_view>
#include <utility>

#include "aclnn/operands.h"
#include "aclnn/settings.h"
#include "aclnn_log_add_exp.h"
#include "aclnnop/aclnn_logaddexp2.h"
#include "core/shape.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/dense_copy.h"
#include "emulation/acl/device.h"
#include "emulation/acl/executor.h"
#include "logaddexp/logaddexp.h"

// The entries of ascend.cpp, which this library compiles under other names.
extern "C" decltype(aclnnLogAddExpGetWorkspaceSize) simulated_phase_one;
extern "C" decltype(aclnnLogAddExp) simulated_phase_two;
extern "C" decltype(aclnnLogAddExp2GetWorkspaceSize) simulated_phase_one_in_base_2;
extern "C" decltype(aclnnLogAddExp2) simulated_phase_two_in_base_2;

namespace logaddexp::acl {
namespace {

struct Operator {
  std::string_view name;
  void (*function)(const ConstView& x, const ConstView& y, const View& out, Mode mode);
};

constexpr Operator kLogAddExp{"aclnnLogAddExp", logaddexp};
constexpr Operator kLogAddExp2{"aclnnLogAddExp2", logaddexp2};

// With the padding that keeps the next copy aligned.
uint64_t bytes_to_cast(const Tensor& input, const Tensor& out) {
  constexpr uint64_t kAlignment = 512;
  if (input.type == out.type || core::element_count(out.name, out.shape) == 0) return 0;
  const uint64_t bytes = bytes_of_copy(input.without_repeats().shape, out.type);
  return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

// Advances `workspace` past any copy that it makes.
ConstView cast_like(const Tensor& out, const Tensor& input, char*& workspace) {
  if (input.type == out.type) return input.view();
  const Tensor distinct = input.without_repeats();
  Dims strides = core::strides_or_dense(input.name, distinct.shape, {});
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (distinct.shape[axis] == 1) strides[axis] = 0;
  }
  copy_densely(distinct, out.type, workspace);
  return {std::exchange(workspace, workspace + bytes_to_cast(input, out)), out.dtype(), input.shape,
          strides};
}

Executor on_cpu(const Operator& op, const Call& call) {
  const auto compute = [function = op.function, mode = call.mode](const Operands& current,
                                                                  void* workspace) {
    const auto& [x, y, out] = current;
    if (core::element_count(out.name, out.shape) == 0) return;
    char* unused = static_cast<char*>(workspace);
    const ConstView first = cast_like(out, x, unused);
    function(first, cast_like(out, y, unused), out.view(), mode);
  };
  const auto& [x, y, out] = call.operands;
  return {op.name, call.operands, {compute}, bytes_to_cast(x, out) + bytes_to_cast(y, out)};
}

aclnnStatus phase_one(const char* call, const Operator& op, const aclTensor* x, const aclTensor* y,
                      const aclTensor* out, uint64_t* workspace_size, aclOpExecutor** handle) {
  return status_of(call, kAclnn, [&] {
    check_settings();
    hand_out(on_cpu(op, read_call(x, y, out, workspace_size, handle)), workspace_size, handle);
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
  if (is_simulated()) return simulated_phase_one_in_base_2(x, y, out, workspaceSize, executor);
  return phase_one(__func__, kLogAddExp2, x, y, out, workspaceSize, executor);
}

aclnnStatus aclnnLogAddExp2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                            aclrtStream stream) {
  if (is_simulated())
    return simulated_phase_two_in_base_2(workspace, workspaceSize, executor, stream);
  return run_executor(__func__, workspace, workspaceSize, executor, stream);
}
