// s = z / (2 + z) as a sum of two doubles, and the two formulas that make the term
// k ln 2 + 2 atanh(s) of it: accurate float64, and the second stage of rounding to float32.
#if defined(LOGADDEXP_OPS_LOGSUBEXP_DOUBLE_DOUBLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGSUBEXP_DOUBLE_DOUBLE_INL_H
#undef LOGADDEXP_OPS_LOGSUBEXP_DOUBLE_DOUBLE_INL_H
#else
#define LOGADDEXP_OPS_LOGSUBEXP_DOUBLE_DOUBLE_INL_H
#endif

#include "math/bracket-inl.h"
#include "math/exp-inl.h"
#include "math/formula-inl.h"
#include "math/log-inl.h"
#include "ops/logsubexp/complement-inl.h"
#include "ops/logsubexp/constants.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::difference::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// z and the quotient are carried to about 2^-85 of the term. What remains is the error of P, from
// its fit and split_horner's tail, to which the term's sensitivity is at most 0.82.
template <class T, class Fit, int kShift, class V>
struct SplitQuotient {
  LOGADDEXP_INLINE void start(V x, V y) {
    t = reduce_exactly<T, Base::e, kShift>(x, y);
    larger = x;
  }

  LOGADDEXP_INLINE void step(Step<0>) { p = split_horner<Fit::kExpm1, Fit::kExpm1Low>(t.r.high); }

  // The constant is 0, or larger than the product, or within a factor 2 of it.
  LOGADDEXP_INLINE void step(Step<1>) {
    Complement<kShift, V> complement(t.factor, t.r.high, p.high);
    V slope_r = complement.slope_times(t.r.high);
    Split<V> product = two_product(slope_r, p.high);
    V low = mul_add(complement.slope_times(t.r.low), mul_add(t.r.high, p.high, V(1)),
                    mul_add(slope_r, p.low, product.low));
    z = fast_two_sum(complement.constant, -product.high);
    z.low = z.low - low;
    k = complement.k;
    factor = complement.factor * V(8);
  }
  LOGADDEXP_INLINE void step(Step<2>) { quotient = atanh_argument(z, unshifted<kShift>(factor)); }

  // Adds k ln 2 / 2, which is 0 or the larger part. Where it is not 0, the factor is 2^kShift.
  LOGADDEXP_INLINE Split<V> with_multiple(Split<V> atanh) const {
    Split<V> multiple = two_product(k, V(Ln2<double>::kHigh / 2));
    Split<V> sum = fast_two_sum(multiple.high, atanh.high);
    return {sum.high, mul_add(k, V(Ln2<double>::kLow / 2), multiple.low + sum.low) + atanh.low};
  }

  V larger;
  SplitPower<V> t;
  Split<V> p;
  V k;
  V factor;
  Split<V> z;         // over factor 2^-kShift
  Split<V> quotient;  // s, likewise
};

// Accurate float64. Relative error of the term, in u:
//   P's tail        0.02, which is 0.6 ULP of 1/6, times r^2
//   atanh's tail    0.06, which is 4.8 and 1 more in with_multiple(), on at most 1% of the term
//   s's low part    0.01
// With the fits' errors and the one rounding of the sum, that is under 1 ULP of S.
template <class V>
struct Compensated : SplitQuotient<double, CompensatedFit, kSplitShift, V> {
  using Fit = CompensatedFit;
  static_assert(0.09 + (Fit::kExpm1Error + Fit::kAtanhError) / kUnit<double> + 0.5 < 1);

  static constexpr int kSteps = 4;
  using Compensated::SplitQuotient::step;
  LOGADDEXP_INLINE void step(Step<3>) {
    half_term = this->with_multiple(
        compensated_atanh<Fit, Base::e>(this->quotient, unshifted<kSplitShift>(this->factor)));
  }

  LOGADDEXP_INLINE V finish() const {
    return add_scaled<kSplitShift - 1>(this->larger, half_term.high * this->factor, half_term.low,
                                       this->factor);
  }

  Split<V> half_term;  // over factor 2^-kSplitShift
};

// The second stage for float32. Relative error of the term, besides the fits':
//   P's tail       2^-74.6, which is 0.6 ULP of 1/7!, times r^6, over P
//   atanh's tail   2^-76, which is twice 0.6 ULP of 1/9, times w^4
template <class V>
struct DoubleDouble : SplitQuotient<float, DoubleDoubleFit, 0, V> {
  using Fit = DoubleDoubleFit;
  static constexpr double kError = 0x1p-73 + Fit::kExpm1Error + Fit::kAtanhError;

  static constexpr int kSteps = 4;
  using DoubleDouble::SplitQuotient::step;
  LOGADDEXP_INLINE void step(Step<3>) {
    Split<V> s{this->quotient.high * this->factor, this->quotient.low * this->factor};
    half_term = this->with_multiple(double_double_atanh<Fit>(s));
  }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    return around_sum<kError>(this->larger, half_term, -half_term.high);
  }

  Split<V> half_term;
};

}  // namespace logaddexp::ops::difference::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
