#include "emulation/acl/context.h"

#include <mutex>
#include <string>

#include "acl/acl_rt.h"
#include "cann/errors.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/device.h"
#include "emulation/acl/event.h"
#include "emulation/acl/executor.h"
#include "emulation/acl/registry.h"
#include "emulation/acl/stream.h"

namespace logaddexp::acl {
namespace {

struct Context {
  static constexpr const char* kName = "context";
  static constexpr const char* kGone = "has been destroyed";
  bool is_default;
};

void end(aclrtContext context) {
  all<Context>().remove(context);
  free_leftovers(context);
}

// The context that all callers of aclrtSetDevice share.
class DefaultContext {
 public:
  aclrtContext retain() {
    const std::lock_guard lock(runtime_mutex());
    if (users_ == 0) handle_ = all<Context>().add({.is_default = true});
    ++users_;
    return handle_;
  }

  void release(bool for_all_users) {
    const std::lock_guard lock(runtime_mutex());
    if (users_ == 0) return;
    users_ = for_all_users ? 0 : users_ - 1;
    if (users_ == 0) end(handle_);
  }

 private:
  int64_t users_ = 0;
  aclrtContext handle_ = nullptr;
};

constinit DefaultContext default_context;
thread_local aclrtContext current = nullptr;

aclError reset_device(const char* call, int32_t id, bool for_all_users) {
  return status_of(call, kRuntime, [&] {
    check_device_id(id);
    default_context.release(for_all_users);
  });
}

}  // namespace

void check_device_id(int64_t id) {
  if (id != 0) {
    throw StatusError(ACL_ERROR_RT_INVALID_DEVICEID,
                      "there is no device " + std::to_string(id) + ", only device 0");
  }
}

aclrtContext current_context() { return all<Context>().contains(current) ? current : nullptr; }

aclrtContext require_context() {
  if (current_context() == nullptr) {
    throw StatusError(ACL_ERROR_RT_CONTEXT_NULL,
                      "this thread has no context: call aclrtSetDevice first");
  }
  return current;
}

void free_leftovers(aclrtContext owner) {
  const auto is_owned = [&](const auto& object) {
    return owner == nullptr || object.context == owner;
  };
  all<Stream>().sweep(is_owned);
  all<Event>().sweep(is_owned);
  all<Executor>().sweep(is_owned);
}

}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclError aclrtSetDevice(int32_t deviceId) {
  return status_of(__func__, kRuntime, [&] {
    check_settings();
    check_device_id(deviceId);
    current = default_context.retain();
  });
}

aclError aclrtResetDevice(int32_t deviceId) { return reset_device(__func__, deviceId, false); }

aclError aclrtResetDeviceForce(int32_t deviceId) { return reset_device(__func__, deviceId, true); }

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return status_of(__func__, kRuntime, [&] {
    non_null(context, "context");
    check_settings();
    check_device_id(deviceId);
    *context = current = all<Context>().add({.is_default = false});
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return status_of(__func__, kRuntime, [&] {
    if (all<Context>().get(context).is_default) {
      throw logaddexp::ArgumentError("the default context is released by aclrtResetDevice");
    }
    end(context);
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return status_of(__func__, kRuntime, [&] {
    all<Context>().get(context);
    current = context;
  });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return status_of(__func__, kRuntime, [&] { *non_null(context, "context") = require_context(); });
}
