// `fast`: one pass in the values' own precision, with no bracket. A power's relative error, in u,
// is 8 plus 2.2 times its gap, and the sum adds the depth of a block. docs/accuracy.md has the
// totals.
#if defined(LOGADDEXP_OPS_SOFTMAX_FAST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_SOFTMAX_FAST_INL_H
#undef LOGADDEXP_OPS_SOFTMAX_FAST_INL_H
#else
#define LOGADDEXP_OPS_SOFTMAX_FAST_INL_H
#endif

#include "ops/softmax/log_softmax-inl.h"
#include "ops/softmax/softmax-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

template <class Totals, bool kIsNarrow>
struct Fast : Totals {
  using Totals::Totals;
  static constexpr bool kTakesFloatLanes = kIsNarrow;

  // Float lanes cannot hold every temperature. The others mark the row for the next stage.
  template <class V>
  LOGADDEXP_INLINE V if_in_range(V value, V& is_sure) const {
    if (this->suits_floats()) return value;
    is_sure = V(0);
    return V(kNaN);
  }
};

template <class Arithmetic, bool kIsNarrow>
struct FastSoftmax : Fast<SumOfPowers<PlainPowers<Arithmetic, Stage::fine>>, kIsNarrow> {
  using FastSoftmax::Fast::Fast;
  static constexpr bool kKeepsPowers = true;

  template <class V>
  struct Summary {
    V inverse;
  };

  template <class V>
  LOGADDEXP_INLINE Summary<V> summarise(const Split<V>* totals, V shift, V, V& is_sure) const {
    V sum = totals[0].high;
    return {this->if_in_range(if_all_masked(shift, sum, V(0), V(1) / sum), is_sure)};
  }

  template <class V>
  LOGADDEXP_INLINE static Outputs<V> map(const Term<V>& term, const Summary<V>& row) {
    return {term.power * row.inverse, V(0)};
  }
};

template <class Arithmetic, bool kIsNarrow>
struct FastLogSoftmax : Fast<LeadAndRest<PlainPowers<Arithmetic, Stage::fine>, false>, kIsNarrow> {
  using FastLogSoftmax::Fast::Fast;

  template <class V>
  struct Summary {
    V log;
  };

  template <class V>
  LOGADDEXP_INLINE Summary<V> summarise(const Split<V>* totals, V shift, V, V& is_sure) const {
    V rest = totals[this->kRest].high;
    V log = plain_logarithm<FineAtanh>(totals[this->kLead].high, rest).log2 * V(LnOf2::kHigh);
    return {this->if_in_range(if_all_masked(shift, rest, V(kInfinity), log), is_sure)};
  }

  template <class V>
  LOGADDEXP_INLINE Outputs<V> map(const Term<V>& term, const Summary<V>& row) const {
    V half = lesser(this->half_difference(term.x, term.shift), V(0));  // 0 for equal infinities
    return {mul_sub(half, V(2 / this->temperature), row.log), V(0)};
  }
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
