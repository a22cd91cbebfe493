// KL(p, q) = M - log(S) + log(S of q), where M is the mean under p of d, a term's gap less its gap
// in q. Equal rows give exactly 0: each d is 0, and the two sums are formed alike.
//
// Let e be the relative error of a power. The two logarithms have an absolute error of e each. M
// and its divisor share their powers, so M has e times the mean of |d - M|. That mean is at most 2
// KL + 0.74, since d - M = log(p / q) - KL, and p log(q / p) is at most q / 2.718. So the powers
// cost e (2.74 + 2 KL). The other roundings are relative to the mean of the gaps' magnitudes, which
// is at most KL + 2 ln(length).
#if defined(LOGADDEXP_OPS_TOKENS_KL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_TOKENS_KL_INL_H
#undef LOGADDEXP_OPS_TOKENS_KL_INL_H
#else
#define LOGADDEXP_OPS_TOKENS_KL_INL_H
#endif

#include "ops/tokens/selective-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

struct KlTotals {
  // The sum of each power in p times its d has two parts, like that of the powers.
  enum : size_t { kLead, kRest, kLeadOfQ, kRestOfQ, kWeightedLead, kWeightedRest, kLost };

  struct Summary {
    double members[KlSummary::kSize];
    Split<double> value;
  };
};

// e is 2^-39.9, and the other roundings are under 80 u. A term whose power became 0 would add under
// 2^-65, even at a temperature of 2^-60. In all that is under 2^-38 (1 + KL), for up to 2^24 terms.
struct PlainKlTotals : PlainPowers<Rough, Stage::rough>, KlTotals {
  using PlainPowers::PlainPowers;
  static constexpr size_t kTotals = kLost;
  static constexpr double kUnscale = 1;

  // A power is at least 2^-600. So if q masks a term that p has, M is +inf even after an underflow.
  template <bool kMayTie, class V>
  LOGADDEXP_INLINE V add_power(V* totals, V difference) const {
    Halves<V> halves = Rough::power_of_gap(difference, of_gaps);
    V power = mul_add(halves.first, halves.second, V(0x1p-600));
    if constexpr (kMayTie) {
      add_roughly(totals[kLead], if_equal_or_zero(difference, V(0), V(1)));
      power = unless_zero(difference, power);
    }
    totals[kRest] = totals[kRest] + power;
    return power;
  }

  template <bool kMayTie, class V>
  LOGADDEXP_INLINE void add(V* totals, Pair<V> term, Pair<V> shifts) const {
    V of_p = difference_of<kMayTie>(term.x, shifts.x);
    V of_q = difference_of<kMayTie>(term.other, shifts.other);
    V d = unless_equal(of_p, V(-kInfinity), of_p - of_q);
    if constexpr (kMayTie) add_roughly(totals[kWeightedLead], if_equal_or_zero(of_p, V(0), d));
    totals[kWeightedRest] = mul_add(add_power<kMayTie>(totals, of_p), d, totals[kWeightedRest]);
    add_power<kMayTie>(totals + kLeadOfQ, of_q);
  }

  LOGADDEXP_INLINE static Split<double> logarithm(double lead, Split<double> rest) {
    return as_split(plain_logarithm<FineAtanh>(lead, rest.high).log2 * LnOf2::kHigh);
  }

  // Whether q masks a term of p. Here the mean shows that, as +inf or NaN.
  LOGADDEXP_INLINE static bool is_lost(const Split<double>* /*totals*/) { return false; }

  LOGADDEXP_INLINE Split<double> mean(Split<double> weighted, Split<double> sum) const {
    return as_split(weighted.high / sum.high / temperature);
  }
};

// e is 2^-89, and the error is under 2^-80 (1 + KL). A term whose power became 0 would add less
// than 2^-1150 of its gap in q, which is under 2^-125. If the power is not 0 and that gap
// overflows, the divergence is +inf.
struct SplitKlTotals : SplitPowers<DoubleDouble, Stage::split>, KlTotals {
  using SplitPowers::SplitPowers;
  static constexpr size_t kTotals = kLost + 1;
  static constexpr double kUnscale = 1 / kScale;
  static constexpr double kDown = 0x1p-700;  // so that no sum of d times a scaled power overflows

  // It cannot overflow, so it is -inf only for a term that is masked.
  template <class V>
  LOGADDEXP_INLINE static V half_difference(V x, V shift) {
    return PlainKlTotals::half_difference(x, shift);
  }

  template <class V>
  LOGADDEXP_INLINE Split<V> add_power(Split<V>* totals, V x, V shift, Split<V> half) const {
    Split<V> power = power_of_half(half);
    add_roughly(totals[kLead], if_equal_or_zero(x, shift, V(1)));
    totals[kRest] = plus(totals[kRest], zero_if_equal(x, shift, power));
    return power;
  }

  template <bool kMayTie, class V>
  LOGADDEXP_INLINE void add(Split<V>* totals, Pair<V> term, Pair<V> shifts) const {
    Split<V> of_p = half_gaps.of(term.x, shifts.x);
    Split<V> of_q = half_gaps.of(term.other, shifts.other);
    Split<V> power = add_power(totals, term.x, shifts.x, of_p);
    add_power(totals + kLeadOfQ, term.other, shifts.other, of_q);
    V is_kept = unless_equal(half_difference(term.x, shifts.x), V(-kInfinity), V(1));
    V lost =
        if_equal(half_difference(term.other, shifts.other), V(-kInfinity), is_kept, power.high);
    add_roughly(totals[kLost], if_equal_or_zero(of_q.high, V(-kInfinity), lost));
    Split<V> d = plus(of_p, Split<V>{-of_q.high, -of_q.low});
    V size = magnitude(d.high);
    d = {if_less_or_zero(size, V(kInfinity), d.high * V(kDown)),
         if_less_or_zero(size, V(kInfinity), d.low * V(kDown))};
    Split<V> whole = times(power, two_sum(d.high, d.low));
    Split<V> of_rest = zero_if_equal(term.x, shifts.x, whole);
    totals[kWeightedRest] = plus(totals[kWeightedRest], of_rest);
    totals[kWeightedLead] =
        plus(totals[kWeightedLead], Split<V>{whole.high - of_rest.high, whole.low - of_rest.low});
  }

  LOGADDEXP_INLINE Split<double> logarithm(double lead, Split<double> rest) const {
    double error = 0;
    return DoubleDouble::logarithm(Sum<double>{0, lead, rest, rest.high}, setting, error);
  }

  LOGADDEXP_INLINE static bool is_lost(const Split<double>* totals) {
    return totals[kLost].high != 0;
  }

  LOGADDEXP_INLINE static Split<double> mean(Split<double> weighted, Split<double> sum) {
    constexpr double kUp = 2 / kDown * kUnscale;
    const Split<double> half = split_quotient(weighted, sum);
    return {half.high * kUp, half.low * kUp};
  }
};

template <class Totals>
struct Kl : Totals {
  using Totals::Totals;
  using Summary = KlTotals::Summary;
  static constexpr bool kHasOther = true;

  LOGADDEXP_INLINE Summary summarise(const Split<double>* totals, Pair<double> shifts) const {
    const double lead = totals[this->kLead].high;
    const double lead_of_q = totals[this->kLeadOfQ].high;
    const Split<double> rest = times(totals[this->kRest], Totals::kUnscale);
    const Split<double> rest_of_q = times(totals[this->kRestOfQ], Totals::kUnscale);
    const Split<double> sum = plus(rest, lead);
    const Split<double> of_lead = totals[this->kWeightedLead];
    const Split<double> of_rest = totals[this->kWeightedRest];
    const Split<double> weighted = plus(of_lead, of_rest);
    Split<double> mean = this->mean(two_sum(weighted.high, weighted.low), sum);
    const double at_largest =
        this->mean(as_split(mul_sub(of_lead.high, rest.high, of_rest.high)), sum).high;
    Split<double> value{};
    if (std::isnan(rest.high + rest_of_q.high)) {
      mean = value = {kNaN, 0};
    } else if (shifts.x == -kInfinity) {
      mean = {};
    } else if (shifts.other == -kInfinity || this->is_lost(totals) || !(mean.high < kInfinity)) {
      mean = value = {kInfinity, 0};
    } else {
      const Split<double> log = this->logarithm(lead, rest);
      value = plus(this->logarithm(lead_of_q, rest_of_q), Split<double>{-log.high, -log.low});
      value = plus(value, mean);
      if (value.high + value.low <= 0) value = {};
    }
    return {{shifts.x, lead, rest.high, mean.high + mean.low, shifts.other, lead_of_q,
             rest_of_q.high, at_largest},
            value};
  }

  LOGADDEXP_INLINE static void save(const Summary& summary, double* members) {
    for (int64_t k = 0; k < KlSummary::kSize; ++k) members[k] = summary.members[k];
  }

  template <class Row>
  LOGADDEXP_INLINE static bool write(const Summary& summary, const Row& row, bool /*is_final*/) {
    write_rounded(row, SoftmaxKl::kOut, 0, summary.value);
    return true;
  }
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
