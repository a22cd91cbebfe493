// From exceptions to status codes. C++17.
#pragma once

#include <array>

#include "opdev/op_errno.h"

namespace logaddexp::acl {

// The runtime and aclnn number the same failures differently.
struct Statuses {
  int null_pointer;
  int invalid;
  int internal;
};

constexpr Statuses kAclnn{ACLNN_ERR_PARAM_NULLPTR, ACLNN_ERR_PARAM_INVALID, ACLNN_ERR_INNER};

// Not a std::string: reporting has to work without memory, and in a client's static destructors.
using Message = std::array<char, 2048>;

// For a catch block. Writes "call: cause" and returns the status.
int describe_current_exception(const char* call, const Statuses& statuses,
                               Message& message) noexcept;

}  // namespace logaddexp::acl
