// The derivatives: 1 / (1 - t) by x, and -t / (1 - t) by y.
#if defined(LOGADDEXP_OPS_LOGSUBEXP_SLOPES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGSUBEXP_SLOPES_INL_H
#undef LOGADDEXP_OPS_LOGSUBEXP_SLOPES_INL_H
#else
#define LOGADDEXP_OPS_LOGSUBEXP_SLOPES_INL_H
#endif

#include <limits>
#include <type_traits>

#include "math/exp-inl.h"
#include "math/formula-inl.h"
#include "math/polynomial-inl.h"
#include "ops/logsubexp/constants.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::difference::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// With E = e^r - 1, t = 2^n + 2^n E and 1 - t = (1 - 2^n) - 2^n E. Relative errors, in u:
//
//                     1 - t   t
//   r                 0.61    0.25    where n = 0, 1 - t has 1 and 1.72 from these two lines,
//   P and r P, 2.2    1.56    0.92    and no rounding
//   their roundings   1       1
//
// So with its division the derivative by x is within 4.2 u, and that by y within 6.4 u, or one
// rounding to a subnormal. Equal finite operands divide by +0, and a gap that is raised to
// kLowestGap gives (1, 0).
template <class V>
struct Slopes {
  using Real = Lane<V>;
  using Fit = std::conditional_t<sizeof(Real) == 4, Float32Fit, Float64Fit>;
  static_assert(Fit::kExpm1Error / kUnit<Real> < 0.01);

  static constexpr int kShift = kPlainShift<Real>;
  static constexpr Real kOne = kPowerOfTwo<Real, kShift>;
  static constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
  static constexpr Real kNan = std::numeric_limits<Real>::quiet_NaN();

  LOGADDEXP_INLINE void start(V x, V y) {
    SplitPower<V> t = reduce_exactly<Real, Base::e, kShift>(x, y);
    factor = t.factor;
    r = t.r.high + t.r.low;
    one = if_less(x, y, V(kNan), if_less(y, V(kInfinity), nan_or(x, V(kOne)), V(kNan)));
  }

  static constexpr int kSteps = 1;
  LOGADDEXP_INLINE void step(Step<0>) { expm1 = r * horner<Fit::kExpm1>(r); }

  LOGADDEXP_INLINE Partials<V> finish() const {
    return {V(kOne), neg_mul_add(factor, expm1, -factor), neg_mul_add(factor, expm1, one - factor)};
  }

  V factor;  // 2^(n + kShift)
  V r;
  V one;  // 2^kShift, or NaN where the result is
  V expm1;
};

}  // namespace logaddexp::ops::difference::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
