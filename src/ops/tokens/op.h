// A few numbers for each row of logits: the log-probabilities of chosen tokens, the entropy, and
// the KL divergence from another row. A forward pass may save a summary of each row, with which the
// backward pass need not add the row up again.
#pragma once

#include "core/call.h"

namespace logaddexp::ops {

// The members of a saved summary. A gap is (x - shift) / temperature, and a power is e to a gap.
struct TokenSummary {
  enum : int64_t {
    kShift,      // the largest value, or -inf for a row that was not read
    kLead,       // how many values equal it
    kRest,       // the sum of the others' powers
    kMean,       // of the gaps, weighted by the probabilities. NaN unless the entropy was wanted
    kElsewhere,  // 0. A caller with a part of each row puts the other parts' cotangents here
    kSize,
  };
};

struct KlSummary {
  enum : int64_t {
    kShift,
    kLead,
    kRest,
    kMean,  // of p's gaps less q's. It is +inf if the divergence is
    kShiftOfQ,
    kLeadOfQ,
    kRestOfQ,
    kAtLargest,  // that difference less its mean, at p's largest value if there is only one
    kSize,
  };
};

template <class Summary>
constexpr core::Parameter summary_as(core::Role role) {
  return {"summary", role, core::kOptional, core::Kind::real, 0, Summary::kSize};
}

inline constexpr core::Parameter kIndexParameter{"index", core::Role::list_input, core::kOptional,
                                                 core::Kind::index};

// Without an index this is softmax_entropy.
struct SelectiveLogSoftmax {
  static constexpr core::Driver kDriver = core::Driver::summarise;
  enum : size_t { kX, kIndex, kOut, kEntropy, kSummary };
  static constexpr core::Parameter kParameters[] = {
      {"x", core::Role::values},
      kIndexParameter,
      {"out", core::Role::list_output, core::kOptional},
      {"entropy", core::Role::row_output, core::kOptional},
      summary_as<TokenSummary>(core::Role::list_output)};
};

struct SelectiveLogSoftmaxBackward {
  static constexpr core::Driver kDriver = core::Driver::summarise;
  enum : size_t { kX, kIndex, kSummary, kGrad, kGradEntropy, kGradX };
  static constexpr core::Parameter kParameters[] = {
      {"x", core::Role::values},
      kIndexParameter,
      summary_as<TokenSummary>(core::Role::list_input),
      {"grad", core::Role::list_input, core::kOptional},
      {"grad_entropy", core::Role::row_input, core::kOptional},
      core::gradient_of(kX, "grad_x")};
};

// x holds the logits of p.
struct SoftmaxKl {
  static constexpr core::Driver kDriver = core::Driver::summarise;
  enum : size_t { kX, kQ, kOut, kSummary };
  static constexpr core::Parameter kParameters[] = {{"x", core::Role::values},
                                                    {"q", core::Role::term_input},
                                                    {"out", core::Role::row_output},
                                                    summary_as<KlSummary>(core::Role::list_output)};
};

struct SoftmaxKlBackward {
  static constexpr core::Driver kDriver = core::Driver::summarise;
  enum : size_t { kX, kQ, kSummary, kGrad, kGradX, kGradQ };
  static constexpr core::Parameter kParameters[] = {{"x", core::Role::values},
                                                    {"q", core::Role::term_input},
                                                    summary_as<KlSummary>(core::Role::list_input),
                                                    {"grad", core::Role::row_input},
                                                    core::gradient_of(kX, "grad_x"),
                                                    core::gradient_of(kQ, "grad_q")};
};

}  // namespace logaddexp::ops
