// There is nothing to start, but a client sees the statuses that CANN would give it.
#include <unistd.h>

#include <atomic>
#include <string>

#include "acl/acl.h"
#include "aclnn/aclnn_base.h"
#include "cann/errors.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/context.h"
#include "emulation/acl/device.h"

namespace logaddexp::acl {
namespace {

enum class State { untouched, initialized, finalized };
std::atomic<State> state{State::untouched};

void check_config(const char* path, int status) {
  if (path != nullptr && *path != '\0' && access(path, R_OK) != 0) {
    throw StatusError(status, std::string("cannot read the configuration file ") + path);
  }
}

}  // namespace
}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclError aclInit(const char* configPath) {
  return status_of(__func__, kRuntime, [&] {
    check_settings();
    check_config(configPath, ACL_ERROR_INVALID_FILE);
    if (state.exchange(State::initialized) == State::initialized) {
      throw StatusError(ACL_ERROR_REPEAT_INITIALIZE, "acl is already initialized");
    }
  });
}

aclError aclFinalize() {
  return status_of(__func__, kRuntime, [] {
    if (state.exchange(State::finalized) == State::finalized) {
      throw StatusError(ACL_ERROR_REPEAT_FINALIZE, "acl is already finalized");
    }
    free_leftovers(nullptr);
  });
}

aclnnStatus aclnnInit(const char* configPath) {
  return status_of(__func__, kAclnn, [&] {
    check_settings();
    check_config(configPath, ACLNN_ERR_PARAM_INVALID);
  });
}

aclnnStatus aclnnFinalize() { return ACLNN_SUCCESS; }
