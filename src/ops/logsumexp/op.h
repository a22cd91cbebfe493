// log(sum of e^x) over the axes, perhaps with weights; its backward passes; and the sum before its
// logarithm is taken.
#pragma once

#include "core/call.h"

namespace logaddexp::ops {

// Without a sign, a negative sum gives NaN.
struct LogSumExp {
  static constexpr core::Driver kDriver = core::Driver::reduce;
  enum : size_t { kX, kWeights, kWhere, kOut, kSign };
  static constexpr core::Parameter kParameters[] = {
      {"x", core::Role::values},
      {"weights", core::Role::weights, core::kOptional},
      core::kWhereParameter,
      {"out", core::Role::row_output},
      {"sign", core::Role::row_output, core::kOptional}};
};

// For callers that hold only a part of each row, on the CPU. `out` is dense, with a last axis for
// the doubles of a row::PartialSum.
struct PartialSum {
  static constexpr core::Driver kDriver = core::Driver::reduce;
  static constexpr core::Parameter kParameters[] = {
      {"x", core::Role::values},
      {"weights", core::Role::weights, core::kOptional},
      core::kWhereParameter,
      {.name = "out", .role = core::Role::row_output, .record = 5}};
};

struct LogSumExpBackward {
  static constexpr core::Driver kDriver = core::Driver::reduce_then_map;
  static constexpr core::Parameter kParameters[] = {
      {"x", core::Role::values}, {"grad", core::Role::row_input}, core::gradient_of(0, "grad_x")};
};

struct WeightedLogSumExpBackward {
  static constexpr core::Driver kDriver = core::Driver::reduce_then_map;
  enum : size_t { kX, kWeights, kGrad, kGradX, kGradWeights };
  static constexpr core::Parameter kParameters[] = {{"x", core::Role::values},
                                                    {"weights", core::Role::weights},
                                                    {"grad", core::Role::row_input},
                                                    core::gradient_of(kX, "grad_x"),
                                                    core::gradient_of(kWeights, "grad_weights")};
};

}  // namespace logaddexp::ops
