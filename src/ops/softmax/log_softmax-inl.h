// The stages of log_softmax: gap - L, where L = log(lead + rest). The lead counts the largest
// values, so a small rest keeps its digits.
//
// A gap is often exactly a midpoint of the result's type, while L is too small to show beside it.
// But L is above 0 whenever a row has two terms, so the result is then just below that midpoint.
// Each stage caps its upper end there, where it knows the gap exactly.
#if defined(LOGADDEXP_OPS_SOFTMAX_LOG_SOFTMAX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_SOFTMAX_LOG_SOFTMAX_INL_H
#undef LOGADDEXP_OPS_SOFTMAX_LOG_SOFTMAX_INL_H
#else
#define LOGADDEXP_OPS_SOFTMAX_LOG_SOFTMAX_INL_H
#endif

#include "ops/softmax/powers-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

// Where the rest underflows, only a count of the terms tells a result of -0 from one of 0.
template <class Powers, bool kCountsTerms>
struct LeadAndRest : Powers {
  using Powers::Powers;
  enum : size_t { kLead, kRest, kUnmasked };
  static constexpr size_t kTotals = kCountsTerms ? 3 : 2;

  template <class V>
  LOGADDEXP_INLINE auto power(V x, V shift) const {
    return this->untied_power(x, shift);
  }

  template <class V, class Number>
  LOGADDEXP_INLINE static void add(Number* totals, const Term<V, Number>& term) {
    add_roughly(totals[kLead], if_equal_or_zero(term.x, term.shift, V(1)));
    totals[kRest] = plus(totals[kRest], zero_if_equal(term.x, term.shift, term.power));
    if constexpr (kCountsTerms)
      add_roughly(totals[kUnmasked], if_less_or_zero(V(-kInfinity), term.x, V(1)));
  }

  // `yes` if L is above 0 even where the rest has underflowed, and otherwise 0.
  template <class V>
  LOGADDEXP_INLINE static V if_others(const Split<V>* totals, V shift,
                                      V yes) requires kCountsTerms {
    return if_less_or_zero(V(1), if_less_or_zero(shift, V(kInfinity), totals[kUnmasked].high), yes);
  }
};

// Whether each value is a number of the result's precision.
inline bool result_holds_values(const MapSetting& given) {
  const auto bits = [](DType type) {
    return core::visit(type, [](auto element) { return Format<decltype(element)>::kPrecision; });
  };
  return bits(given.values) <= bits(given.result);
}

// The gap's relative error is 3 u, from the difference, the inverse and the last sum. L's is the
// stage's, about 2^-39 of the lesser of L and 1.
//
// The cap is 2^-51 below the gap, which is safe if the temperature is a power of two. Two values of
// 24 bits have a difference that is either a multiple of 2^-49 of itself, or within 2^-25 of the
// larger one. So it is exact or far from a midpoint, and no other midpoint lies that close.
template <class Arithmetic, Stage kBound, bool kCountsTerms>
struct PlainLogSoftmax : LeadAndRest<PlainPowers<Arithmetic, kBound>, kCountsTerms> {
  static constexpr bool kBrackets = true;

  template <class V>
  struct Summary {
    V shift;
    V least;
    V most;
    V is_plain;  // 1 if the shift is finite, and L is large enough to need no cap
  };

  explicit PlainLogSoftmax(const MapSetting& given)
      : PlainLogSoftmax::LeadAndRest(given),
        inverse(1 / this->temperature),
        twice_inverse(this->suits_floats() ? 2 * inverse : kNaN),
        cap(is_power_of_two(given.temperature) && result_holds_values(given)
                ? inverse * (1 + 0x1p-51)
                : 0) {
    this->setting.of_size =
        this->error_of_sum(this->kLowestGap + 44, given.length);  // 44 > ln(length)
  }

  // The powers that became 0 add up to less than 2^-190.
  template <class V>
  LOGADDEXP_INLINE Summary<V> summarise(const Split<V>* totals, V shift, V, V&) const {
    V rest = totals[this->kRest].high;
    Bracket<V> ends = Arithmetic::bracket(
        Sum<V>{V(0), totals[this->kLead].high, as_split(rest), rest}, this->setting);
    V tiny(0x1p-190);
    if constexpr (kCountsTerms) {
      tiny = this->if_others(totals, shift, tiny);
      ends.first = greater(tiny * tiny, ends.first);
    }
    V is_finite = if_less_or_zero(magnitude(shift), V(kInfinity), V(1));
    return {greater(shift, V(-kLargest)), ends.first, ends.second + tiny,
            if_less_or_zero(V(0x1p-30), ends.first, is_finite)};
  }

  template <class V>
  LOGADDEXP_INLINE Outputs<V> map(const Term<V>& term, const Summary<V>& row) const {
    if (all_equal(row.is_plain, V(1))) return ends_at(term.x - row.shift, row);
    V difference = lesser(term.x - row.shift, V(0));  // 0 for equal infinities
    Outputs<V> ends = ends_at(difference, row);
    return {ends.first, lesser(difference * V(cap), ends.second)};
  }

  // Both parts are negative, so the four roundings stay relative.
  template <class V>
  LOGADDEXP_INLINE V estimate(V x, V /*power*/, const Summary<V>& row) const {
    V log = if_equal(row.is_plain, V(1), row.most, V(kNaN));
    return mul_sub(this->half_difference(x, row.shift), V(twice_inverse), log);
  }

  template <class V>
  LOGADDEXP_INLINE Outputs<V> ends_at(V difference, const Summary<V>& row) const {
    return {mul_sub(difference, V(inverse * (1 + 0x1p-51)), row.most),
            mul_sub(difference, V(inverse * (1 - 0x1p-51)), row.least)};
  }

  double inverse;        // of the temperature
  double twice_inverse;  // or NaN, if float lanes cannot hold it
  double cap;
};

// It works in halves, like the gaps. The error is L's, plus 2^-101 of the result for the gap and
// the sums of the low parts.
template <class Arithmetic, Stage kBound>
struct SplitLogSoftmax : LeadAndRest<SplitPowers<Arithmetic, kBound>, true> {
  static constexpr bool kBrackets = true;

  template <class V>
  struct Summary {
    Split<V> half_log;
    V half_error;
    Outputs<V> of_largest;  // -L, which may be subnormal
  };

  explicit SplitLogSoftmax(const MapSetting& given)
      : SplitLogSoftmax::LeadAndRest(given),
        length(given.length),
        is_narrow(given.result != DType::float64),
        may_cap(!is_narrow || given.values != DType::float64) {
    this->setting.of_size *= 2;
  }

  template <class V>
  LOGADDEXP_INLINE Summary<V> summarise(const Split<V>* totals, V shift, V, V&) const {
    V lead = totals[this->kLead].high;
    Split<V> scaled = totals[this->kRest];
    V down(1 / this->kScale);
    Split<V> rest{scaled.high * down, scaled.low * down};
    V error;
    Split<V> log = Arithmetic::logarithm(Sum<V>{V(0), lead, rest, rest.high}, this->setting, error);
    V margin = with_room(error, log.high, this->setting);

    // Below 2^-200, L is the rest.
    Outputs<V> small = this->unscaled(scaled, this->setting.of_size, length * this->kDropped);
    V excess = (lead - V(1)) + rest.high;
    V zero = this->if_others(totals, shift, V(-0.0));
    V least = if_less(excess, V(0x1p-200), small.first, log.high + (log.low - margin));
    V most = if_less(excess, V(0x1p-200), small.second, log.high + (log.low + margin));
    return {{log.high * V(0.5), log.low * V(0.5)},
            error * V(0.5),
            {if_all_masked(shift, rest.high, shift, zero - most),
             if_all_masked(shift, rest.high, shift, zero - least)}};
  }

  template <class V>
  LOGADDEXP_INLINE Outputs<V> map(const Term<V>& term, const Summary<V>& row) const {
    V residual;
    Split<V> gap = this->half_gaps.of(term.x, term.shift, residual);
    Split<V> sum = two_sum(gap.high, -row.half_log.high);
    V low = sum.low + (gap.low - row.half_log.low);
    V error = mul_add(magnitude(sum.high), V(0x1p-101), row.half_error);
    V upper = low + error;
    if (may_cap) {  // the low part of a midpoint is 0 or a power of two
      V size = magnitude(gap.low);
      V cap = lesser(gap.low - mul_add(size, V(0x1p-52), V(0x1p-1000)), upper);
      V flaw = magnitude(residual) + magnitude(sum.high - gap.high) + (size - binade_of(size));
      upper = if_equal(flaw, V(0), cap, upper);
    }
    return {if_equal(term.x, term.shift, row.of_largest.first, doubled(sum.high, low - error)),
            if_equal(term.x, term.shift, row.of_largest.second, doubled(sum.high, upper))};
  }

  // Twice high + low, rounded so that it can be rounded again to the result's type.
  template <class V>
  LOGADDEXP_INLINE V doubled(V high, V low) const {
    low = if_less_or_zero(magnitude(high), V(kInfinity), low);
    return V(2) * (is_narrow ? to_odd(two_sum(high, low)) : high + low);
  }

  double length;
  bool is_narrow;
  bool may_cap;  // scaling can lose the last bits of a subnormal double
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
