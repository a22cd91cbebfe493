// The stages of softmax: each power, over the sum of them all.
#if defined(LOGADDEXP_OPS_SOFTMAX_SOFTMAX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_SOFTMAX_SOFTMAX_INL_H
#undef LOGADDEXP_OPS_SOFTMAX_SOFTMAX_INL_H
#else
#define LOGADDEXP_OPS_SOFTMAX_SOFTMAX_INL_H
#endif

#include "ops/softmax/powers-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

template <class Powers>
struct SumOfPowers : Powers {
  using Powers::Powers;
  static constexpr size_t kTotals = 1;

  template <class V, class Number>
  LOGADDEXP_INLINE static void add(Number* totals, const Term<V, Number>& term) {
    totals[0] = plus(totals[0], term.power);
  }
};

// The relative error is the power's, the sum's, and 4 u for the division, the two products and the
// sum's low part. That is about 2^-44.5, which leaves a float32 in doubt once in a million times.
template <class Arithmetic, Stage kBound>
struct PlainSoftmax : SumOfPowers<PlainPowers<Arithmetic, kBound>> {
  static constexpr bool kBrackets = true;
  static constexpr bool kKeepsPowers = true;

  template <class V>
  struct Summary {
    V least;
    V most;
  };

  explicit PlainSoftmax(const MapSetting& given)
      : PlainSoftmax::SumOfPowers(given),
        error(errors_of(kBound).of_power + this->error_of_gap(this->kLowestGap) +
              this->error_of_sum(0, given.length) + 5 * kUnit<double>) {}

  template <class V>
  LOGADDEXP_INLINE Summary<V> summarise(const Split<V>* totals, V shift, V, V&) const {
    V inverse = if_all_masked(shift, totals[0].high, V(0), V(1) / totals[0].high);
    return {neg_mul_add(inverse, V(error), inverse), mul_add(inverse, V(error), inverse)};
  }

  template <class V>
  LOGADDEXP_INLINE static Outputs<V> map(const Term<V>& term, const Summary<V>& row) {
    return {term.power * row.least, term.power * row.most};
  }

  template <class V>
  LOGADDEXP_INLINE static V estimate(V /*x*/, V power, const Summary<V>& row) {
    return power * row.least;
  }

  double error;
};

// The power and the sum each have twice the setting's error. The division and the product add
// 2^-102.
template <class Arithmetic, Stage kBound>
struct SplitSoftmax : SumOfPowers<SplitPowers<Arithmetic, kBound>> {
  using SplitSoftmax::SumOfPowers::SumOfPowers;
  static constexpr bool kBrackets = true;

  template <class V>
  using Summary = Split<V>;

  template <class V>
  LOGADDEXP_INLINE Summary<V> summarise(const Split<V>* totals, V shift, V, V&) const {
    Split<V> sum = totals[0];
    V high = if_all_masked(shift, sum.high, V(0), V(this->kScale) / sum.high);
    V left = neg_mul_add(high, sum.high, V(this->kScale)) - high * sum.low;
    return {high, left * high * V(1 / this->kScale)};
  }

  template <class V>
  LOGADDEXP_INLINE Outputs<V> map(const Term<V>& term, const Summary<V>& inverse) const {
    return this->unscaled(times(this->power(term.x, term.shift), inverse),
                          4 * this->setting.of_size + 0x1p-101);
  }
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
