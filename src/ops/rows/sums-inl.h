// Building sums in any stage, from a block of terms or from other sums; and a term's share of one.
#if defined(LOGADDEXP_OPS_ROWS_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_ROWS_SUMS_INL_H
#undef LOGADDEXP_OPS_ROWS_SUMS_INL_H
#else
#define LOGADDEXP_OPS_ROWS_SUMS_INL_H
#endif

#include "ops/rows/stages-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

// Equal values have a gap of 0, infinite ones too.
template <class Stage, class V>
LOGADDEXP_INLINE auto tied_power(V x, V shift, const Radix& radix) {
  return one_if_equal(x, shift, Stage::power(x, shift, radix));
}

constexpr Radix kNatural = radix_of(Base::e);

template <class V>
LOGADDEXP_INLINE V quotient(V a, V b) {
  return unless_zero(a, a / b);
}

// e^gap / 2^exponent, to 2.2 u. A weight can come between the halves.
template <class V>
LOGADDEXP_INLINE Halves<V> wide_power(Split<V> gap, V exponent) {
  V high = lesser(V(8000), greater(V(-8000), gap.high));
  V low = if_equal_or_zero(high, gap.high, gap.low);
  V rounder(kRounder<double>);
  V n = mul_add(high, V(Log2OfE::kHigh), rounder) - rounder;
  V r = mul_sub(high, V(Log2OfE::kHigh), n) +
        mul_add(high, V(Log2OfE::kLow), low * V(Log2OfE::kHigh));
  V k = lesser(V(2044), greater(V(-2044), n - exponent));
  V biased(kRounder<double> + kExponentBias<double>);
  V encoded_half = mul_add(k, V(0.5), biased);
  return {horner<FineExp2::kExp2>(r) * if_less_or_zero(V(-2044), k, decode_power(encoded_half)),
          decode_power((k - (encoded_half - biased)) + biased)};
}

template <class V>
LOGADDEXP_INLINE Halves<V> wide_power(V x, V shift, V exponent) {
  return wide_power(zero_if_equal(x, shift, two_sum(x, -shift)), exponent);
}

// e^(x - shift), well enough for float64 or only for float32.
template <bool kPrecise, class V>
LOGADDEXP_INLINE V share(V x, V shift) {
  if constexpr (kPrecise) {
    Halves<V> halves = wide_power(x, shift, V(0));
    return halves.first * halves.second;
  } else {
    constexpr Radix kRadix = kNatural;  // device code cannot refer to the host's
    return tied_power<Rough>(x, shift, kRadix);
  }
}

// A weight of 0 drops its value, whatever that is.
template <class V>
LOGADDEXP_INLINE V value_unless_dropped(V value, V weight) {
  return if_equal(weight, V(0), V(-kInfinity), value);
}

// For the size of a weighted term. It also covers a power that became 0.
template <class Stage, class V, class Number>
LOGADDEXP_INLINE V size_of_power(V x, Number power) {
  return high_part(power) + unless_equal(x, V(-kInfinity), V(Stage::kLeastSize));
}

// Terms whose largest value is known.
template <class Stage, class V>
struct Terms {
  using Number = typename Stage::template Number<V>;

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
    size = mul_add(magnitude(weight), size_of_power<Stage>(x, power), size);
  }

  V shift;
  V lead{0};
  Number rest = zero_of<Number, V>();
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
  V size = mul_add(moved.size, size_of_power<Stage>(moved.shift, power), kept.size);
  return sum_of(shift, kept.lead, rest, size, setting.is_weighted);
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
  ends = {if_trusted<Stage>(sum, setting, 0x1p10, ends.first, V(0)),
          if_trusted<Stage>(sum, setting, 0x1p10, ends.second, V(1))};

  // A sum is 0 if all its values are -inf. Without a bound, so is one that came to 0.
  V is_zero = if_equal_or_zero(sum.shift, V(-kInfinity), V(1));
  if (setting.of_size == 0) {  // as in Setting::without_errors
    V is_normal =
        if_less_or_zero(V(0x1p-700), sum.size, if_less_or_zero(sum.shift, V(kInfinity), V(1)));
    is_zero = is_zero + if_equal_or_zero(sum.rest.high, V(0), is_normal);
  }
  is_zero = if_less_or_zero(sum.size, V(0x1p900), is_zero);
  sign = if_equal_or_zero(is_zero, V(0), sign);
  return {if_equal(is_zero, V(0), ends.first, V(-kInfinity)),
          if_equal(is_zero, V(0), ends.second, V(-kInfinity))};
}

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
