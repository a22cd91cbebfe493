// aclnnLogAddExp and aclnnLogAddExp2 on Ascend. Like CANN's own operators they are composite: phase
// one queues CANN's copies and casts where an input needs them, and then our kernel. The executor
// owns all that phase one creates. The checks are the CPU path's, with the same messages. C++17.
#include <algorithm>
#include <new>
#include <string>

#include "aclnn/operands.h"
#include "aclnn_log_add_exp.h"
#include "aclnnop/aclnn_logaddexp2.h"
#include "cann/builtins.h"
#include "cann/errors.h"
#include "cann/log.h"
#include "cann/status.h"
#include "core/pairwise.h"
#include "core/shape.h"
#include "opdev/make_op_executor.h"
#include "opdev/op_dfx.h"

using namespace op;  // CANN's macros expect it

namespace logaddexp::acl {
namespace {

// L0_DFX names the launch in profiles and dumps. It has to stand in a function of that name.
#define LOGADDEXP_OPERATOR(Type)                                              \
  OP_TYPE_REGISTER(Type);                                                     \
  aclnnStatus Type(const aclTensor* x, const aclTensor* y, aclTensor* out,    \
                   const aclIntArray* out_strides, aclOpExecutor* executor) { \
    L0_DFX(Type, x, y, out, out_strides);                                     \
    return ADD_TO_LAUNCHER_LIST_AICORE(Type, OP_INPUT(x, y), OP_OUTPUT(out),  \
                                       OP_ATTR(out_strides));                 \
  }
LOGADDEXP_OPERATOR(LogAddExpInner)
LOGADDEXP_OPERATOR(LogAddExpBaseTwo)
LOGADDEXP_OPERATOR(LogAddExpFast)
LOGADDEXP_OPERATOR(LogAddExpBaseTwoFast)
#undef LOGADDEXP_OPERATOR

// CANN has logged the cause of a null.
template <class T>
T* made(T* object, const char* what) {
  if (object == nullptr) throw StatusError(ACLNN_ERR_INNER_NULLPTR, std::string(what) + " failed");
  return object;
}

// CANN documents strides as non-negative. Those of an axis of extent 1 mean nothing.
Dims checked_strides(const Tensor& tensor) {
  Dims strides = core::strides_or_dense(tensor.name, tensor.shape, tensor.strides);
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (tensor.shape[axis] == 1) strides[axis] = 1;
    if (strides[axis] < 0) {
      throw ArgumentError(std::string(tensor.name) + " has strides " +
                          core::to_string(tensor.strides) +
                          ", and Ascend takes no negative stride");
    }
  }
  return strides;
}

op::Shape to_shape(const Dims& dims) {
  op::Shape shape;
  for (const int64_t extent : dims) shape.AppendDim(extent);
  return shape;
}

// One by one: given two iterators, CANN's constructor leaves the vector uninitialised.
op::Strides to_strides(const Dims& dims) {
  op::Strides strides;
  for (const int64_t stride : dims) strides.push_back(stride);
  return strides;
}

// Row-major, and in the one format that kernels are compiled for.
aclTensor* plain_view(const aclTensor* descriptor, const Tensor& tensor, aclOpExecutor* executor) {
  aclTensor* const view =
      made(executor->CreateView(descriptor, to_shape(tensor.shape), tensor.offset), "CreateView");
  view->SetViewFormat(op::Format::FORMAT_ND);
  view->SetStorageFormat(op::Format::FORMAT_ND);
  view->SetOriginalFormat(op::Format::FORMAT_ND);
  return view;
}

const aclTensor* row_major(const aclTensor* descriptor, const Tensor& input,
                           aclOpExecutor* executor) {
  const Dims strides = checked_strides(input);
  aclTensor* const view = plain_view(descriptor, input, executor);
  if (input.is_row_major()) return view;
  view->SetViewStrides(to_strides(strides));
  // With the whole storage in view, CANN may see a slice, which it copies faster.
  const int64_t last = input.offset + core::reach_of(input.name, input.shape, strides).highest;
  view->SetStorageShape(to_shape(Dims(std::max(last + 1, input.storage_size))));
  return made(queue_row_major_copy(view, executor), "Contiguous");
}

// An axis of stride 0 gets extent 1, so that the kernel broadcasts it and no copy expands it.
const aclTensor* kernel_input(const aclTensor* descriptor, const Tensor& input, aclDataType type,
                              aclOpExecutor* executor) {
  const aclTensor* const dense = row_major(descriptor, input.without_repeats(), executor);
  return input.type == type ? dense : made(queue_cast(dense, type, executor), "Cast");
}

// The kernel writes a strided output in place. It gets the strides as an attribute.
aclnnStatus queue_work(const Call& call, bool is_base_2, const aclTensor* x_descriptor,
                       const aclTensor* y_descriptor, const aclTensor* out_descriptor,
                       aclOpExecutor* executor) {
  const Tensor& result = call.operands[core::kOut];
  if (core::element_count(result.name, result.shape) == 0) return OK;
  const aclTensor* x = kernel_input(x_descriptor, call.operands[core::kX], result.type, executor);
  const aclTensor* y = kernel_input(y_descriptor, call.operands[core::kY], result.type, executor);
  aclTensor* out = plain_view(out_descriptor, result, executor);
  const Dims values = result.shape.empty() ? Dims(0) : checked_strides(result);
  const aclIntArray* strides =
      made(executor->AllocIntArray(values.begin(), values.size()), "AllocIntArray");
  const auto accurate = is_base_2 ? LogAddExpBaseTwo : LogAddExpInner;
  const auto fast = is_base_2 ? LogAddExpBaseTwoFast : LogAddExpFast;
  return (call.mode == Mode::fast ? fast : accurate)(x, y, out, strides, executor);
}

aclnnStatus make_executor(const Call& call, bool is_base_2, const aclTensor* x, const aclTensor* y,
                          const aclTensor* out, uint64_t* workspace_size, aclOpExecutor** handle) {
  auto executor = CREATE_EXECUTOR();
  if (executor.get() == nullptr) throw std::bad_alloc();
  const aclnnStatus status = queue_work(call, is_base_2, x, y, out, executor.get());
  if (status != OK) throw StatusError(status, "the kernel could not be queued");
  const uint64_t needed = executor->GetWorkspaceSize();
  executor.ReleaseTo(handle);
  *workspace_size = needed;
  return OK;
}

// CANN would check the workspace too, but then destroy the executor, which the client may try
// again.
void check_phase_two(const void* workspace, uint64_t workspace_size,
                     const aclOpExecutor* executor) {
  non_null(executor, "executor");
  if (workspace_size != 0) non_null(workspace, "workspace");
}

// For a catch block.
aclnnStatus report_failure(const char* name) {
  Message message;
  const int status = describe_current_exception(name, kAclnn, message);
  NnopbaseOpLogE(status, message.data());
  return status;
}

}  // namespace
}  // namespace logaddexp::acl

using namespace logaddexp::acl;

// CANN's macros insist on standing in the entries themselves. That of phase one returns at once if
// it has cached a call with the same arguments, so the checks come first and the mode is among
// them.

aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor* x, const aclTensor* y,
                                           const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) try {
  const Call call = read_call(x, y, out, workspaceSize, executor);
  const bool is_fast = call.mode == logaddexp::Mode::fast;
  L2_DFX_PHASE_1(aclnnLogAddExp, DFX_IN(x, y, is_fast), DFX_OUT(out));
  return make_executor(call, false, x, y, out, workspaceSize, executor);
} catch (...) {
  return report_failure("aclnnLogAddExpGetWorkspaceSize");
}

aclnnStatus aclnnLogAddExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream) try {
  check_phase_two(workspace, workspaceSize, executor);
  L2_DFX_PHASE_2(aclnnLogAddExp);
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
} catch (...) {
  return report_failure("aclnnLogAddExp");
}

aclnnStatus aclnnLogAddExp2GetWorkspaceSize(const aclTensor* x, const aclTensor* y, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) try {
  const Call call = read_call(x, y, out, workspaceSize, executor);
  const bool is_fast = call.mode == logaddexp::Mode::fast;
  L2_DFX_PHASE_1(aclnnLogAddExp2, DFX_IN(x, y, is_fast), DFX_OUT(out));
  return make_executor(call, true, x, y, out, workspaceSize, executor);
} catch (...) {
  return report_failure("aclnnLogAddExp2GetWorkspaceSize");
}

aclnnStatus aclnnLogAddExp2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                            aclrtStream stream) try {
  check_phase_two(workspace, workspaceSize, executor);
  L2_DFX_PHASE_2(aclnnLogAddExp2);
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
} catch (...) {
  return report_failure("aclnnLogAddExp2");
}
