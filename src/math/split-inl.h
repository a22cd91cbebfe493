// Numbers of twice the lanes' precision.
#if defined(LOGADDEXP_MATH_SPLIT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_MATH_SPLIT_INL_H
#undef LOGADDEXP_MATH_SPLIT_INL_H
#else
#define LOGADDEXP_MATH_SPLIT_INL_H
#endif

#include "math/format.h"
#include "math/target.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::math::LOGADDEXP_TARGET {

// The unevaluated sum high + low.
template <class V>
struct Split {
  V high;
  V low;
};

// a + b exactly (Dekker's Fast2Sum), if a is 0, or its exponent is at least b's, or the sum is
// exact.
template <class V>
LOGADDEXP_INLINE Split<V> fast_two_sum(V a, V b) {
  V high = a + b;
  return {high, b - (high - a)};
}

// a + b exactly, whichever is larger (Knuth).
template <class V>
LOGADDEXP_INLINE Split<V> two_sum(V a, V b) {
  V high = a + b;
  V b_part = high - a;
  return {high, (a - (high - b_part)) + (b - b_part)};
}

// a b exactly, short of underflow.
template <class V>
LOGADDEXP_INLINE Split<V> two_product(V a, V b) {
  V high = a * b;
  return {high, mul_sub(a, b, high)};
}

// a + b 2^-kShift exactly, with the low part kept times 2^kShift. It is thus exact even beside a
// subnormal sum.
template <int kShift, class V>
LOGADDEXP_INLINE Split<V> scaled_two_sum(V a, V b) {
  V up(kPowerOfTwo<double, kShift>);
  V sum = mul_add(b, V(kPowerOfTwo<double, -kShift>), a);
  V added = sum - a;
  return {sum, mul_add(a - (sum - added), up, neg_mul_add(added, up, b))};
}

// Of the two doubles around an exact sum, the odd one. Rounding that again, to fewer bits, rounds
// the sum.
template <class V>
LOGADDEXP_INLINE V to_odd(Split<V> sum) {
  auto cut_off = to_bits(sum.high) - shift_right<63>(to_bits(sum.high) ^ to_bits(sum.low));
  return if_less(V(0), magnitude(sum.low), from_bits(cut_off | decltype(cut_off)(1U)), sum.high);
}

// Arithmetic on either V or Split<V>. Results are not normalised.

template <class V>
LOGADDEXP_INLINE V high_part(V a) {
  return a;
}
template <class V>
LOGADDEXP_INLINE V high_part(Split<V> a) {
  return a.high;
}

template <class V>
LOGADDEXP_INLINE V plus(V a, V b) {
  return a + b;
}
template <class V>
LOGADDEXP_INLINE Split<V> plus(Split<V> a, V b) {
  Split<V> sum = two_sum(a.high, b);
  return {sum.high, a.low + sum.low};
}
template <class V>
LOGADDEXP_INLINE Split<V> plus(Split<V> a, Split<V> b) {
  Split<V> sum = two_sum(a.high, b.high);
  return {sum.high, a.low + (sum.low + b.low)};
}

template <class V>
LOGADDEXP_INLINE V times(V a, V b) {
  return a * b;
}
template <class V>
LOGADDEXP_INLINE Split<V> times(Split<V> a, V b) {
  Split<V> product = two_product(a.high, b);
  return {product.high, mul_add(a.low, b, product.low)};
}
template <class V>
LOGADDEXP_INLINE Split<V> times(Split<V> a, Split<V> b) {
  Split<V> product = times(a, b.high);
  return {product.high, mul_add(a.high, b.low, product.low)};
}

// A zero on either side gives 0, whatever the other is. Derivatives are multiplied so.
template <class V>
LOGADDEXP_INLINE V times_or_zero(V a, V b) {
  return unless_zero(a, unless_zero(b, a * b));
}

template <class A, class B, class C>
LOGADDEXP_INLINE A times_plus(A a, B b, C c) {
  if constexpr (requires { a.low; }) {
    return plus(times(a, b), c);
  } else {
    return mul_add(a, b, c);
  }
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
