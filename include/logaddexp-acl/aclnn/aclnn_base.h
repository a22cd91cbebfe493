// Start-up for programs that call only aclnn operators. May be combined with aclInit.
#pragma once

#include "aclnn/acl_meta.h"

extern "C" {
#pragma GCC visibility push(default)

aclnnStatus aclnnInit(const char* configPath);
aclnnStatus aclnnFinalize();

#pragma GCC visibility pop
}
