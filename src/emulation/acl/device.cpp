// Questions about the one device, answered with the host's figures.
#include "emulation/acl/device.h"

#include <unistd.h>

#include <algorithm>
#include <string>

#include "acl/acl_rt.h"
#include "cann/errors.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/context.h"

namespace logaddexp::acl {
namespace {

// 0 where the system does not know.
int64_t system_figure(int name) { return std::max<int64_t>(sysconf(name), 0); }

size_t bytes_in_pages(int name) {
  return static_cast<size_t>(system_figure(name) * system_figure(_SC_PAGESIZE));
}

int64_t capability(aclDeviceInfo info) {
  switch (info) {
    case ACL_DEVICE_INFO_AI_CORE_NUM:
    case ACL_DEVICE_INFO_VECTOR_CORE_NUM:
      return core_count();
    case ACL_DEVICE_INFO_L2_SIZE:
      return system_figure(_SC_LEVEL2_CACHE_SIZE);
    default:
      throw ArgumentError("unknown aclDeviceInfo " + std::to_string(info));
  }
}

}  // namespace
}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclError aclrtGetDevice(int32_t* deviceId) {
  return status_of(__func__, kRuntime, [&] {
    require_context();
    *non_null(deviceId, "deviceId") = 0;
  });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return status_of(__func__, kRuntime, [&] { *non_null(count, "count") = 1; });
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return status_of(__func__, kRuntime, [&] { *non_null(runMode, "runMode") = ACL_HOST; });
}

aclError aclrtSynchronizeDevice() { return status_of(__func__, kRuntime, require_context); }

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value) {
  return status_of(__func__, kRuntime, [&] {
    check_device_id(deviceId);
    *non_null(value, "value") = capability(deviceInfo);
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attr*/, size_t* free, size_t* total) {
  return status_of(__func__, kRuntime, [&] {
    non_null(free, "free");
    non_null(total, "total");
    *free = bytes_in_pages(_SC_AVPHYS_PAGES);
    *total = bytes_in_pages(_SC_PHYS_PAGES);
  });
}

const char* aclrtGetSocName() {
  const char* name = nullptr;
  status_of(__func__, kRuntime, [&] { name = device_name(); });
  return name;
}
