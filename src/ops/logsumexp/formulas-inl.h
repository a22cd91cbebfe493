// The backward passes of a sum, in base e. They add each row up again, since the rounded result
// would not do. The sum itself is the stages of ops/rows/.
#if defined(LOGADDEXP_OPS_LOGSUMEXP_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGSUMEXP_FORMULAS_INL_H
#undef LOGADDEXP_OPS_LOGSUMEXP_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_LOGSUMEXP_FORMULAS_INL_H
#endif

#include "ops/logsumexp/op.h"
#include "ops/rows/exact.h"
#include "ops/rows/map-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

// Terms that are all -inf share equally, but their sum may have counted its padding, or nothing.
template <class V>
LOGADDEXP_INLINE V inverse_of_sum(V total, V shift, double length) {
  return V(1) / if_equal(shift, V(-kInfinity), nan_or(total, V(length)), total);
}

// `is_sure` becomes 0 if the weights cancelled too far for this stage.
template <class Stage, class V>
LOGADDEXP_INLINE Normaliser<V> weighted_normaliser(const Sum<V>& sum, const Setting& setting,
                                                   V& is_sure) {
  constexpr double kMargin = std::is_base_of_v<SplitStage, Stage> ? 0x1p55 : 0x1p26;
  is_sure = if_trusted<Stage>(sum, setting, kMargin, V(1), V(0));
  V binade = binade_of(sum.rest.high) * V(2);
  return {sum.shift, exponent_of_binade(binade), binade / sum.rest.high};
}

template <class V>
LOGADDEXP_INLINE Outputs<V> weighted_gradients(V x, V weight, const Normaliser<V>& row, V grad) {
  Halves<V> halves = wide_power(x, row.shift, row.exponent);
  V first = times_or_zero(halves.first, row.factor);
  return {times_or_zero(times_or_zero(first, weight) * halves.second, grad),
          times_or_zero(first * halves.second, grad)};
}

// The table's powers stop at 2^-900, so float64 takes them again.
template <class Arithmetic, Stage kBound>
struct SumGradient : MapFormula<Arithmetic, kBound> {
  static constexpr size_t kTotals = 1;
  static constexpr bool kKeepsPowers = kBound == Stage::rough;

  template <class V>
  struct Summary {
    V scale;
  };

  explicit SumGradient(const MapSetting& given)
      : SumGradient::MapFormula(given), length(given.length) {}

  template <class V, class Number>
  LOGADDEXP_INLINE static void add(Number* totals, const Term<V, Number>& term) {
    totals[0] = plus(totals[0], term.power);
  }

  template <class V>
  LOGADDEXP_INLINE Summary<V> summarise(const Split<V>* totals, V shift, V grad, V&) const {
    return {times_or_zero(grad, inverse_of_sum(totals[0].high, shift, length))};
  }

  template <class V>
  LOGADDEXP_INLINE static Outputs<V> map(const Term<V>& term, const Summary<V>& row) {
    return {times_or_zero(kKeepsPowers ? term.power : share<true>(term.x, term.shift), row.scale),
            V(0)};
  }

  double length;
};

template <class Arithmetic, Stage kBound>
struct WeightedSumGradients : MapFormula<Arithmetic, kBound> {
  using WeightedSumGradients::MapFormula::MapFormula;
  enum : size_t { kSum, kSize, kTotals };

  template <class V>
  struct Summary {
    Normaliser<V> normaliser;
    V grad;
  };

  template <class V>
  LOGADDEXP_INLINE static V value(V x, V weight) {
    return value_unless_dropped(x, weight);
  }

  template <class V, class Number>
  LOGADDEXP_INLINE static void add(Number* totals, const Term<V, Number>& term) {
    totals[kSum] = plus(totals[kSum], times(term.power, term.other));
    add_roughly(totals[kSize],
                magnitude(term.other) * size_of_power<Arithmetic>(term.x, term.power));
  }

  template <class V>
  LOGADDEXP_INLINE Summary<V> summarise(const Split<V>* totals, V shift, V grad, V& is_sure) const {
    Normaliser<V> normaliser = weighted_normaliser<Arithmetic>(
        Sum<V>{shift, V(0), totals[kSum], totals[kSize].high}, this->setting, is_sure);
    return {normaliser, unless_zero(is_sure, grad)};
  }

  template <class V>
  LOGADDEXP_INLINE static Outputs<V> map(const Term<V>& term, const Summary<V>& row) {
    return weighted_gradients(term.x, term.other, row.normaliser, row.grad);
  }
};

template <>
struct MapFormulas<LogSumExpBackward> {
  using Narrow = Stages<SumGradient<Rough, Stage::rough>>;
  using Wide = Stages<SumGradient<Table, Stage::table>>;
};

template <>
struct MapFormulas<WeightedLogSumExpBackward> {
  using Op = WeightedLogSumExpBackward;
  using Second = WeightedSumGradients<Table, Stage::table>;
  using Third = WeightedSumGradients<DoubleDouble, Stage::split>;
  using Narrow = Stages<WeightedSumGradients<Rough, Stage::rough>, Second, Third>;
  using Wide = Stages<Second, Third>;

  template <int kLimbs, class Row>
  static void exactly(const Row& row, const MapSetting& /*setting*/) {
    const Normaliser<double> normaliser = exact_normaliser<kLimbs>(row, Start{Base::e, true});
    for (int64_t i = 0; i < row.length(); ++i) {
      const Outputs<double> both =
          weighted_gradients(row.value(i), row.weight(i), normaliser, row.read(Op::kGrad, i));
      row.write(i, both.first, Op::kGradX);
      row.write(i, both.second, Op::kGradWeights);
    }
  }
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
