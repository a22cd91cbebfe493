// Numbers of nearly three times the lanes' precision. Only their lowest part is ever rounded.
#if defined(LOGADDEXP_MATH_TRIPLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_MATH_TRIPLE_INL_H
#undef LOGADDEXP_MATH_TRIPLE_INL_H
#else
#define LOGADDEXP_MATH_TRIPLE_INL_H
#endif

#include "math/split-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::math::LOGADDEXP_TARGET {

// The unevaluated sum high + middle + low.
template <class V>
struct Triple {
  V high;
  V middle;
  V low;
};

// Over d additions the low part grows to d^2 u^2 of the terms' size, plus their own low parts.
template <class V>
LOGADDEXP_INLINE Triple<V> plus(Triple<V> a, Triple<V> b) {
  Split<V> highs = two_sum(a.high, b.high);
  Split<V> middles = two_sum(a.middle, b.middle);
  Split<V> carried = two_sum(middles.high, highs.low);
  return {highs.high, carried.high, a.low + (b.low + (middles.low + carried.low))};
}

template <class V>
LOGADDEXP_INLINE Triple<V> times(Triple<V> a, V b) {
  Split<V> high = two_product(a.high, b);
  Split<V> middle = two_product(a.middle, b);
  Split<V> carried = two_sum(high.low, middle.high);
  return {high.high, carried.high, mul_add(a.low, b, middle.low + carried.low)};
}

// The same number, exactly, with a low part under u^2 of the largest part given.
template <class V>
LOGADDEXP_INLINE Triple<V> renormalised(Triple<V> a) {
  Split<V> lower = two_sum(a.middle, a.low);
  Split<V> upper = two_sum(a.high, lower.high);
  Split<V> rest = two_sum(upper.low, lower.low);
  return {upper.high, rest.high, rest.low};
}

// To u^2 of itself plus u of the low part, however far the other two cancel.
template <class V>
LOGADDEXP_INLINE Split<V> condensed(Triple<V> a) {
  Split<V> upper = two_sum(a.high, a.middle);
  return two_sum(upper.high, upper.low + a.low);
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
