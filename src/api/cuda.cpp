#include "logaddexp/cuda.h"

#include "api/mode.h"
#include "cuda/backend.h"

namespace logaddexp::cuda {

bool is_available() { return has_device(); }

void logaddexp(const ConstView& x, const ConstView& y, const View& out, Stream stream, Mode mode) {
  run(core::make_plan(x, y, out), Base::e, checked(mode), stream);
}
void logaddexp2(const ConstView& x, const ConstView& y, const View& out, Stream stream, Mode mode) {
  run(core::make_plan(x, y, out), Base::two, checked(mode), stream);
}

void logaddexp_backward(const ConstView& grad, const ConstView& x, const ConstView& y,
                        const std::optional<View>& grad_x, const std::optional<View>& grad_y,
                        Stream stream) {
  run(core::make_backward_plan(grad, x, y, grad_x, grad_y), Base::e, stream);
}
void logaddexp2_backward(const ConstView& grad, const ConstView& x, const ConstView& y,
                         const std::optional<View>& grad_x, const std::optional<View>& grad_y,
                         Stream stream) {
  run(core::make_backward_plan(grad, x, y, grad_x, grad_y), Base::two, stream);
}

}  // namespace logaddexp::cuda
