#include "logaddexp/cuda.h"

#include "dispatch/dispatch.h"

namespace logaddexp::cuda {

bool is_available() { return dispatch::has_gpu(); }

#define LOGADDEXP_DEFINE(name, Op)                                                               \
  void name(const ConstView& x, const ConstView& y, const View& out, Stream stream, Mode mode) { \
    dispatch::forward(dispatch::kOperation<ops::Op>, x, y, out, mode, dispatch::Gpu{stream});    \
  }                                                                                              \
  void name##_backward(const ConstView& grad, const ConstView& x, const ConstView& y,            \
                       const std::optional<View>& grad_x, const std::optional<View>& grad_y,     \
                       Stream stream) {                                                          \
    dispatch::backward(dispatch::kOperation<ops::Op>, grad, x, y, grad_x, grad_y,                \
                       dispatch::Gpu{stream});                                                   \
  }

LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_DEFINE)

}  // namespace logaddexp::cuda
