// The derivatives, in either base: 1 / (1 + t) for the larger operand and t / (1 + t) for the
// smaller.
#if defined(LOGADDEXP_OPS_LOGADDEXP_SLOPES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGADDEXP_SLOPES_INL_H
#undef LOGADDEXP_OPS_LOGADDEXP_SLOPES_INL_H
#else
#define LOGADDEXP_OPS_LOGADDEXP_SLOPES_INL_H
#endif

#include "math/exp-inl.h"
#include "math/formula-inl.h"
#include "math/polynomial-inl.h"
#include "ops/logaddexp/constants.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::sum::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// t in the lanes' own precision, from the exact gap. Relative error, in u, besides the fit's:
//   r          0.25
//   Horner's   1.15
template <Base kBase, class V>
struct Power {
  using Real = Lane<V>;
  using Fit = PolynomialFit<Real, kBase>;
  static_assert(1.4 + Fit::kExpError / kUnit<Real> < 1.5);

  static constexpr int kShift = kPlainShift<Real>;

  LOGADDEXP_INLINE void start(V x, V y) {
    Split<V> gap = exact_gap<Real, kBase>(x, y);
    Reduced<V> reduced = reduce<kBase, kShift>(gap.high);
    r = reduced.r + low_part_of_r<kBase>(reduced.n, gap.low);
    encoded_n = reduced.encoded_n;
    one = nan_or(x, nan_or(y, V(kPowerOfTwo<Real, kShift>)));
  }

  static constexpr int kSteps = 1;
  // At the lowest gap a quotient rounds to 0 anyway, and Intel cores are slow to underflow.
  LOGADDEXP_INLINE void step(Step<0>) {
    V lowest(kRounder<Real> + kShift + kLowestGap<Real, Base::two>);
    power = if_less_or_zero(lowest, encoded_n, scale(horner<Fit::kExp>(r), encoded_n));
  }

  V r;
  V encoded_n;
  V one;    // 2^kShift, or NaN if an operand is
  V power;  // t 2^kShift
};

// Each derivative is a quotient of its own, so the small one keeps its digits. Operands that
// compare equal, infinities too, share evenly. Relative error, in u:
//   t          1.5, to which neither quotient is more sensitive than t itself
//   1 + t      1
//   quotient   1, or one rounding to a subnormal
template <Base kBase, class V>
struct Slopes : Power<kBase, V> {
  LOGADDEXP_INLINE void start(V x, V y) {
    Slopes::Power::start(x, y);
    difference = x - y;  // NaN for equal infinities, so neither is less
  }

  LOGADDEXP_INLINE Partials<V> finish() const {
    V of_x = if_less(difference, V(0), this->power, this->one);
    V of_y = if_less(V(0), difference, this->power, this->one);
    return {of_x, of_y, of_x + of_y};
  }

  V difference;
};

}  // namespace logaddexp::ops::sum::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
