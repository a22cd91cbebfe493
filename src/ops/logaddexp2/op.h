// logaddexp in base 2.
#pragma once

#include "ops/logaddexp/op.h"

namespace logaddexp::ops {

struct LogAddExp2 : LogOfSum<Base::two> {
  static constexpr const char* kName = "logaddexp2";
  static constexpr const char* kDoc = "log2(2**x1 + 2**x2), elementwise.";
};

}  // namespace logaddexp::ops
