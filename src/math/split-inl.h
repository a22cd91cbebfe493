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

// a + (lead + tail factor) 2^-kShift, where the tail's part is much the smaller. This is Knuth's
// two-sum with the errors kept scaled, so that a subnormal result too is rounded only once.
template <int kShift, class V>
LOGADDEXP_INLINE V add_scaled(V a, V lead, V tail, V factor) {
  V up(kPowerOfTwo<double, kShift>);
  V down(kPowerOfTwo<double, -kShift>);
  V sum = mul_add(lead, down, a);
  V added = sum - a;
  V error = mul_add(a - (sum - added), up, neg_mul_add(added, up, lead));
  V low = mul_add(tail, factor, error);
  return mul_add(greater(low, V(-0x1p300)), down, sum);  // low is NaN if the sum is not finite
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
