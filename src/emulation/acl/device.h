// What the runtime has to be told about its one device. The library built on it defines these.
#pragma once

#include <cstdint>

namespace logaddexp::acl {

// Throws an Error that names the choices if an environment variable makes no sense.
void check_settings();

const char* device_name();

int64_t core_count();

}  // namespace logaddexp::acl
