// The logsumexp of each prefix, or of each suffix; and a vector's products with its Jacobian.
#pragma once

#include "core/call.h"

namespace logaddexp::ops {

struct LogCumSumExp {
  static constexpr core::Driver kDriver = core::Driver::scan;
  static constexpr core::Parameter kParameters[] = {{"x", core::Role::values},
                                                    {"out", core::Role::term_output}};
};

struct LogCumSumExpTangent {
  static constexpr core::Driver kDriver = core::Driver::scan;
  static constexpr core::Parameter kParameters[] = {{"x", core::Role::values},
                                                    {"step", core::Role::term_input},
                                                    {"out", core::Role::term_output}};
};

struct LogCumSumExpBackward {
  static constexpr core::Driver kDriver = core::Driver::scan;
  static constexpr core::Parameter kParameters[] = {{"x", core::Role::values},
                                                    {"grad", core::Role::term_input},
                                                    {"grad_x", core::Role::term_output}};
};

}  // namespace logaddexp::ops
