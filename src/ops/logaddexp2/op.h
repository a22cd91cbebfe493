// logaddexp in base 2.
#pragma once

#include "ops/logaddexp/op.h"

namespace logaddexp::ops {

struct LogAddExp2 : LogOfSum<Base::two> {
  static constexpr const char* kName = "logaddexp2";
};

}  // namespace logaddexp::ops
