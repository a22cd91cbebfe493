// log(1 + z) = 2 atanh(s),   s = z / (2 + z),   atanh(s) = s A(w),   w = s^2.
// A Fit's kAtanh is the polynomial A, divided by ln(base).
#if defined(LOGADDEXP_MATH_LOG_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_MATH_LOG_INL_H
#undef LOGADDEXP_MATH_LOG_INL_H
#else
#define LOGADDEXP_MATH_LOG_INL_H
#endif

#include "math/base.h"
#include "math/format.h"
#include "math/polynomial-inl.h"
#include "math/split-inl.h"
#include "math/target.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::math::LOGADDEXP_TARGET {

// 2^kExponent log(1 + z) / z, which leaves z as a factor for one last multiply-add, and is far less
// sensitive to s than the logarithm is. With A = a + w Q,
//   log(1 + z) / z = (1 - s) A = a + s ((s - w) Q - a).
template <class Fit, int kExponent, class V>
LOGADDEXP_INLINE V log1p_ratio(V s) {
  constexpr Lane<V> kFirst = Fit::kAtanh[0] * kPowerOfTwo<Lane<V>, kExponent>;
  V w = s * s;
  V inner = mul_add(s - w, horner<Fit::kAtanh, 1, kExponent>(w), V(-kFirst));
  return mul_add(s, inner, V(kFirst));
}

// factor 2^-kShift, for where z only corrects the leading z / 2, so that a floor can prevent
// underflow.
template <int kShift, class V>
LOGADDEXP_INLINE V unshifted(V factor) {
  if constexpr (kShift == 0) return factor;
  return greater(factor, V(kPowerOfTwo<double, kShift - 120>)) * V(kPowerOfTwo<double, -kShift>);
}

// s / unit for z = unit scaled_z, where unit is a power of two. Good to about 2^-85.
template <class V>
LOGADDEXP_INLINE Split<V> atanh_argument(Split<V> scaled_z, V unit) {
  V divisor = mul_add(unit, scaled_z.high, V(2));
  V divisor_low = mul_add(unit, scaled_z.low, mul_add(unit, scaled_z.high, V(2) - divisor));
  V inverse = V(1) / divisor;
  V high = scaled_z.high * inverse;
  V excess = neg_mul_add(high, divisor, scaled_z.high) + scaled_z.low;
  return {high, neg_mul_add(high, divisor_low, excess) * inverse};
}

// atanh(s) / unit for s = unit scaled_s, as the first term and a tail of at most w / 2.8 of it.
// Relative error, besides the fit's:
//   the tail   4.8 u of itself: 0.8 in its polynomial, and 1 each in w and three multiply-adds
//   s's low    0.07 u at w = 1/9, from taking 1 + w for the slope of atanh
template <class Fit, Base kBase, class V>
LOGADDEXP_INLINE Split<V> compensated_atanh(Split<V> scaled_s, V unit) {
  V s = scaled_s.high * unit;
  V w = s * s;
  Split<V> first = scaled_s;
  V slope_part = scaled_s.low;
  if constexpr (kBase == Base::two) {
    constexpr double kFirst = Fit::kAtanh[0];
    constexpr double kFirstLow = Fit::kAtanhLow[0];
    slope_part = slope_part * V(kFirst);
    first = two_product(scaled_s.high, V(kFirst));
    first.low = mul_add(scaled_s.high, V(kFirstLow), first.low) + slope_part;
  }
  V per_w = mul_add(scaled_s.high, horner<Fit::kAtanh, 1>(w), slope_part);
  return {first.high, mul_add(w, per_w, first.low)};
}

// atanh(s). Besides the fit's error there is that of split_horner's tail, and as much again because
// the tail ignores the low part of w.
template <class Fit, class V>
LOGADDEXP_INLINE Split<V> double_double_atanh(Split<V> s) {
  Split<V> w = two_product(s.high, s.high);
  Split<V> series =
      split_horner<Fit::kAtanh, Fit::kAtanhLow>(w.high, mul_add(s.high + s.high, s.low, w.low));
  Split<V> lead = two_product(s.high, series.high);
  return {lead.high, mul_add(s.high, series.low, mul_add(s.low, series.high, lead.low))};
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
