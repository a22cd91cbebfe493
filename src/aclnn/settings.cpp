#include "aclnn/settings.h"

#include <cstdlib>
#include <string>
#include <string_view>

#include "aclnn/operands.h"
#include "emulation/acl/device.h"
#include "emulation/acl/npu.h"
#include "logaddexp/logaddexp.h"

namespace logaddexp::acl {
namespace {

std::string_view requested_device() {
  const char* const name = std::getenv("LOGADDEXP_DEVICE");
  return name == nullptr || *name == '\0' ? "cpu" : name;
}

}  // namespace

bool is_simulated() noexcept { return requested_device() == "ascend-sim"; }

const char* device_name() {
  if (is_simulated()) return "ascend-sim";
  if (requested_device() == "cpu") return "cpu";
  throw ArgumentError(
      "LOGADDEXP_DEVICE is \"" + std::string(requested_device()) +
      "\"; the choices are cpu and ascend-sim. For an NPU, link the CANN package instead");
}

int64_t core_count() { return is_simulated() ? npu().vector_cores() : num_threads(); }

// Each of these throws if its variable makes no sense.
void check_settings() {
  device_name();
  requested_mode();
  isa();
  num_threads();
}

}  // namespace logaddexp::acl
