// With z = x / temperature: log_softmax is z - logsumexp(z), and softmax is e to that power.
#pragma once

#include "core/call.h"

namespace logaddexp::ops {

template <bool kIsLog>
struct Normalise {
  static constexpr core::Driver kDriver = core::Driver::reduce_then_map;
  static constexpr core::Parameter kParameters[] = {
      {"x", core::Role::values}, core::kWhereParameter, {"out", core::Role::term_output}};
};

template <bool kIsLog>
struct NormaliseBackward {
  static constexpr core::Driver kDriver = core::Driver::reduce_then_map;
  static constexpr core::Parameter kParameters[] = {{"x", core::Role::values},
                                                    core::kWhereParameter,
                                                    {"grad", core::Role::term_input},
                                                    core::gradient_of(0, "grad_x")};
};

using Softmax = Normalise<false>;
using LogSoftmax = Normalise<true>;
using SoftmaxBackward = NormaliseBackward<false>;
using LogSoftmaxBackward = NormaliseBackward<true>;

}  // namespace logaddexp::ops
