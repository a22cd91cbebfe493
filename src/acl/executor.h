// What phase one leaves for phase two.
#pragma once

#include "acl/operands.h"
#include "logaddexp/types.h"

namespace logaddexp::acl {

// Holds copies, because the descriptors may be destroyed before phase two.
struct Executor {
  static constexpr const char* kName = "executor";
  static constexpr const char* kGone =
      "has been destroyed, or has run without aclSetAclOpExecutorRepeatable";

  using Function = void (*)(const ConstView&, const ConstView&, const View&, Mode);

  Function function;
  Operands operands;
  bool repeatable = false;
};

}  // namespace logaddexp::acl
