// A formula is an object that goes through start(x, y), then step(Step<k>) for each k below kSteps,
// then finish(). Its V is float, double or a vector of them. Vector code takes a whole block
// through each step before the next, because a processor overlaps short chains of dependent
// operations far better than long ones.
//
// Its comment derives its error, in units u = 2^-precision of the lanes: rounding changes a value
// in [1, 2) by at most u, and any normal value by at most u of itself.
#if defined(LOGADDEXP_MATH_FORMULA_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_MATH_FORMULA_INL_H
#undef LOGADDEXP_MATH_FORMULA_INL_H
#else
#define LOGADDEXP_MATH_FORMULA_INL_H
#endif

#include <cstddef>

#include "math/scalar.h"
#include "math/target.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::math::LOGADDEXP_TARGET {

template <int>
struct Step {};

// Takes `count` formulas through their steps, one step at a time.
template <int kNext = 0, class Formula>
LOGADDEXP_INLINE void take_steps(Formula* formulas, size_t count) {
  if constexpr (kNext < Formula::kSteps) {
    for (size_t i = 0; i < count; ++i) formulas[i].step(Step<kNext>());
    take_steps<kNext + 1>(formulas, count);
  }
}

template <class Formula, class V>
LOGADDEXP_INLINE auto evaluate(V x, V y) {
  Formula formula;
  formula.start(x, y);
  take_steps(&formula, 1);
  return formula.finish();
}

// The derivatives by each operand, as quotients, so that one that is not wanted costs no division.
template <class V>
struct Partials {
  LOGADDEXP_INLINE V by_x() const { return x_numerator / denominator; }
  LOGADDEXP_INLINE V by_y() const { return y_numerator / denominator; }

  V x_numerator;
  V y_numerator;
  V denominator;
};

}  // namespace logaddexp::math::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
