#include "logaddexp/tokens.h"

#include "dispatch/dispatch.h"

namespace logaddexp {
namespace {

static_assert(kTokenSummarySize == ops::TokenSummary::kSize);
static_assert(kKlSummarySize == ops::KlSummary::kSize);

template <class Op>
void run(const core::Argument (&arguments)[std::size(Op::kParameters)], int64_t axis,
         const TokenOptions& given) {
  dispatch::run<Op>(
      arguments, axis,
      {.mode = given.mode, .temperature = given.temperature, .ignore_index = given.ignore_index},
      dispatch::Cpu{});
}

}  // namespace

void selective_log_softmax(const ConstView& logits, const ConstView& index, int64_t axis,
                           const View& out, const std::optional<View>& entropy,
                           const TokenOptions& options) {
  run<ops::SelectiveLogSoftmax>({logits, index, out, entropy, options.summary}, axis, options);
}

void selective_log_softmax_backward(const ConstView& grad, const ConstView& logits,
                                    const ConstView& index, int64_t axis, const View& grad_logits,
                                    const std::optional<ConstView>& grad_entropy,
                                    const TokenOptions& options) {
  run<ops::SelectiveLogSoftmaxBackward>(
      {logits, index, options.summary, grad, grad_entropy, grad_logits}, axis, options);
}

void softmax_entropy(const ConstView& logits, int64_t axis, const View& out,
                     const TokenOptions& options) {
  run<ops::SelectiveLogSoftmax>({logits, {}, {}, out, options.summary}, axis, options);
}

void softmax_entropy_backward(const ConstView& grad, const ConstView& logits, int64_t axis,
                              const View& grad_logits, const TokenOptions& options) {
  run<ops::SelectiveLogSoftmaxBackward>({logits, {}, options.summary, {}, grad, grad_logits}, axis,
                                        options);
}

void softmax_kl(const ConstView& p_logits, const ConstView& q_logits, int64_t axis, const View& out,
                const TokenOptions& options) {
  run<ops::SoftmaxKl>({p_logits, q_logits, out, options.summary}, axis, options);
}

void softmax_kl_backward(const ConstView& grad, const ConstView& p_logits,
                         const ConstView& q_logits, int64_t axis, const std::optional<View>& grad_p,
                         const std::optional<View>& grad_q, const TokenOptions& options) {
  run<ops::SoftmaxKlBackward>({p_logits, q_logits, options.summary, grad, grad_p, grad_q}, axis,
                              options);
}

}  // namespace logaddexp
