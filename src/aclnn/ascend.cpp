// aclnnLogAddExp and aclnnLogAddExp2 on Ascend. Like CANN's own operators they are composite: phase
// one queues CANN's copies and casts where an input needs them, and then our kernel. The executor
// owns all that phase one creates. The checks are the CPU path's, with the same messages. C++17.
#include <algorithm>
#include <new>
#include <string>

#include "aclnn/operands.h"
#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/contiguous.h"
#include "aclnn_log_add_exp.h"
#include "aclnnop/aclnn_logaddexp2.h"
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

OP_TYPE_REGISTER(LogAddExpInner);
OP_TYPE_REGISTER(LogAddExpBaseTwo);
OP_TYPE_REGISTER(LogAddExpFast);
OP_TYPE_REGISTER(LogAddExpBaseTwoFast);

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

// Row-major, and in the one format that kernels are compiled for.
aclTensor* plain_view(const aclTensor* descriptor, const Tensor& tensor, aclOpExecutor* executor) {
  aclTensor* const view =
      made(executor->CreateView(descriptor, to_shape(tensor.shape), tensor.offset), "CreateView");
  view->SetViewFormat(op::Format::FORMAT_ND);
  view->SetStorageFormat(op::Format::FORMAT_ND);
  view->SetOriginalFormat(op::Format::FORMAT_ND);
  return view;
}

// An axis of stride 0 gets extent 1, so that the kernel broadcasts it and no copy expands it.
const aclTensor* dense_input(const aclTensor* descriptor, const Tensor& input, op::DataType type,
                             aclOpExecutor* executor) {
  const Tensor distinct = input.without_repeats();
  const Dims strides = checked_strides(distinct);
  const int64_t last = input.offset + core::reach_of(input.name, distinct.shape, strides).highest;
  aclTensor* const view = plain_view(descriptor, distinct, executor);
  view->SetViewStrides(op::Strides(strides.begin(), strides.end()));
  // With the whole storage in view, CANN may see a slice, which it copies faster.
  view->SetStorageShape(to_shape(Dims(std::max(last + 1, input.storage_size))));
  const aclTensor* const dense = made(l0op::Contiguous(view, executor), "Contiguous");
  return made(l0op::Cast(dense, type, executor), "Cast");
}

// The kernel writes a strided output in place. It gets the strides as an attribute.
aclnnStatus queue_work(const Call& call, bool is_base_2, const aclTensor* x_descriptor,
                       const aclTensor* y_descriptor, const aclTensor* out_descriptor,
                       aclOpExecutor* executor) {
  const Tensor& result = call.operands[core::kOut];
  if (core::element_count(result.name, result.shape) == 0) return OK;
  const op::DataType type = out_descriptor->GetDataType();
  const aclTensor* x = dense_input(x_descriptor, call.operands[core::kX], type, executor);
  const aclTensor* y = dense_input(y_descriptor, call.operands[core::kY], type, executor);
  aclTensor* out = plain_view(out_descriptor, result, executor);
  const Dims values = result.shape.empty() ? Dims(0) : checked_strides(result);
  const aclIntArray* strides =
      made(executor->AllocIntArray(values.begin(), values.size()), "AllocIntArray");

#define LOGADDEXP_LAUNCH(Type) \
  ADD_TO_LAUNCHER_LIST_AICORE(Type, OP_INPUT(x, y), OP_OUTPUT(out), OP_ATTR(strides))
  if (call.mode == Mode::fast) {
    return is_base_2 ? LOGADDEXP_LAUNCH(LogAddExpBaseTwoFast) : LOGADDEXP_LAUNCH(LogAddExpFast);
  }
  return is_base_2 ? LOGADDEXP_LAUNCH(LogAddExpBaseTwo) : LOGADDEXP_LAUNCH(LogAddExpInner);
#undef LOGADDEXP_LAUNCH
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
  non_null(executor, "executor");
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
  non_null(executor, "executor");
  L2_DFX_PHASE_2(aclnnLogAddExp2);
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
} catch (...) {
  return report_failure("aclnnLogAddExp2");
}
