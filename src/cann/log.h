#pragma once

#include "aclnn/acl_meta.h"

// How CANN's generated code reports errors: to its log and to aclGetRecentErrMsg. No installed
// header declares it, and unlike the rest of its library it has C++ linkage.
void NnopbaseOpLogE(aclnnStatus code, const char* expression);
