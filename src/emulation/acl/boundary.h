// Where exceptions stop: each becomes a status and a message for aclGetRecentErrMsg.
#pragma once

#include "acl/acl_base.h"
#include "cann/status.h"

namespace logaddexp::acl {

constexpr Statuses kRuntime{ACL_ERROR_INVALID_PARAM, ACL_ERROR_INVALID_PARAM,
                            ACL_ERROR_INTERNAL_ERROR};

// This thread's.
Message& unread_message() noexcept;

template <class Body>
int status_of(const char* call, const Statuses& statuses, const Body& body) noexcept {
  try {
    body();
    return ACL_SUCCESS;
  } catch (...) {
    return describe_current_exception(call, statuses, unread_message());
  }
}

}  // namespace logaddexp::acl
