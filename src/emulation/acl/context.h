// A context owns the streams, events and executors that are made in it. A client that forgets to
// set one fails as on an NPU.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"

namespace logaddexp::acl {

void check_device_id(int64_t id);

// The calling thread's. If it has none, the first gives null and the second throws.
aclrtContext current_context();
aclrtContext require_context();

// Frees what the context owns or, given null, every stream, event and executor.
void free_leftovers(aclrtContext owner);

}  // namespace logaddexp::acl
