// Where exceptions stop: each becomes a status and a message for aclGetRecentErrMsg.
#pragma once

#include "acl/acl_base.h"
#include "opdev/op_errno.h"

namespace logaddexp::acl {

// The runtime and aclnn number the same failures differently.
struct Statuses {
  int null_pointer;
  int invalid;
  int internal;
};

constexpr Statuses kRuntime{ACL_ERROR_INVALID_PARAM, ACL_ERROR_INVALID_PARAM,
                            ACL_ERROR_INTERNAL_ERROR};
constexpr Statuses kAclnn{ACLNN_ERR_PARAM_NULLPTR, ACLNN_ERR_PARAM_INVALID, ACLNN_ERR_INNER};

int report_current_exception(const char* call, const Statuses& statuses) noexcept;

template <class Body>
int status_of(const char* call, const Statuses& statuses, const Body& body) noexcept {
  try {
    body();
    return ACL_SUCCESS;
  } catch (...) {
    return report_current_exception(call, statuses);
  }
}

}  // namespace logaddexp::acl
