// A path takes one state at each step. Its score is the sum of its start, emissions, transitions
// and end. These operations add up e^score over all paths, or find the best path.
#pragma once

#include "core/call.h"

// The inputs that every chain starts with, in the order of core::Chain::Operand.
#define LOGADDEXP_CHAIN_INPUTS                                             \
  {"emissions", core::Role::values}, {"transitions", core::Role::addends}, \
      {"start", core::Role::addends, core::kOptional},                     \
      {"end", core::Role::addends, core::kOptional}, {                     \
    "lengths", core::Role::where, core::kOptional, core::Kind::index       \
  }

namespace logaddexp::ops {

struct ChainLogSumExp {
  static constexpr core::Driver kDriver = core::Driver::chain;
  static constexpr core::Parameter kParameters[] = {LOGADDEXP_CHAIN_INPUTS,
                                                    {"out", core::Role::row_output}};
};

struct ChainLogSumExpBackward {
  static constexpr core::Driver kDriver = core::Driver::chain;
  static constexpr core::Parameter kParameters[] = {LOGADDEXP_CHAIN_INPUTS,
                                                    {"grad", core::Role::row_input},
                                                    core::gradient_of(0, "grad_emissions"),
                                                    core::gradient_of(1, "grad_transitions"),
                                                    core::gradient_of(2, "grad_start"),
                                                    core::gradient_of(3, "grad_end")};
};

// The marginals and the counts are the gradients of the emissions and the transitions, for a
// cotangent of 1.
struct ChainMarginals {
  static constexpr core::Driver kDriver = core::Driver::chain;
  static constexpr core::Parameter kParameters[] = {
      LOGADDEXP_CHAIN_INPUTS,
      {"out", core::Role::row_output},
      {"marginals", core::Role::term_output, core::kOptional, core::Kind::real, 0},
      {"counts", core::Role::term_output, core::kOptional, core::Kind::real, 1}};
};

struct ChainViterbi {
  static constexpr core::Driver kDriver = core::Driver::chain;
  static constexpr core::Parameter kParameters[] = {
      LOGADDEXP_CHAIN_INPUTS,
      {"out", core::Role::row_output},
      {"path", core::Role::term_output, false, core::Kind::index}};
};

}  // namespace logaddexp::ops

#undef LOGADDEXP_CHAIN_INPUTS
