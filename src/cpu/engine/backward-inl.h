// The loop over a BackwardRun.
#if defined(LOGADDEXP_CPU_ENGINE_BACKWARD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ENGINE_BACKWARD_INL_H
#undef LOGADDEXP_CPU_ENGINE_BACKWARD_INL_H
#else
#define LOGADDEXP_CPU_ENGINE_BACKWARD_INL_H
#endif

#include <cstdint>

#include "cpu/engine/block-inl.h"
#include "math/bracket-inl.h"
#include "ops/pairwise-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::LOGADDEXP_TARGET {

// The sink for slopes.
template <class T>
struct WriteGradients {
  using Gradient = typename BackwardRun<T>::Gradient;

  template <class V>
  HWY_INLINE void operator()(int64_t i, const math::LOGADDEXP_TARGET::Partials<V>& slopes) const {
    V cotangent = load_ahead<V>(grad.at(start + i));
    using math::LOGADDEXP_TARGET::times_or_zero;
    if (grad_x.is_wanted()) write(grad_x, start + i, times_or_zero(cotangent, slopes.by_x()));
    if (grad_y.is_wanted()) write(grad_y, start + i, times_or_zero(cotangent, slopes.by_y()));
  }
  HWY_INLINE WriteGradients from(int64_t i) const { return {grad, grad_x, grad_y, start + i}; }

  template <class V>
  HWY_INLINE static void write(Gradient to, int64_t i, const V& values) {
    if (to.terms != nullptr) return store(values, to.terms + i);
    store_ahead(math::LOGADDEXP_TARGET::demotable<T>(values), to.rounded + i);
  }

  Input<T> grad;
  Gradient grad_x;
  Gradient grad_y;
  int64_t start;
};

template <class Op, class T>
HWY_FLATTEN void backward(BackwardRun<T> run) {
  Repeats<T> repeats[3];
  evaluate_all<ops::LOGADDEXP_TARGET::Formulas<Op>::template Slopes, math::Widened<T>>(
      repeats[0].loadable(run.x), repeats[1].loadable(run.y), run.size,
      WriteGradients<T>{repeats[2].loadable(run.grad), run.grad_x, run.grad_y, 0});
}

}  // namespace logaddexp::cpu::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
