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
  dispatch::sum({x, nullptr, nullptr, axes}, out, std::nullopt, {mode}, dispatch::Cpu{});
}

void logsumexp(const ConstView& x, const ConstView& weights, const Dims& axes, const View& out,
               const std::optional<View>& sign) {
  dispatch::sum({x, &weights, nullptr, axes}, out, sign, {}, dispatch::Cpu{});
}

void logcumsumexp(const ConstView& x, int64_t axis, const View& out, Direction direction) {
  dispatch::scan({x, axis, dispatch::is_reversed(direction)}, out, {}, dispatch::Cpu{});
}

void logsumexp_backward(const ConstView& grad, const ConstView& x, const Dims& axes,
                        const View& grad_x) {
  dispatch::sum_backward(grad, {x, nullptr, nullptr, axes}, grad_x, std::nullopt, dispatch::Cpu{});
}

void logsumexp_backward(const ConstView& grad, const ConstView& x, const ConstView& weights,
                        const Dims& axes, const std::optional<View>& grad_x,
                        const std::optional<View>& grad_weights) {
  dispatch::sum_backward(grad, {x, &weights, nullptr, axes}, grad_x, grad_weights, dispatch::Cpu{});
}

void logcumsumexp_backward(const ConstView& grad, const ConstView& x, int64_t axis,
                           const View& grad_x, Direction direction) {
  dispatch::scan_backward(grad, {x, axis, dispatch::is_reversed(direction)}, grad_x,
                          dispatch::Cpu{});
}

void logmatmulexp(const ConstView& a, const ConstView& b, const View& out, Mode mode) {
  dispatch::product(a, b, out, mode, dispatch::Cpu{});
}

void logmatmulexp_backward(const ConstView& grad, const ConstView& a, const ConstView& b,
                           const std::optional<View>& grad_a, const std::optional<View>& grad_b) {
  dispatch::product_backward(grad, a, b, grad_a, grad_b, dispatch::Cpu{});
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
