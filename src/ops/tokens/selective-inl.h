// The stages of selective_log_softmax and of the entropy. A token's bracket is log_softmax's own.
//
// With S = lead + rest and W the sum of each power times its gap, the entropy is log(S) - W / S.
// Neither part is negative, so nothing cancels, and a tiny entropy keeps its digits.
#if defined(LOGADDEXP_OPS_TOKENS_SELECTIVE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_TOKENS_SELECTIVE_INL_H
#undef LOGADDEXP_OPS_TOKENS_SELECTIVE_INL_H
#else
#define LOGADDEXP_OPS_TOKENS_SELECTIVE_INL_H
#endif

#include "ops/rows/summary-inl.h"
#include "ops/softmax/log_softmax-inl.h"
#include "ops/tokens/op.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

// a / b to 2^-103, if both are normalised.
template <class V>
LOGADDEXP_INLINE Split<V> split_quotient(Split<V> a, Split<V> b) {
  V high = a.high / b.high;
  return {high, neg_mul_add(high, b.low, neg_mul_add(high, b.high, a.high) + a.low) / b.high};
}

// x - shift, or 0 for equal infinities.
template <bool kMayTie, class V>
LOGADDEXP_INLINE V difference_of(V x, V shift) {
  return kMayTie ? unless_equal(x, shift, x - shift) : x - shift;
}

// As Plain::power_of_gap raises it, so that a power of 0 meets no infinity. A NaN stays.
template <class V>
LOGADDEXP_INLINE V raised(V difference, const Radix& radix) {
  return greater(V(-kLowestPlainPower * radix.unit_high), difference);
}

template <class V>
struct Entropy {
  Split<V> value;
  V error;  // or 0, to take the value as it is
  V mean;   // of the gaps
};

// The entropy's relative error, with e the stage's error of a sum: log(S) has e, since rest / S is
// at most log(S), and W / S has 2 e. 2^-45 covers the roundings and the gaps of up to 177 that e
// leaves out. The powers that became 0 would add less than 2^-180.
template <bool kCountsTerms, bool kHasEntropy, class Arithmetic = Rough,
          Stage kBound = Stage::rough>
struct PlainTokenTotals : PlainLogSoftmax<Arithmetic, kBound, kCountsTerms> {
  using Picks = PlainLogSoftmax<Arithmetic, kBound, kCountsTerms>;
  using Picks::Picks;
  static constexpr size_t kWeighted = Picks::kTotals;
  static constexpr size_t kTotals = kWeighted + (kHasEntropy ? 1 : 0);
  static constexpr bool kWantsEntropy = kHasEntropy;
  static constexpr double kUnscale = 1;

  template <bool kMayTie, class V>
  LOGADDEXP_INLINE void add(V* totals, Pair<V> term, Pair<V> shifts) const {
    V difference = difference_of<kMayTie>(term.x, shifts.x);
    Halves<V> power = Arithmetic::power_of_gap(difference, this->of_gaps);
    if constexpr (kMayTie) {
      power.second = unless_equal(term.x, shifts.x, power.second);
      add_roughly(totals[this->kLead], if_equal_or_zero(term.x, shifts.x, V(1)));
    }
    totals[this->kRest] = mul_add(power.first, power.second, totals[this->kRest]);
    if constexpr (kCountsTerms)
      add_roughly(totals[this->kUnmasked], if_less_or_zero(V(-kInfinity), term.x, V(1)));
    if constexpr (kHasEntropy) {
      totals[kWeighted] =
          mul_add(power.first, power.second * raised(difference, this->of_gaps), totals[kWeighted]);
    }
  }

  template <class V>
  LOGADDEXP_INLINE Entropy<V> entropy(const Split<V>* totals) const {
    V lead = totals[this->kLead].high;
    V rest = totals[this->kRest].high;
    V mean = totals[kWeighted].high * V(this->inverse) / (lead + rest);
    V value = mul_sub(plain_logarithm<FineAtanh>(lead, rest).log2, V(LnOf2::kHigh), mean);
    return {as_split(value), mul_add(value, V(2 * this->setting.of_size + 0x1p-45), V(0x1p-180)),
            mean};
  }
};

// As above with e under 2^-88, and 2^-89 in the logarithm: 2^-86 in all. The entropy stays scaled
// like the powers until the end, where a subnormal part loses up to 2^-1074.
template <bool kHasEntropy>
struct SplitTokenTotals : SplitLogSoftmax<DoubleDouble, Stage::split> {
  using Picks = SplitLogSoftmax<DoubleDouble, Stage::split>;
  using Picks::Picks;
  static constexpr size_t kWeighted = Picks::kTotals;
  static constexpr size_t kTotals = kWeighted + (kHasEntropy ? 1 : 0);
  static constexpr bool kWantsEntropy = kHasEntropy;
  static constexpr double kUnscale = 1 / kScale;

  template <bool kMayTie, class V>
  LOGADDEXP_INLINE void add(Split<V>* totals, Pair<V> term, Pair<V> shifts) const {
    Split<V> half = half_gaps.of(term.x, shifts.x);
    Split<V> power = power_of_half(half);
    Picks::add(totals, Term<V, Split<V>>{term.x, V(0), shifts.x, power});
    if constexpr (kHasEntropy) {
      half = {greater(V(-kLargest), half.high), half.low};
      totals[kWeighted] = plus(totals[kWeighted], times(power, half));
    }
  }

  template <class V>
  LOGADDEXP_INLINE Entropy<V> entropy(const Split<V>* totals) const {
    V lead = totals[kLead].high;
    Split<V> scaled = totals[kRest];
    Split<V> rest{scaled.high * V(kUnscale), scaled.low * V(kUnscale)};
    V error;
    Split<V> log = DoubleDouble::logarithm(Sum<V>{V(0), lead, rest, rest.high}, setting, error);
    V excess = (lead - V(1)) + rest.high;  // below 2^-200, the logarithm is the rest
    log = {if_less(excess, V(0x1p-200), scaled.high, log.high * V(kScale)),
           if_less(excess, V(0x1p-200), scaled.low, log.low * V(kScale))};
    Split<V> half = split_quotient(totals[kWeighted], plus(rest, lead));
    Split<V> value = plus(log, Split<V>{half.high * V(-2), half.low * V(-2)});
    value = two_sum(value.high, value.low);
    return {{value.high * V(kUnscale), value.low * V(kUnscale)},
            V(0),
            (half.high + half.low) * V(2 * kUnscale)};
  }
};

// Writes what no stage has to compute: 0 for an index that is ignored, and NaN for one that is
// outside the row or in a row with a NaN. Returns whether it did.
template <class Row>
LOGADDEXP_INLINE bool write_if_trivial(const Row& row, int64_t k, bool has_nan) {
  if (is_inside(row, k) && !has_nan) return false;
  const double result = row.is_ignored(k) ? 0 : kNaN;
  row.settle(SelectiveLogSoftmax::kOut, k, result, result);
  return true;
}

template <class Totals>
struct Tokens : Totals {
  using Op = SelectiveLogSoftmax;
  using Totals::Totals;
  static constexpr bool kHasOther = false;

  struct Summary {
    double shift;
    double lead;
    double rest;
    typename Totals::Picks::template Summary<double> picks;
    Entropy<double> entropy;
  };

  LOGADDEXP_INLINE Summary summarise(const Split<double>* totals, Pair<double> shifts) const {
    double is_sure = 1;
    Summary summary{shifts.x,
                    totals[this->kLead].high,
                    totals[this->kRest].high * Totals::kUnscale,
                    Totals::summarise(totals, shifts.x, 0.0, is_sure),
                    {{kNaN, 0}, 0, kNaN}};
    if constexpr (Totals::kWantsEntropy) {
      if (std::isnan(summary.rest)) return summary;
      summary.entropy = shifts.x == -kInfinity ? Entropy<double>{} : this->entropy(totals);
    }
    return summary;
  }

  LOGADDEXP_INLINE static void save(const Summary& summary, double* members) {
    members[TokenSummary::kShift] = summary.shift;
    members[TokenSummary::kLead] = summary.shift == -kInfinity ? 0 : summary.lead;
    members[TokenSummary::kRest] = summary.rest;
    members[TokenSummary::kMean] = summary.entropy.mean;
    members[TokenSummary::kElsewhere] = 0;
  }

  template <class Row>
  LOGADDEXP_INLINE bool write(const Summary& summary, const Row& row, bool is_final) const {
    bool is_settled = true;
    for (int64_t k = 0; k < row.picks() && row.has(Op::kOut); ++k) {
      if (write_if_trivial(row, k, std::isnan(summary.rest))) continue;
      const Outputs<double> ends =
          this->map(Term<double>{row.value(row.index(k)), 0, summary.shift, 0}, summary.picks);
      is_settled &= row.settle(Op::kOut, k, is_final ? ends.second : ends.first, ends.second);
    }
    if constexpr (Totals::kWantsEntropy) {
      const auto [value, error, mean] = summary.entropy;
      if (is_final || error == 0) {
        write_rounded(row, Op::kEntropy, 0, value);
      } else {
        is_settled &=
            row.settle(Op::kEntropy, 0, greater(value.high - error, 0.0), value.high + error);
      }
    }
    return is_settled;
  }
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
