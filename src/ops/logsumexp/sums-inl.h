// Building sums in any stage: from a block of terms, from other sums, and one term at a time.
#if defined(LOGADDEXP_OPS_LOGSUMEXP_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGSUMEXP_SUMS_INL_H
#undef LOGADDEXP_OPS_LOGSUMEXP_SUMS_INL_H
#else
#define LOGADDEXP_OPS_LOGSUMEXP_SUMS_INL_H
#endif

#include "ops/logsumexp/stages-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

// Equal values have a gap of 0, infinite ones too.
template <class Stage, class V>
LOGADDEXP_INLINE auto tied_power(V x, V shift, const Radix& radix) {
  return one_if_equal(x, shift, Stage::power(x, shift, radix));
}

// A weight of 0 drops its value, whatever that is.
template <class V>
LOGADDEXP_INLINE V value_unless_dropped(V value, V weight) {
  return if_equal(weight, V(0), V(-kInfinity), value);
}

// Terms whose largest value is known.
template <class Stage, class V>
struct Terms {
  LOGADDEXP_INLINE explicit Terms(V largest) : shift(largest) {}

  LOGADDEXP_INLINE void add(V x, const Radix& radix) {
    rest = plus(rest, zero_if_equal(x, shift, Stage::power(x, shift, radix)));
    lead = lead + if_equal_or_zero(x, shift, V(1));
  }

  // For plain stages, with no lead, which saves a quarter of the work. A result near 0 loses its
  // digits.
  LOGADDEXP_INLINE void add_to_rest(V x, const Radix& radix) {
    V limit(sizeof(Lane<V>) == 8 ? kLargest : 0x1.fffffep127);
    V finite = lesser(limit, greater(-limit, shift));
    Halves<V> power = Stage::power_of_gap(lesser(V(0), x - finite), radix);
    rest = mul_add(power.first, power.second, rest);
  }

  LOGADDEXP_INLINE void add(V x, V weight, const Radix& radix) {
    auto power = tied_power<Stage>(x, shift, radix);
    rest = plus(rest, times(power, weight));
    V least = unless_equal(x, V(-kInfinity), V(Stage::kLeastSize));
    size = mul_add(magnitude(weight), as_split(power).high + least, size);
  }

  V shift;
  V lead{0};
  typename Stage::template Number<V> rest = Stage::template zero<V>();
  V size{0};  // only if weighted
};

template <class V>
LOGADDEXP_INLINE Sum<V> sum_of(V shift, V lead, Split<V> rest, V size, bool is_weighted) {
  rest = two_sum(rest.high, rest.low);
  return {shift, lead, rest, is_weighted ? size : rest.high};
}

// The shift of a sum that takes in a value. Moving it rounds the sum, so it moves only when that
// shrinks the old terms, and with them their errors.
template <class V>
LOGADDEXP_INLINE V next_shift(V shift, V value) {
  return if_less(V(1), value - shift, value, shift);
}

template <class V>
LOGADDEXP_INLINE Sum<V> sum_if_equal(V a, V b, const Sum<V>& yes, const Sum<V>& no) {
  return {if_equal(a, b, yes.shift, no.shift),
          if_equal(a, b, yes.lead, no.lead),
          {if_equal(a, b, yes.rest.high, no.rest.high), if_equal(a, b, yes.rest.low, no.rest.low)},
          if_equal(a, b, yes.size, no.size)};
}

template <class Stage, class V>
LOGADDEXP_INLINE Sum<V> merge(const Sum<V>& a, const Sum<V>& b, const Setting& setting) {
  V shift = next_shift(a.shift, b.shift);
  Sum<V> kept = sum_if_equal(shift, a.shift, a, b);
  Sum<V> moved = sum_if_equal(shift, a.shift, b, a);
  auto power = tied_power<Merging<Stage>>(moved.shift, shift, setting.radix);
  Split<V> rest = plus(kept.rest, as_split(times(Stage::whole(moved), power)));
  V least = unless_equal(moved.shift, V(-kInfinity), V(Stage::kLeastSize));
  V size = mul_add(moved.size, as_split(power).high + least, kept.size);
  return sum_of(shift, kept.lead, rest, size, setting.is_weighted);
}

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

// Without weights a result is at least its shift. That settles one of 0 whose rest has underflowed.
template <class V>
LOGADDEXP_INLINE Bracket<V> above(V shift, Bracket<V> ends) {
  return {greater(shift + V(0), ends.first), ends.second};
}

// `yes` if a weighted sum is known to 1 / margin of itself. The last stages take what may have
// overflowed, and every special value.
template <class Stage, class V>
LOGADDEXP_INLINE V if_trusted(const Sum<V>& sum, const Setting& setting, double margin, V yes,
                              V no) {
  V known = if_less_or_zero(sum.size, V(0x1p900), magnitude(sum.rest.high));
  known = if_less_or_zero(magnitude(sum.shift), V(kInfinity), known);
  return if_less(Stage::error_of(sum.size, setting) * V(margin), known, yes, no);
}

template <class Stage, class V>
LOGADDEXP_INLINE Bracket<V> weighted_bracket(const Sum<V>& sum, const Setting& setting, V& sign) {
  sign = if_less(sum.rest.high, V(0), V(-1), V(1));
  Bracket<V> ends = Stage::bracket(
      Sum<V>{sum.shift, sum.lead, {sum.rest.high * sign, sum.rest.low * sign}, sum.size}, setting);
  if (!setting.is_signed) {
    ends = {if_less(sign, V(0), V(kNaN), ends.first), if_less(sign, V(0), V(kNaN), ends.second)};
  }
  return {if_trusted<Stage>(sum, setting, 0x1p10, ends.first, V(0)),
          if_trusted<Stage>(sum, setting, 0x1p10, ends.second, V(1))};
}

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
