#include "logaddexp/logaddexp.h"

#include "api/mode.h"
#include "core/backward_plan.h"
#include "core/plan.h"
#include "core/shape.h"
#include "cpu/backend.h"
#include "cpu/isa.h"
#include "cpu/thread_count.h"

namespace logaddexp {
namespace {

void on_views(Base base, const ConstView& x, const ConstView& y, const View& out, Mode mode) {
  cpu::run(core::make_plan(x, y, out), base, checked(mode), cpu::default_kernels());
}

template <class T>
T on_pair(Base base, T x, T y, Mode mode) {
  return cpu::run_pair(x, y, base, checked(mode), cpu::default_kernels());
}

}  // namespace

void logaddexp(const ConstView& x, const ConstView& y, const View& out, Mode mode) {
  on_views(Base::e, x, y, out, mode);
}
void logaddexp2(const ConstView& x, const ConstView& y, const View& out, Mode mode) {
  on_views(Base::two, x, y, out, mode);
}

float16 logaddexp(float16 x, float16 y, Mode mode) { return on_pair(Base::e, x, y, mode); }
bfloat16 logaddexp(bfloat16 x, bfloat16 y, Mode mode) { return on_pair(Base::e, x, y, mode); }
float logaddexp(float x, float y, Mode mode) { return on_pair(Base::e, x, y, mode); }
double logaddexp(double x, double y, Mode mode) { return on_pair(Base::e, x, y, mode); }
float16 logaddexp2(float16 x, float16 y, Mode mode) { return on_pair(Base::two, x, y, mode); }
bfloat16 logaddexp2(bfloat16 x, bfloat16 y, Mode mode) { return on_pair(Base::two, x, y, mode); }
float logaddexp2(float x, float y, Mode mode) { return on_pair(Base::two, x, y, mode); }
double logaddexp2(double x, double y, Mode mode) { return on_pair(Base::two, x, y, mode); }

void logaddexp_backward(const ConstView& grad, const ConstView& x, const ConstView& y,
                        const std::optional<View>& grad_x, const std::optional<View>& grad_y) {
  cpu::run(core::make_backward_plan(grad, x, y, grad_x, grad_y), Base::e, cpu::default_kernels());
}
void logaddexp2_backward(const ConstView& grad, const ConstView& x, const ConstView& y,
                         const std::optional<View>& grad_x, const std::optional<View>& grad_y) {
  cpu::run(core::make_backward_plan(grad, x, y, grad_x, grad_y), Base::two, cpu::default_kernels());
}

Dims broadcast_shape(const Dims& x, const Dims& y) {
  core::element_count("x", x);
  core::element_count("y", y);
  Dims shape = core::broadcast(x, y);
  core::element_count("the result", shape);
  return shape;
}

int num_threads() { return cpu::thread_limit(); }
void set_num_threads(int count) { cpu::set_thread_limit(count); }
const char* isa() { return cpu::name_of(cpu::default_isa()); }
const char* version() { return LOGADDEXP_VERSION; }

}  // namespace logaddexp
