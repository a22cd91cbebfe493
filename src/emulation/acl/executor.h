// What phase one leaves for phase two.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "cann/tensor.h"
#include "emulation/acl/arena.h"
#include "emulation/acl/context.h"

namespace logaddexp::acl {

// What the simulator needs in order to refuse all that CANN's executor would get wrong or refuse.
struct CannState {
  std::array<std::weak_ptr<void*>, 3> addresses;  // CANN reads them from the descriptors
  size_t cache_key;
  bool is_from_cache = false;
  bool uses_ai_cpu = false;
};

// Holds copies, because on the CPU the descriptors may be destroyed before phase two.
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
  std::optional<CannState> cann = {};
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
