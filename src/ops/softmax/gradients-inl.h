// The backward passes. With p the probabilities, and before the division by the temperature:
//
//   log_softmax   g - p G,     G = the sum of g
//   softmax       p (g - M),   M = the sum of p g
//
// Both cancel at a single largest value whose p is nearly 1. With S = 1 + rest the sum of the
// powers, and R the others' part of G or of M S, that element is (g rest - R) / S, and for softmax
// 1 / S of this. A value of -inf has a gradient of 0, and its cotangent counts for nothing.
#if defined(LOGADDEXP_OPS_SOFTMAX_GRADIENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_SOFTMAX_GRADIENTS_INL_H
#undef LOGADDEXP_OPS_SOFTMAX_GRADIENTS_INL_H
#else
#define LOGADDEXP_OPS_SOFTMAX_GRADIENTS_INL_H
#endif

#include "ops/softmax/powers-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

struct NarrowGradientPowers : PlainPowers<Rough, Stage::rough> {
  using PlainPowers::PlainPowers;
  static constexpr bool kMayOverflow = false;

  template <class V>
  LOGADDEXP_INLINE static V scaled(V grad) {
    return grad;
  }

  template <class V>
  LOGADDEXP_INLINE V finished(V gradient) const {
    return gradient * V(1 / temperature);
  }
};

// Powers to 2.2 u, added up in double-double. Cotangents near the largest double would overflow on
// the way, so their rows are taken again, scaled down by 2^kDown.
template <int kDown>
struct WideGradientPowers : MapFormula<DoubleDouble, Stage::split> {
  static constexpr bool kMayOverflow = kDown == 0;

  explicit WideGradientPowers(const MapSetting& given)
      : MapFormula(given), half_gaps(given.temperature), temperature(given.temperature) {}

  template <class V>
  LOGADDEXP_INLINE Split<V> power(V x, V shift) const {
    Split<V> half = half_gaps.of(x, shift);
    Halves<V> halves = wide_power(Split<V>{half.high * V(2), half.low * V(2)}, V(0));
    return as_split(halves.first * halves.second);
  }

  template <class V>
  LOGADDEXP_INLINE static V scaled(V grad) {
    return grad * V(kPowerOfTwo<double, -kDown>);
  }

  template <class V>
  LOGADDEXP_INLINE V finished(V gradient) const {
    return (temperature == 1 ? gradient : gradient / V(temperature)) *
           V(kPowerOfTwo<double, kDown>);
  }

  HalfGaps half_gaps;
  double temperature;
};

template <bool kIsLog, class Powers>
struct SoftmaxGradient : Powers {
  using Powers::Powers;
  enum : size_t { kLead, kRest, kOfLead, kOfRest, kSize };
  static constexpr size_t kTotals = Powers::kMayOverflow ? kSize + 1 : kSize;
  static constexpr bool kKeepsPowers = true;

  template <class V>
  struct Summary {
    V inverse;  // of S
    V mean;     // G / S, or M
    V largest;  // the value, if it is the only one, and otherwise NaN
    V of_largest;
  };

  // A probability of 0 also drops a cotangent of softmax, which may be infinite there.
  template <class V, class Number>
  LOGADDEXP_INLINE V cotangent(const Term<V, Number>& term) const {
    V grad = this->scaled(term.other);
    return kIsLog ? unless_equal(term.x, V(-kInfinity), grad)
                  : unless_zero(high_part(term.power), grad);
  }

  template <class V, class Number>
  LOGADDEXP_INLINE void add(Number* totals, const Term<V, Number>& term) const {
    V grad = cotangent(term);
    V power = unless_equal(term.x, term.shift, high_part(term.power));
    V other = unless_equal(term.x, term.shift, grad);
    add_roughly(totals[kLead], if_equal_or_zero(term.x, term.shift, V(1)));
    totals[kRest] = plus(totals[kRest], power);
    totals[kOfLead] = plus(totals[kOfLead], if_equal_or_zero(term.x, term.shift, grad));
    totals[kOfRest] = plus(totals[kOfRest], kIsLog ? other : power * other);
    if constexpr (Powers::kMayOverflow) add_roughly(totals[kSize], magnitude(grad));
  }

  template <class V>
  LOGADDEXP_INLINE static Summary<V> summarise(const Split<V>* totals, V shift, V, V& is_sure) {
    if constexpr (Powers::kMayOverflow)
      is_sure = if_less_or_zero(totals[kSize].high, V(0x1p900), V(1));
    V lead = totals[kLead].high;
    V rest = totals[kRest].high;
    is_sure = if_equal_or_zero(rest, rest, is_sure);
    V inverse = V(1) / (lead + rest);
    V of_largest = mul_sub(totals[kOfLead].high, rest, totals[kOfRest].high) * inverse;
    return {inverse, (totals[kOfLead].high + totals[kOfRest].high) * inverse,
            if_equal(lead, V(1), shift, V(kNaN)), kIsLog ? of_largest : of_largest * inverse};
  }

  template <class V>
  LOGADDEXP_INLINE Outputs<V> map(const Term<V>& term, const Summary<V>& row) const {
    V grad = cotangent(term);
    V usual = kIsLog ? neg_mul_add(term.power, row.mean, grad)
                     : (grad - row.mean) * row.inverse * term.power;
    V gradient = this->finished(if_equal(term.x, row.largest, row.of_largest, usual));
    return {unless_equal(term.x, V(-kInfinity), gradient), V(0)};
  }
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
