// aclnnLogAddExp on Ascend: a front for the functions that CANN generates from LogAddExpInner.
// It validates with the CPU path's code, so both give the same statuses and messages. C++17.
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "aclnn/operands.h"
#include "aclnn_log_add_exp.h"
#include "aclnn_log_add_exp_inner.h"
#include "cann/errors.h"
#include "cann/log.h"
#include "cann/status.h"
#include "core/pairwise.h"
#include "core/shape.h"

namespace logaddexp::acl {
namespace {

struct Destroy {
  void operator()(const aclTensor* tensor) const { aclDestroyTensor(tensor); }
  void operator()(const aclIntArray* array) const { aclDestroyIntArray(array); }
};

template <class T>
using Owned = std::unique_ptr<T, Destroy>;

template <class T>
Owned<T> own(T* created) {
  if (created == nullptr) throw std::bad_alloc();
  return Owned<T>(created);
}

// CANN documents strides as non-negative. Those of an axis of extent 1 mean nothing.
Dims checked_strides(const Tensor& tensor) {
  Dims strides = core::strides_or_dense(tensor.name, tensor.shape, tensor.strides);
  const bool empty = core::element_count(tensor.name, tensor.shape) == 0;
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (empty || tensor.shape[axis] == 1) strides[axis] = 1;
    if (strides[axis] < 0) {
      throw ArgumentError(std::string(tensor.name) + " has strides " +
                          core::to_string(tensor.strides) +
                          ", and Ascend takes no negative stride");
    }
  }
  return strides;
}

// CANN would expand an axis of stride 0 into the workspace. With extent 1 the kernel broadcasts it.
// Null if there is no such axis.
Owned<aclTensor> without_repeats(const Tensor& input, const aclTensor* descriptor) {
  const Dims strides = checked_strides(input);
  Dims shape = input.shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (strides[axis] == 0) shape[axis] = 1;
  }
  if (shape == input.shape) return nullptr;
  aclDataType type = ACL_DT_UNDEFINED;
  aclGetDataType(descriptor, &type);
  const int64_t storage = input.offset + core::reach_of(input.name, shape, strides).highest + 1;
  return own(aclCreateTensor(shape.begin(), shape.size(), type, strides.begin(), input.offset,
                             ACL_FORMAT_ND, &storage, 1, input.storage));
}

// Null for a row-major output, which is the attribute's default.
Owned<aclIntArray> strides_attribute(const Tensor& out) {
  const Dims strides = checked_strides(out);
  Tensor row_major = out;
  row_major.strides = {};
  if (strides == checked_strides(row_major)) return nullptr;
  return own(aclCreateIntArray(strides.begin(), strides.size()));
}

// What we pass to the generated function besides the caller's arguments.
struct Extras {
  Owned<aclTensor> x;
  Owned<aclTensor> y;
  Owned<aclIntArray> out_strides;
};

// An executor may read them whenever it runs: descriptors to copy strided inputs, the attribute for
// its logs and dumps. We cannot see it being destroyed, but CANN reuses executors, so ours go when
// its address returns.
void keep_for(const aclOpExecutor* executor, Extras extras) {
  static std::mutex mutex;
  static auto& kept = *new std::unordered_map<const aclOpExecutor*, Extras>;
  const std::lock_guard<std::mutex> lock(mutex);
  kept[executor] = std::move(extras);
}

aclnnStatus phase_one(const aclTensor* x, const aclTensor* y, const aclTensor* out,
                      uint64_t* workspace_size, aclOpExecutor** executor) {
  non_null(workspace_size, "workspaceSize");
  non_null(executor, "executor");
  const Operands operands = read_operands(x, y, out);
  Extras extras{without_repeats(operands[core::kX], x), without_repeats(operands[core::kY], y),
                strides_attribute(operands[core::kOut])};
  const aclnnStatus status = aclnnLogAddExpInnerGetWorkspaceSize(
      extras.x ? extras.x.get() : x, extras.y ? extras.y.get() : y, extras.out_strides.get(), out,
      workspace_size, executor);
  if (status == OK && (extras.x || extras.y || extras.out_strides)) {
    keep_for(*executor, std::move(extras));
  }
  return status;
}

}  // namespace
}  // namespace logaddexp::acl

aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor* x, const aclTensor* y,
                                           const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  namespace acl = logaddexp::acl;
  try {
    return acl::phase_one(x, y, out, workspaceSize, executor);
  } catch (...) {
    acl::Message message;
    const int status =
        acl::describe_current_exception("aclnnLogAddExpGetWorkspaceSize", acl::kAclnn, message);
    NnopbaseOpLogE(status, message.data());
    return status;
  }
}

aclnnStatus aclnnLogAddExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream) {
  if (executor == nullptr) {
    NnopbaseOpLogE(ACLNN_ERR_PARAM_NULLPTR, "aclnnLogAddExp: executor is null");
    return ACLNN_ERR_PARAM_NULLPTR;
  }
  return aclnnLogAddExpInner(workspace, workspaceSize, executor, stream);
}
