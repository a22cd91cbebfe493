// One step of a scan, and of its derivatives. Those are in base e, and come from the gaps and the
// unrounded sums.
#if defined(LOGADDEXP_OPS_LOGCUMSUMEXP_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGCUMSUMEXP_FORMULAS_INL_H
#undef LOGADDEXP_OPS_LOGCUMSUMEXP_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_LOGCUMSUMEXP_FORMULAS_INL_H
#endif

#include <cmath>

#include "ops/rows/sums-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

// A scan's step from one shift to the next takes one power: of the value, or of the shift it
// leaves.
template <class V>
LOGADDEXP_INLINE V lower_of_step(V value, V before, V after) {
  return if_equal(before, after, value, before);
}

// The rest after that step, in a sum whose lead is 1. Plain stages keep the newest terms in the low
// part, so their roundings stay small. Either kind is to be renormalised every kScanDepth steps.
template <class V>
LOGADDEXP_INLINE Split<V> advance(Split<V> rest, V power, V before, V after) {
  V factor = one_if_equal(before, after, power);
  return {rest.high * factor, mul_add(rest.low, factor, power)};
}
template <class V>
LOGADDEXP_INLINE Split<V> advance(Split<V> rest, Split<V> power, V before, V after) {
  return plus(times(rest, one_if_equal(before, after, power)), power);
}

// A scan's step multiplies its sum by `kept`, and adds `added`. The derivative of result j by value
// i is then added[i] kept[i + 1] ... kept[j] / sum[j].
template <class V>
struct ScanStep {
  V kept;
  V added;
};

template <class V>
LOGADDEXP_INLINE ScanStep<V> step_with(V power, V before, V after) {
  return {one_if_equal(before, after, power), if_equal(before, after, power, V(1))};
}

template <bool kPrecise, class V>
LOGADDEXP_INLINE ScanStep<V> scan_step(V value, V before, V after) {
  return step_with(share<kPrecise>(lower_of_step(value, before, after), after), before, after);
}

// A carry adds up a row's tangents or cotangents, so it could overflow where no result does. The
// products below are linear, and so the largest elements can go through apart, scaled down.
struct Parts {
  static constexpr double kLeastLarge = 0x1p900;
  static constexpr double kScale = 0x1p100;

  LOGADDEXP_INLINE static Parts of(double element) {
    return magnitude(element) < kLeastLarge ? Parts{element, 0} : Parts{0, element / kScale};
  }

  // A tangent of the result is a mean of those given, so only rounding could make it overflow.
  LOGADDEXP_INLINE double whole(bool is_mean) const {
    const double sum = small + large * kScale;
    return is_mean && std::isinf(sum) && std::isfinite(large) ? std::copysign(kLargest, sum) : sum;
  }

  double small;
  double large;
};

// One element of the Jacobian's product with a tangent. The carry starts as 0.
template <class V>
LOGADDEXP_INLINE V push_forward(V& carry, V tangent, ScanStep<V> step, V sum) {
  carry = times_or_zero(carry, step.kept) + times_or_zero(tangent, step.added);
  return quotient(carry, sum);
}

// Likewise with its transpose, from the last element to the first.
template <class V>
LOGADDEXP_INLINE V pull_back(V& carry, V cotangent, ScanStep<V> step, V sum) {
  V total = carry + quotient(cotangent, sum);
  carry = times_or_zero(total, step.kept);
  return times_or_zero(total, step.added);
}

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
