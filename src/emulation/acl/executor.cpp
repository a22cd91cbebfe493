#include "emulation/acl/executor.h"

#include <mutex>
#include <string>
#include <unordered_set>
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

// The calls that have run, other than repeatably. CANN answers phase one of such a call from its
// cache, with an executor that cannot be made repeatable. Guarded by runtime_mutex().
std::unordered_set<size_t>& cached_calls() {
  static auto* const keys = new std::unordered_set<size_t>;
  return *keys;
}

void check_can_repeat(const Executor& executor) {
  const auto refuse = [](const std::string& kind) {
    throw StatusError(ACLNN_ERR_INNER, "an executor " + kind + " cannot be repeatable");
  };
  if (executor.lease.arena != nullptr) refuse("in an arena");
  if (!executor.cann) return;
  if (executor.cann->uses_ai_cpu) refuse("whose cast runs on the AI CPU");
  if (executor.cann->is_from_cache)
    refuse("from CANN's cache, where the same call has run before,");
}

// CANN's executor reads the descriptors in phase two, unless it came from the cache.
void read_addresses(const CannState& cann, bool repeatable, Operands& operands) {
  for (size_t index = 0; index < operands.size(); ++index) {
    Tensor& operand = operands[index];
    const std::shared_ptr<void*> address = cann.addresses[index].lock();
    if (address == nullptr) {
      throw ArgumentError(operand.name +
                          std::string("'s descriptor is gone, and Ascend needs it in phase two"));
    }
    if (*address != operand.storage && !repeatable) {
      throw ArgumentError(
          operand.name +
          std::string(" has a new address, which on Ascend needs a repeatable executor"));
    }
    operand.storage = *address;
  }
}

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
      if (!found.cann) found.operands[range.first + index].storage = address;
    });
    aclSetRawTensorAddr(tensor, address);
  });
}

}  // namespace

void hand_out(Executor executor, uint64_t* workspace_size, aclOpExecutor** handle) {
  const uint64_t needed = executor.workspace_size;
  if (executor.cann) {
    const std::lock_guard lock(runtime_mutex());
    executor.cann->is_from_cache = cached_calls().contains(executor.cann->cache_key);
  }
  *handle = static_cast<aclOpExecutor*>(all<Executor>().add(std::move(executor)));
  *workspace_size = needed;
}

aclnnStatus run_executor(const char* call, void* workspace, uint64_t workspace_size,
                         aclOpExecutor* handle, aclrtStream stream) {
  return status_of(call, kAclnn, [&] {
    if (workspace_size != 0) non_null(workspace, "workspace");
    Executor executor = all<Executor>().get(handle);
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
    if (executor.cann) read_addresses(*executor.cann, executor.repeatable, executor.operands);
    // The client may have changed the addresses since phase one. A device would not notice.
    check_together(executor.operands);
    if (executor.cann && !executor.repeatable) {
      const std::lock_guard lock(runtime_mutex());
      cached_calls().insert(executor.cann->cache_key);
    }
    for (const auto& step : executor.steps) step(executor.operands, workspace);
  });
}

}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return status_of(__func__, kExecutor, [&] {
    all<Executor>().update(executor, [](Executor& found) {
      check_can_repeat(found);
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
