// The `fast` mode, for float32 and float64: within 4 ULP of S.
#if defined(LOGADDEXP_OPS_LOGADDEXP_FAST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGADDEXP_FAST_INL_H
#undef LOGADDEXP_OPS_LOGADDEXP_FAST_INL_H
#else
#define LOGADDEXP_OPS_LOGADDEXP_FAST_INL_H
#endif

#include "math/exp-inl.h"
#include "math/formula-inl.h"
#include "math/log-inl.h"
#include "ops/logaddexp/constants.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::sum::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// The term is t ratio, where ratio = log1p_ratio(s) and s = t / (2 + t) in [0, 1/3]. One fused
// multiply-add adds their exact product to the larger operand.
//
//   step       relative error, in u                    term's sensitivity   product at t = 0.71
//   r          in t: 0.75, base 2 0.52; 0.25 if n = 0  1 down to 0.72       0.58, base 2 0.40
//   Horner's   in t: 1.15, from the last two steps     likewise             0.89
//   s          1 + 2 / (2 + t)                         0 up to 0.42         0.54
//   ratio      1.3 s from inner steps, 1 from the last 1                    1.34
//
// The total is largest at t = 0.71, where n leaves 0: kRoundings. Both fits' errors come on top,
// u is at most one ULP of the term, and the last rounding adds half an ULP.
//
// The worst pair known is off by 2.70 ULP: (-0x1.399f9ep-23, 0x1.0d1ebp-24), float32, base 2.
template <Base kBase, class V>
struct Fast {
  using Real = Lane<V>;
  using Fit = PolynomialFit<Real, kBase>;
  static constexpr double kRoundings = kBase == Base::e ? 3.35 : 3.17;
  static_assert(kRoundings + (Fit::kExpError + Fit::kAtanhError) / kUnit<Real> + 0.5 < 4);

  static constexpr int kShift = kPlainShift<Real>;

  // At the lowest gap the exponent's field is 0, and so is t. The polynomial takes the rest of the
  // bias.
  static constexpr int kLowestN = static_cast<int>(kLowestGap<Real, Base::two>);

  // The rounded gap only chooses n. Then r = (bottom - n log_base(2)) - top, whose first difference
  // is about top + r. That is exact if top is in [-7, 0]. Above, it is off by the share of r
  // counted in the table, and by 2 u top; below, by u |top|. Those two are within the 3.5 u |top|
  // that S then has to spare.
  //
  // The difference could always round to top, so r at most doubles. It leaves the polynomial's
  // interval only by an error that S dwarfs, and t stays within 1.
  LOGADDEXP_INLINE void start(V x, V y) {
    V bottom = lesser(x, y);
    V top = greater(x, y);
    Reduced<V> reduced =
        reduce<kBase, -kLowestN>(-capped_magnitude(x - y, -kLowestGap<Real, kBase>));
    r = less_multiple<kBase>(bottom, reduced.n) - top;
    if constexpr (kBase == Base::e) r = low_part_of_r<kBase>(reduced.n, r);
    r = greater(r, V(-1));  // where the gap was raised
    encoded_n = reduced.encoded_n;
    larger = larger_of(x, y);
  }

  static constexpr int kSteps = 1;
  LOGADDEXP_INLINE void step(Step<0>) {
    power =
        horner<Fit::kExp, 0, kShift + kLowestN + kExponentBias<Real>>(r) * decode_power(encoded_n);
    // s is lost in the rounding of 1 - s well before it reaches this floor of 2^-(kShift + 1).
    s = greater(power, V(1)) / (power + V(kPowerOfTwo<Real, kShift + 1>));
  }

  LOGADDEXP_INLINE V finish() const { return mul_add(power, log1p_ratio<Fit, -kShift>(s), larger); }

  V larger;
  V r;
  V encoded_n;
  V power;  // t 2^kShift
  V s;
};

}  // namespace logaddexp::ops::sum::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
