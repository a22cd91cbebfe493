// Numbers as a head, on which every operation is exact, and a far smaller tail that takes the
// roundings. The Tail is V or Split<V>, so one formula serves for two precisions.
#if defined(LOGADDEXP_MATH_EXTENDED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_MATH_EXTENDED_INL_H
#undef LOGADDEXP_MATH_EXTENDED_INL_H
#else
#define LOGADDEXP_MATH_EXTENDED_INL_H
#endif

#include <type_traits>

#include "math/split-inl.h"
#include "math/target.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::math::LOGADDEXP_TARGET {

template <class V, class Tail>
struct Extended {
  V head;
  Tail tail;
};

// high + low, or `high` alone for a plain Tail.
template <class Tail, class V>
LOGADDEXP_INLINE Tail tail_of(V high, V low) {
  if constexpr (std::is_same_v<Tail, V>) {
    return high;
  } else {
    return {high, low};
  }
}

// a b + c, where c is 0 or within a factor 2 of the result. A plain tail is rounded.
template <class Tail, class V>
LOGADDEXP_INLINE Extended<V, Tail> extended_mul_add(V a, V b, V c) {
  if constexpr (std::is_same_v<Tail, V>) {
    V head = mul_add(a, b, c);
    return {head, mul_add(a, b, c - head)};
  } else {
    Split<V> product = two_product(a, b);
    Split<V> sum = fast_two_sum(c, product.high);
    return {sum.high, fast_two_sum(sum.low, product.low)};
  }
}

// Times the sum of three doubles.
template <const auto& kParts, class V, class Tail>
LOGADDEXP_INLINE Extended<V, Tail> times_constant(const Extended<V, Tail>& a) {
  constexpr double kFirst = kParts[0];
  constexpr double kSecond = kParts[1];
  constexpr double kThird = kParts[2];
  Split<V> product = two_product(a.head, V(kFirst));
  Tail small = times_plus(tail_of<Tail>(V(kSecond), V(kThird)), a.head, product.low);
  return {product.high, times_plus(a.tail, tail_of<Tail>(V(kFirst), V(kSecond)), small)};
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
