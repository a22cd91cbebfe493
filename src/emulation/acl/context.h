// Contexts hold nothing here. They are tracked so that a client that forgets one fails as on an
// NPU.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"

namespace logaddexp::acl {

void check_device_id(int64_t id);

bool context_exists(aclrtContext context);

// The calling thread's current context. Throws if it has none.
aclrtContext require_context();

}  // namespace logaddexp::acl
