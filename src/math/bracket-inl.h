// Ziv's rounding test: if both ends of an error interval round alike, so does the true result.
#if defined(LOGADDEXP_MATH_BRACKET_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_MATH_BRACKET_INL_H
#undef LOGADDEXP_MATH_BRACKET_INL_H
#else
#define LOGADDEXP_MATH_BRACKET_INL_H
#endif

#include <cstdint>
#include <type_traits>

#include "math/exp-inl.h"
#include "math/format.h"
#include "math/split-inl.h"
#include "math/target.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::math::LOGADDEXP_TARGET {

// The ends are strictly beyond the true result, so that a midpoint of the result's type cannot hide
// behind a rounding in the lanes. Or else they round as such ends would. An exact result may be
// both.
template <class V>
struct Bracket {
  V first;
  V second;
};

// sum -+ size unit, each rounded once.
template <class V>
LOGADDEXP_INLINE Bracket<V> around(V sum, V size, V unit) {
  return {neg_mul_add(size, unit, sum), mul_add(size, unit, sum)};
}

// For the error of a sum. The cap keeps infinity from meeting infinity; far below it no term
// reaches a midpoint.
template <class V>
LOGADDEXP_INLINE V size_of_sum(V sum) {
  return capped_magnitude(sum, 0x1p64);
}

// The T nearest to `a`, ties to even, as a double.
template <class T, class V>
LOGADDEXP_INLINE V round_to(V a) {
  using Bits = decltype(to_bits(a));
  V binade = from_bits(to_bits(a) & Bits(uint64_t{0x7ff} << 52));
  binade = lesser(greater(binade, V(kPowerOfTwo<double, Format<T>::kMinExponent>)), V(0x1p128));
  V rounder = binade * V(kRounder<double> * kPowerOfTwo<double, 1 - Format<T>::kPrecision>);
  return from_bits(to_bits((a + rounder) - rounder) | (to_bits(a) & Bits(Format<double>::kSign)));
}

// What demotes to a T nearest to this end. Ties may go either way, as the result is strictly
// inside.
template <class T, class V>
LOGADDEXP_INLINE V demotable_end(V end) {
  if constexpr (sizeof(T) == 2 && sizeof(Lane<V>) == 8) {
    return round_to<T>(end);  // it goes by way of float, which must not round
  } else if constexpr (std::is_same_v<T, bfloat16>) {
    return from_bits(to_bits(end) + decltype(to_bits(end))(0x8000U));
  } else {
    return end;
  }
}

// What demotes to the T nearest `a`, ties to even, from lanes of Widened<T>.
template <class T, class V>
LOGADDEXP_INLINE V demotable(V a) {
  if constexpr (std::is_same_v<T, bfloat16>) {
    using Bits = decltype(to_bits(a));
    Bits odd = lesser(to_bits(a) & Bits(0x10000U), Bits(1U));
    return nan_or(a, from_bits(to_bits(a) + Bits(0x7fffU) + odd));
  } else {
    return a;
  }
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
