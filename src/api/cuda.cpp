#include "logaddexp/cuda.h"

#include "dispatch/dispatch.h"

namespace logaddexp::cuda {
namespace {

core::Options options_of(const TokenOptions& given) {
  return {.mode = given.mode, .temperature = given.temperature, .ignore_index = given.ignore_index};
}

}  // namespace

bool is_available() { return dispatch::has_gpu(); }

#define LOGADDEXP_DEFINE(name, Op)                                                               \
  void name(const ConstView& x, const ConstView& y, const View& out, Stream stream, Mode mode) { \
    dispatch::forward(dispatch::kOperation<ops::Op>, x, y, out, mode, dispatch::Gpu{stream});    \
  }                                                                                              \
  void name##_backward(const ConstView& grad, const ConstView& x, const ConstView& y,            \
                       const std::optional<View>& grad_x, const std::optional<View>& grad_y,     \
                       Stream stream, Workspace workspace) {                                     \
    dispatch::backward(dispatch::kOperation<ops::Op>, grad, x, y, grad_x, grad_y,                \
                       dispatch::Gpu{stream, workspace});                                        \
  }

LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_DEFINE)

void logsumexp(const ConstView& x, const Dims& axes, const View& out, Stream stream, Mode mode,
               Workspace workspace) {
  dispatch::run<ops::LogSumExp>({x, {}, {}, out, {}}, axes, {mode},
                                dispatch::Gpu{stream, workspace});
}

void logsumexp(const ConstView& x, const ConstView& weights, const Dims& axes, const View& out,
               const std::optional<View>& sign, Stream stream, Workspace workspace) {
  dispatch::run<ops::LogSumExp>({x, weights, {}, out, sign}, axes, {},
                                dispatch::Gpu{stream, workspace});
}

void logcumsumexp(const ConstView& x, int64_t axis, const View& out, Stream stream,
                  Direction direction, Workspace workspace) {
  dispatch::run<ops::LogCumSumExp>({x, out}, axis, {.direction = direction},
                                   dispatch::Gpu{stream, workspace});
}

void logsumexp_backward(const ConstView& grad, const ConstView& x, const Dims& axes,
                        const View& grad_x, Stream stream, Workspace workspace) {
  dispatch::run<ops::LogSumExpBackward>({x, grad, grad_x}, axes, {},
                                        dispatch::Gpu{stream, workspace});
}

void logsumexp_backward(const ConstView& grad, const ConstView& x, const ConstView& weights,
                        const Dims& axes, const std::optional<View>& grad_x,
                        const std::optional<View>& grad_weights, Stream stream,
                        Workspace workspace) {
  dispatch::run<ops::WeightedLogSumExpBackward>({x, weights, grad, grad_x, grad_weights}, axes, {},
                                                dispatch::Gpu{stream, workspace});
}

void logcumsumexp_backward(const ConstView& grad, const ConstView& x, int64_t axis,
                           const View& grad_x, Stream stream, Direction direction,
                           Workspace workspace) {
  dispatch::run<ops::LogCumSumExpBackward>({x, grad, grad_x}, axis, {.direction = direction},
                                           dispatch::Gpu{stream, workspace});
}

#define LOGADDEXP_DEFINE_SOFTMAX(name, Op)                                               \
  void name(const ConstView& x, const Dims& axes, const View& out, Stream stream,        \
            const SoftmaxOptions& options, Workspace workspace) {                        \
    dispatch::run<ops::Op>({x, options.where, out}, axes,                                \
                           {.mode = options.mode, .temperature = options.temperature},   \
                           dispatch::Gpu{stream, workspace});                            \
  }                                                                                      \
  void name##_backward(const ConstView& grad, const ConstView& x, const Dims& axes,      \
                       const View& grad_x, Stream stream, const SoftmaxOptions& options, \
                       Workspace workspace) {                                            \
    dispatch::run<ops::Op##Backward>({x, options.where, grad, grad_x}, axes,             \
                                     {.temperature = options.temperature},               \
                                     dispatch::Gpu{stream, workspace});                  \
  }

LOGADDEXP_DEFINE_SOFTMAX(log_softmax, LogSoftmax)
LOGADDEXP_DEFINE_SOFTMAX(softmax, Softmax)

void selective_log_softmax(const ConstView& logits, const ConstView& index, int64_t axis,
                           const View& out, Stream stream, const std::optional<View>& entropy,
                           const TokenOptions& options, Workspace workspace) {
  dispatch::run<ops::SelectiveLogSoftmax>({logits, index, out, entropy, options.summary}, axis,
                                          options_of(options), dispatch::Gpu{stream, workspace});
}

void selective_log_softmax_backward(const ConstView& grad, const ConstView& logits,
                                    const ConstView& index, int64_t axis, const View& grad_logits,
                                    Stream stream, const std::optional<ConstView>& grad_entropy,
                                    const TokenOptions& options, Workspace workspace) {
  dispatch::run<ops::SelectiveLogSoftmaxBackward>(
      {logits, index, options.summary, grad, grad_entropy, grad_logits}, axis, options_of(options),
      dispatch::Gpu{stream, workspace});
}

void softmax_entropy(const ConstView& logits, int64_t axis, const View& out, Stream stream,
                     const TokenOptions& options, Workspace workspace) {
  dispatch::run<ops::SelectiveLogSoftmax>({logits, {}, {}, out, options.summary}, axis,
                                          options_of(options), dispatch::Gpu{stream, workspace});
}

void softmax_entropy_backward(const ConstView& grad, const ConstView& logits, int64_t axis,
                              const View& grad_logits, Stream stream, const TokenOptions& options,
                              Workspace workspace) {
  dispatch::run<ops::SelectiveLogSoftmaxBackward>(
      {logits, {}, options.summary, {}, grad, grad_logits}, axis, options_of(options),
      dispatch::Gpu{stream, workspace});
}

void softmax_kl(const ConstView& p_logits, const ConstView& q_logits, int64_t axis, const View& out,
                Stream stream, const TokenOptions& options, Workspace workspace) {
  dispatch::run<ops::SoftmaxKl>({p_logits, q_logits, out, options.summary}, axis,
                                options_of(options), dispatch::Gpu{stream, workspace});
}

void softmax_kl_backward(const ConstView& grad, const ConstView& p_logits,
                         const ConstView& q_logits, int64_t axis, const std::optional<View>& grad_p,
                         const std::optional<View>& grad_q, Stream stream,
                         const TokenOptions& options, Workspace workspace) {
  dispatch::run<ops::SoftmaxKlBackward>({p_logits, q_logits, options.summary, grad, grad_p, grad_q},
                                        axis, options_of(options),
                                        dispatch::Gpu{stream, workspace});
}

void logmatmulexp(const ConstView& a, const ConstView& b, const View& out, Stream stream, Mode mode,
                  Workspace workspace) {
  dispatch::run<ops::LogMatMulExp>({a, b, out}, {}, {mode}, dispatch::Gpu{stream, workspace});
}

void logmatmulexp_backward(const ConstView& grad, const ConstView& a, const ConstView& b,
                           const std::optional<View>& grad_a, const std::optional<View>& grad_b,
                           Stream stream, Workspace workspace) {
  dispatch::run<ops::LogMatMulExpBackward>({a, b, grad, grad_a, grad_b}, {}, {},
                                           dispatch::Gpu{stream, workspace});
}

}  // namespace logaddexp::cuda
