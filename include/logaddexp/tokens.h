// A few numbers for each row of logits. With z = logits / temperature, the probabilities are
// softmax(z) along the axis. docs/tokens.md has the contracts.
//
// Every view has a type of its own, and no output shares memory with another operand. A result for
// each row has the logits' shape less the axis, or with an extent of 1 for it.
#pragma once

#include <cstdint>
#include <optional>

#include "logaddexp/types.h"

namespace logaddexp {

// The extents of a summary along the axis.
inline constexpr int64_t kTokenSummarySize = 5;  // of selective_log_softmax and softmax_entropy
inline constexpr int64_t kKlSummarySize = 8;

struct TokenOptions {
  double temperature = 1;       // divides the logits, exactly. It is positive and finite
  int64_t ignore_index = -100;  // gives 0, and has no gradient
  Mode mode = Mode::accurate;   // only selective_log_softmax has a `fast` mode

  // float64, with the logits' shape but for the axis. A forward pass writes it. A backward pass
  // with the same operands and options reads it, and then goes through the logits only once.
  std::optional<View> summary = std::nullopt;
};

// log_softmax at each index, correctly rounded, and perhaps each row's entropy. `index` is int64,
// and has the logits' shape less the axis, or with any length along it. `out` has the index's
// shape. A row whose indices are all ignored is not read, and its entropy is 0. Any other index
// outside the row is an IndexError.
LOGADDEXP_API void selective_log_softmax(const ConstView& logits, const ConstView& index,
                                         int64_t axis, const View& out,
                                         const std::optional<View>& entropy = std::nullopt,
                                         const TokenOptions& options = {});
LOGADDEXP_API void selective_log_softmax_backward(
    const ConstView& grad, const ConstView& logits, const ConstView& index, int64_t axis,
    const View& grad_logits, const std::optional<ConstView>& grad_entropy = std::nullopt,
    const TokenOptions& options = {});

// -sum(p log p) for each row.
LOGADDEXP_API void softmax_entropy(const ConstView& logits, int64_t axis, const View& out,
                                   const TokenOptions& options = {});
LOGADDEXP_API void softmax_entropy_backward(const ConstView& grad, const ConstView& logits,
                                            int64_t axis, const View& grad_logits,
                                            const TokenOptions& options = {});

// sum(p log(p / q)) for each row. The two have one shape.
LOGADDEXP_API void softmax_kl(const ConstView& p_logits, const ConstView& q_logits, int64_t axis,
                              const View& out, const TokenOptions& options = {});
LOGADDEXP_API void softmax_kl_backward(const ConstView& grad, const ConstView& p_logits,
                                       const ConstView& q_logits, int64_t axis,
                                       const std::optional<View>& grad_p,
                                       const std::optional<View>& grad_q,
                                       const TokenOptions& options = {});

}  // namespace logaddexp
