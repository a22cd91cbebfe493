#include "emulation/acl/executor.h"

#include <string>
#include <utility>

#include "aclnn/acl_meta.h"
#include "cann/errors.h"
#include "core/pairwise.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/registry.h"
#include "emulation/acl/stream.h"

namespace logaddexp::acl {
namespace {

// CANN gives these calls a status of their own for a null pointer.
constexpr Statuses kExecutor{ACLNN_ERR_INNER_NULLPTR, kAclnn.invalid, kAclnn.internal};

struct OperandRange {
  size_t first;
  size_t count;
};

constexpr OperandRange kInputs{core::kX, 2};
constexpr OperandRange kOutputs{core::kOut, 1};
constexpr OperandRange kInputsAndOutputs{core::kX, 3};

// Phase two checks the address, since only then are all three final.
aclnnStatus set_address(const char* call, OperandRange range, aclOpExecutor* executor, size_t index,
                        aclTensor* tensor, void* address) {
  return status_of(call, kExecutor, [&] {
    non_null(tensor, "tensor");
    all<Executor>().update(executor, [&](Executor& found) {
      if (index >= range.count) {
        throw ArgumentError("index is " + std::to_string(index) + ", but must be below " +
                            std::to_string(range.count));
      }
      found.operands[range.first + index].storage = address;
    });
    aclSetRawTensorAddr(tensor, address);
  });
}

}  // namespace

void hand_out(Executor executor, uint64_t* workspace_size, aclOpExecutor** handle) {
  const uint64_t needed = executor.workspace_size;
  *handle = static_cast<aclOpExecutor*>(all<Executor>().add(std::move(executor)));
  *workspace_size = needed;
}

aclnnStatus run_executor(const char* call, void* workspace, uint64_t workspace_size,
                         aclOpExecutor* handle, aclrtStream stream) {
  return status_of(call, kAclnn, [&] {
    if (workspace_size != 0) non_null(workspace, "workspace");
    const Executor executor = all<Executor>().get(handle);
    if (executor.lease.has_ended()) throw ArgumentError("the executor's arena has been recycled");
    if (executor.lease.arena != nullptr) current_lease() = executor.lease;  // for ReleaseHugeMem
    if (executor.phase_two != call) throw ArgumentError("the executor was made for the other base");
    if (workspace_size < executor.workspace_size) {
      throw ArgumentError("the workspace has " + std::to_string(workspace_size) + " bytes of the " +
                          std::to_string(executor.workspace_size) + " needed");
    }
    if (executor.workspace_size != 0 &&
        reinterpret_cast<uintptr_t>(workspace) % sizeof(float) != 0) {
      throw ArgumentError("the workspace is not aligned to 4 bytes");
    }
    if (stream != nullptr) check_stream(stream);
    if (!executor.repeatable) all<Executor>().remove(handle);
    // The client may have changed the addresses since phase one. A device would not notice.
    check_together(executor.operands);
    for (const auto& step : executor.steps) step(executor.operands, workspace);
  });
}

}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return status_of(__func__, kExecutor, [&] {
    all<Executor>().update(executor, [](Executor& found) {
      if (found.lease.arena != nullptr) {
        throw StatusError(ACLNN_ERR_INNER, "an executor in an arena cannot be repeatable");
      }
      found.repeatable = true;
    });
  });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  return status_of(__func__, kExecutor, [&] { all<Executor>().remove(executor); });
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                  void* addr) {
  return set_address(__func__, kInputs, executor, index, tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                   void* addr) {
  return set_address(__func__, kOutputs, executor, index, tensor, addr);
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return set_address(__func__, kInputsAndOutputs, executor, index, tensor, addr);
}

aclnnStatus AclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                  void* addr) {
  return set_address(__func__, kInputs, executor, index, tensor, addr);
}

aclnnStatus AclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                   void* addr) {
  return set_address(__func__, kOutputs, executor, index, tensor, addr);
}

aclnnStatus AclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return set_address(__func__, kInputsAndOutputs, executor, index, tensor, addr);
}
