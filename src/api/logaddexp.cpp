#include "logaddexp/logaddexp.h"

#include "core/shape.h"
#include "dispatch/dispatch.h"

namespace logaddexp {

#define LOGADDEXP_DEFINE(name, Op)                                                             \
  void name(const ConstView& x, const ConstView& y, const View& out, Mode mode) {              \
    dispatch::forward(dispatch::kOperation<ops::Op>, x, y, out, mode, dispatch::Cpu{});        \
  }                                                                                            \
  void name##_backward(const ConstView& grad, const ConstView& x, const ConstView& y,          \
                       const std::optional<View>& grad_x, const std::optional<View>& grad_y) { \
    dispatch::backward(dispatch::kOperation<ops::Op>, grad, x, y, grad_x, grad_y,              \
                       dispatch::Cpu{});                                                       \
  }

LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_DEFINE)

void logsumexp(const ConstView& x, const Dims& axes, const View& out, Mode mode) {
  dispatch::run<ops::LogSumExp>({x, {}, {}, out, {}}, axes, {mode}, dispatch::Cpu{});
}

float logsumexp(std::span<const float> values) { return dispatch::sum_of(values); }
double logsumexp(std::span<const double> values) { return dispatch::sum_of(values); }

void logsumexp(const ConstView& x, const ConstView& weights, const Dims& axes, const View& out,
               const std::optional<View>& sign, Mode mode) {
  dispatch::run<ops::LogSumExp>({x, weights, {}, out, sign}, axes, {mode}, dispatch::Cpu{});
}

void logcumsumexp(const ConstView& x, int64_t axis, const View& out, Direction direction,
                  Mode mode) {
  dispatch::run<ops::LogCumSumExp>({x, out}, axis, {.mode = mode, .direction = direction},
                                   dispatch::Cpu{});
}

void logsumexp_backward(const ConstView& grad, const ConstView& x, const Dims& axes,
                        const View& grad_x) {
  dispatch::run<ops::LogSumExpBackward>({x, grad, grad_x}, axes, {}, dispatch::Cpu{});
}

void logsumexp_backward(const ConstView& grad, const ConstView& x, const ConstView& weights,
                        const Dims& axes, const std::optional<View>& grad_x,
                        const std::optional<View>& grad_weights) {
  dispatch::run<ops::WeightedLogSumExpBackward>({x, weights, grad, grad_x, grad_weights}, axes, {},
                                                dispatch::Cpu{});
}

void logcumsumexp_backward(const ConstView& grad, const ConstView& x, int64_t axis,
                           const View& grad_x, Direction direction) {
  dispatch::run<ops::LogCumSumExpBackward>({x, grad, grad_x}, axis, {.direction = direction},
                                           dispatch::Cpu{});
}

#define LOGADDEXP_DEFINE_SOFTMAX(name, Op)                                                   \
  void name(const ConstView& x, const Dims& axes, const View& out,                           \
            const SoftmaxOptions& options) {                                                 \
    dispatch::run<ops::Op>({x, options.where, out}, axes,                                    \
                           {.mode = options.mode, .temperature = options.temperature},       \
                           dispatch::Cpu{});                                                 \
  }                                                                                          \
  void name##_backward(const ConstView& grad, const ConstView& x, const Dims& axes,          \
                       const View& grad_x, const SoftmaxOptions& options) {                  \
    dispatch::run<ops::Op##Backward>({x, options.where, grad, grad_x}, axes,                 \
                                     {.temperature = options.temperature}, dispatch::Cpu{}); \
  }

LOGADDEXP_DEFINE_SOFTMAX(log_softmax, LogSoftmax)
LOGADDEXP_DEFINE_SOFTMAX(softmax, Softmax)

void logmatmulexp(const ConstView& a, const ConstView& b, const View& out, Mode mode) {
  dispatch::run<ops::LogMatMulExp>({a, b, out}, {}, {mode}, dispatch::Cpu{});
}

void logmatmulexp_backward(const ConstView& grad, const ConstView& a, const ConstView& b,
                           const std::optional<View>& grad_a, const std::optional<View>& grad_b) {
  dispatch::run<ops::LogMatMulExpBackward>({a, b, grad, grad_a, grad_b}, {}, {}, dispatch::Cpu{});
}

Dims broadcast_shape(const Dims& x, const Dims& y) {
  core::element_count("x", x);
  core::element_count("y", y);
  Dims shape = core::broadcast(x, y);
  core::element_count("the result", shape);
  return shape;
}

int num_threads() { return dispatch::thread_limit(); }
void set_num_threads(int count) { dispatch::set_thread_limit(count); }
const char* isa() { return dispatch::isa_name(); }
const char* version() { return LOGADDEXP_VERSION; }

}  // namespace logaddexp
