// The matrix product of logarithms, and its backward pass. Both modes give the same results.
#pragma once

#include "core/call.h"

namespace logaddexp::ops {

struct LogMatMulExp {
  static constexpr core::Driver kDriver = core::Driver::product;
  static constexpr core::Parameter kParameters[] = {
      {"a", core::Role::values}, {"b", core::Role::addends}, {"out", core::Role::row_output}};
};

struct LogMatMulExpBackward {
  static constexpr core::Driver kDriver = core::Driver::product;
  static constexpr core::Parameter kParameters[] = {{"a", core::Role::values},
                                                    {"b", core::Role::addends},
                                                    {"grad", core::Role::row_input},
                                                    core::gradient_of(0, "grad_a"),
                                                    core::gradient_of(1, "grad_b")};
};

}  // namespace logaddexp::ops
