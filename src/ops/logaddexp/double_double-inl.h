// s = t / (2 + t) as a sum of two doubles, and the two formulas that make the term 2 atanh(s) of
// it: accurate float64, and the second stage of rounding to float32.
#if defined(LOGADDEXP_OPS_LOGADDEXP_DOUBLE_DOUBLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGADDEXP_DOUBLE_DOUBLE_INL_H
#undef LOGADDEXP_OPS_LOGADDEXP_DOUBLE_DOUBLE_INL_H
#else
#define LOGADDEXP_OPS_LOGADDEXP_DOUBLE_DOUBLE_INL_H
#endif

#include "math/bracket-inl.h"
#include "math/exp-inl.h"
#include "math/formula-inl.h"
#include "math/log-inl.h"
#include "ops/logaddexp/constants.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::sum::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// The reduction and the quotient are carried to about 2^-85. What remains is the fit's error and
// that of split_horner's tail.
template <class T, class Fit, Base kBase, int kShift, class V>
struct SplitQuotient {
  LOGADDEXP_INLINE void start(V x, V y) {
    t = reduce_exactly<T, kBase, kShift>(x, y);
    larger = larger_of(x, y);
  }

  LOGADDEXP_INLINE void step(Step<0>) {
    Split<V> rough = split_horner<Fit::kExp, Fit::kExpLow>(t.r.high);
    V correction = kBase == Base::e ? t.r.low : t.r.low * V(Ln2<double>::kHigh);
    power = {rough.high, mul_add(rough.high, correction, rough.low)};
  }
  LOGADDEXP_INLINE void step(Step<1>) {
    quotient = atanh_argument(power, unshifted<kShift>(t.factor));
  }

  V larger;
  SplitPower<V> t;
  Split<V> power;     // t / 2^n
  Split<V> quotient;  // s / 2^n
};

// Accurate float64. Relative error of the term, in u:
//   exponential's tail   0.06
//   atanh's tail         0.19, which is 4.8 on at most 3.9% of the term
//   s's low part         0.07
// With the fits' errors and the one rounding of the sum, that is under 1 ULP of S.
template <Base kBase, class V>
struct Compensated : SplitQuotient<double, CompensatedFit<kBase>, kBase, kSplitShift, V> {
  using Fit = CompensatedFit<kBase>;
  static_assert(0.32 + (Fit::kExpError + Fit::kAtanhError) / kUnit<double> + 0.5 < 1);

  static constexpr int kSteps = 3;
  using Compensated::SplitQuotient::step;
  LOGADDEXP_INLINE void step(Step<2>) {
    Split<V> half_term =
        compensated_atanh<Fit, kBase>(this->quotient, unshifted<kSplitShift>(this->t.factor));
    lead = half_term.high * this->t.factor;
    tail = half_term.low;
  }

  LOGADDEXP_INLINE V finish() const {
    return add_scaled<kSplitShift - 1>(this->larger, lead, tail, this->t.factor);
  }

  // lead + tail factor is the term, times 2^(kSplitShift - 1).
  V lead;
  V tail;
};

// The second stage for float32. Relative error of the term, besides the fits':
//   exponential's tail   2^-71.2
//   atanh's tail         2^-71.2. Half comes from ignoring the low part of w, which is at most
//                        (9 + 5 |gap|) u w; as w falls like base^(2 gap), gap 0 is the worst.
template <Base kBase, class V>
struct DoubleDouble : SplitQuotient<float, DoubleDoubleFit<kBase>, kBase, 0, V> {
  using Fit = DoubleDoubleFit<kBase>;
  static constexpr double kError = 0x1p-70 + Fit::kExpError + Fit::kAtanhError;

  static constexpr int kSteps = 3;
  using DoubleDouble::SplitQuotient::step;
  LOGADDEXP_INLINE void step(Step<2>) {
    V factor = this->t.factor;
    half_term =
        double_double_atanh<Fit, V>({this->quotient.high * factor, this->quotient.low * factor});
  }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    return around_sum<kError>(this->larger, half_term, half_term.high);
  }

  Split<V> half_term;
};

}  // namespace logaddexp::ops::sum::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
