// The environment variables that choose where and how operators run.
#pragma once

namespace logaddexp::acl {

// Throws an Error naming the choices if LOGADDEXP_DEVICE, LOGADDEXP_ISA or LOGADDEXP_NUM_THREADS
// makes no sense.
void check_settings();

// The value of LOGADDEXP_DEVICE, or its default.
const char* device_name();

// Whether that is the Ascend simulator.
bool is_simulated() noexcept;

}  // namespace logaddexp::acl
