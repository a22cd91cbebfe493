// The environment variables that choose where and how operators run.
#pragma once

namespace logaddexp::acl {

// Whether LOGADDEXP_DEVICE names the Ascend simulator.
bool is_simulated() noexcept;

}  // namespace logaddexp::acl
