#include "acl/settings.h"

#include <cstdlib>
#include <string>
#include <string_view>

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
  throw Error("LOGADDEXP_DEVICE is \"" + std::string(requested_device()) +
              "\"; the choices are cpu and ascend-sim. For an NPU, link the CANN package instead");
}

void check_settings() {
  device_name();
  isa();
  num_threads();
}

}  // namespace logaddexp::acl
