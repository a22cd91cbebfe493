// What phase one leaves for phase two.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "cann/tensor.h"
#include "emulation/acl/arena.h"
#include "emulation/acl/context.h"

namespace logaddexp::acl {

// Holds copies, because the descriptors may be destroyed before phase two.
struct Executor {
  static constexpr const char* kName = "executor";
  static constexpr const char* kGone =
      "has been destroyed, or has run without aclSetAclOpExecutorRepeatable, or its context has "
      "ended";

  std::string_view phase_two;  // the name of the one call that may run it
  Operands operands;
  std::vector<std::function<void(const Operands&, void* workspace)>> steps = {};
  uint64_t workspace_size = 0;
  bool repeatable = false;
  Lease lease = current_lease();
  aclrtContext context = current_context();
};

// Ends phase one.
void hand_out(Executor executor, uint64_t* workspace_size, aclOpExecutor** handle);

// Phase two. Needs no context, even for the default stream: frameworks call it from a thread of
// their own.
aclnnStatus run_executor(const char* call, void* workspace, uint64_t workspace_size,
                         aclOpExecutor* handle, aclrtStream stream);

}  // namespace logaddexp::acl
