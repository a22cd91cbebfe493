#include "emulation/acl/int_array.h"

#include "aclnn_log_add_exp_inner.h"
#include "emulation/acl/boundary.h"

using namespace logaddexp::acl;

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  aclIntArray* array = nullptr;
  status_of(__func__, kAclnn, [&] { array = new aclIntArray{{value, value + size}}; });
  return array;
}

aclnnStatus aclDestroyIntArray(const aclIntArray* array) {
  delete array;
  return OK;
}
