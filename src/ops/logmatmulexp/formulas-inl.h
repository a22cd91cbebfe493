// What a matrix product needs besides a sum's stages. Its terms are sums a + b, which a double does
// not hold.
#if defined(LOGADDEXP_OPS_LOGMATMULEXP_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGMATMULEXP_FORMULAS_INL_H
#undef LOGADDEXP_OPS_LOGMATMULEXP_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_LOGMATMULEXP_FORMULAS_INL_H
#endif

#include <cmath>
#include <cstdint>

#include "ops/rows/sums-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

// Half of a term, to 2^-1074. The whole could overflow.
template <class V>
LOGADDEXP_INLINE Split<V> half_term(V a, V b) {
  Split<V> sum = two_sum(a * V(0.5), b * V(0.5));
  return {sum.high, if_less_or_zero(magnitude(sum.high), V(kInfinity), sum.low)};
}

// Of two such halves. It is `top` if the other is NaN.
template <class V>
LOGADDEXP_INLINE Split<V> higher(Split<V> half, Split<V> top) {
  return {greater(half.high, top.high), if_equal(half.high, top.high, greater(half.low, top.low),
                                                 if_less(top.high, half.high, half.low, top.low))};
}

// The difference of two terms, given their halves, to 3 u. Where its parts cancel, they are exact.
// Equal infinities have a gap of 0.
template <class V>
LOGADDEXP_INLINE V gap_between(Split<V> half, Split<V> top) {
  Split<V> lows = two_sum(half.low, -top.low);
  return V(2) * ((unless_equal(half.high, top.high, half.high - top.high) + lows.high) + lows.low);
}

// The least magnitude of a float64 entry that is within the tolerance, given its error in u. The
// margin covers the entry's own rounding.
template <class V>
LOGADDEXP_INLINE V least_entry(V error) {
  return error * V(1.004 * kUnit<double> / kProductTolerance);
}

// Whether a double-double stage's entry stands, although its `length` terms were rounded. Each is
// off by u (|shift| + |gap|). Weighted by their shares, the gaps come to at most the entropy plus
// 1, and also to 1024 times the sum less its first term. The rest is the stage's error and its
// floor.
LOGADDEXP_INLINE bool is_close_enough(double entry, const Sum<double>& sum, int64_t length) {
  const double others = (sum.lead - 1) + sum.rest.high;
  const double spread = lesser(1024 * others, std::log(static_cast<double>(length)) + 2);
  const double floor = lesser(others * 0x1p160, 0x1p-777);
  return !(magnitude(entry) < least_entry(magnitude(sum.shift) + spread + floor));
}

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
