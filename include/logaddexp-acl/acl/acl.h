// The part of the acl runtime that operator clients use, for machines without CANN. Valid C and
// C++.
#pragma once

#include "acl/acl_base.h"
#include "acl/acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// `configPath` is null, empty, or a readable file whose content is ignored.
aclError aclInit(const char* configPath);
aclError aclFinalize(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
