// No work is ever pending, so recording an event is reading the clock.
#pragma once

#include <chrono>
#include <optional>

#include "acl/acl_base.h"

namespace logaddexp::acl {

using Clock = std::chrono::steady_clock;

struct Event {
  static constexpr const char* kName = "event";
  static constexpr const char* kGone =
      "has been destroyed, or its context has been destroyed or reset";
  aclrtContext context;
  bool resettable;
  std::optional<Clock::time_point> recorded;
};

}  // namespace logaddexp::acl
