// Streams never hold work, because each call finishes its own.
#pragma once

#include "acl/acl_base.h"

namespace logaddexp::acl {

struct Stream {
  static constexpr const char* kName = "stream";
  static constexpr const char* kGone =
      "has been destroyed, or its context has been destroyed or reset";
  aclrtContext context;
};

// Throws unless `stream` exists, or is null while the thread has a context.
void check_stream(aclrtStream stream);

}  // namespace logaddexp::acl
