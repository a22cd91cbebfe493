#include "acl/settings.h"

#include <cstdlib>
#include <string>
#include <string_view>

#include "logaddexp/logaddexp.h"

namespace logaddexp::acl {

const char* device_name() {
  const char* const name = std::getenv("LOGADDEXP_DEVICE");
  if (name == nullptr || *name == '\0' || std::string_view(name) == "cpu") return "cpu";
  throw Error(std::string("LOGADDEXP_DEVICE is \"") + name + "\"; the only choice is cpu");
}

void check_settings() {
  device_name();
  isa();
  num_threads();
}

}  // namespace logaddexp::acl
