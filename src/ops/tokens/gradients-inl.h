// The backward passes. With S = lead + rest and p = power / S, and before the division by the
// temperature:
//
//   log-probabilities   own - p G,           G = the sum of the cotangents
//   entropy             -g p (gap - mean)
//   KL, in p            g p (d - mean),      d = the gap less that in q
//   KL, in q            g (q - p)
//
// The first cancels at a single largest value, where it is (own rest - the others' G) / S. So does
// the third, and the summary has its d - mean from the other terms. The last cancels at a term that
// is largest in both rows, where it is the difference of the sums over their product. A value of
// -inf has a gradient of 0, and its cotangent counts for nothing.
//
// Relative to the sum of its parts' magnitudes, a gradient's error is that of a power plus those of
// the summary and a few roundings: under 2^-37 up to float32, and under 32 u in float64. A
// 16-bit gradient is rounded to float on its way, which adds 2^-24 of itself.
#if defined(LOGADDEXP_OPS_TOKENS_GRADIENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_TOKENS_GRADIENTS_INL_H
#undef LOGADDEXP_OPS_TOKENS_GRADIENTS_INL_H
#else
#define LOGADDEXP_OPS_TOKENS_GRADIENTS_INL_H
#endif

#include "ops/softmax/gradients-inl.h"
#include "ops/tokens/selective-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

LOGADDEXP_INLINE bool is_finite(double a) { return magnitude(a) < kInfinity; }

// For any row and any type.
struct GeneralGradient : WideGradientPowers<0> {
  using WideGradientPowers::WideGradientPowers;
  using Element = double;  // what it can read and write
  using Real = double;     // its lanes

  // It stays finite, for where its power is 0.
  template <class V>
  LOGADDEXP_INLINE Split<V> gap(V x, V shift) const {
    Split<V> half = half_gaps.of(x, shift);
    return {greater(V(-kLargest), half.high * V(2)), half.low * V(2)};
  }
};

struct TokenGradient : GeneralGradient {
  using GeneralGradient::GeneralGradient;
  static constexpr bool kHasOther = false;
  enum : size_t { kShift, kInverse, kOfPicks, kOfEntropy, kMean, kLeader, kOfLargest, kFactors };

  LOGADDEXP_INLINE static bool prepare(const double* members, const Cotangents& given,
                                       double* factors) {
    const double lead = members[TokenSummary::kLead];
    const double rest = members[TokenSummary::kRest];
    const double inverse = 1 / (lead + rest);
    factors[kShift] = members[TokenSummary::kShift];
    factors[kInverse] = inverse;
    factors[kOfPicks] = given.of_largest * inverse + given.of_others * inverse;
    factors[kOfEntropy] = given.of_row;
    factors[kMean] = members[TokenSummary::kMean];
    factors[kLeader] = lead == 1 ? factors[kShift] : kNaN;
    factors[kOfLargest] = mul_sub(given.of_largest, rest * inverse, given.of_others * inverse);
    return true;
  }

  template <class V>
  LOGADDEXP_INLINE Outputs<V> map(Pair<V> term, V own, const V* factors) const {
    V power = this->power(term.x, factors[kShift]).high;
    V of_picks = if_equal(term.x, factors[kLeader], factors[kOfLargest],
                          neg_mul_add(power, factors[kOfPicks], own));
    V slope = power * factors[kInverse] * (gap(term.x, factors[kShift]).high - factors[kMean]);
    V gradient = finished(of_picks - times_or_zero(factors[kOfEntropy], slope));
    return {unless_equal(term.x, V(-kInfinity), gradient), V(0)};
  }
};

// Up to float32, for a finite shift and finite cotangents: power (constant + slope difference).
template <bool kHasEntropy>
struct PlainTokenGradient : PlainPowers<Rough, Stage::rough> {
  using PlainPowers::PlainPowers;
  using Element = float;
  using Real = double;
  static constexpr bool kHasOther = false;
  enum : size_t { kShift, kConstant, kSlope, kFactors };

  LOGADDEXP_INLINE bool prepare(const double* members, const Cotangents& given,
                                double* factors) const {
    if (!kHasEntropy && given.of_row != 0) return false;
    const double scale =
        -1 / ((members[TokenSummary::kLead] + members[TokenSummary::kRest]) * temperature);
    const double of_mean = times_or_zero(given.of_row, members[TokenSummary::kMean]);
    factors[kShift] = members[TokenSummary::kShift];
    factors[kConstant] = (given.of_largest + given.of_others - of_mean) * scale;
    factors[kSlope] = given.of_row * scale / temperature;
    return is_finite(factors[kShift]) &&
           magnitude(factors[kConstant]) + magnitude(factors[kSlope]) < 0x1p128;
  }

  template <class V>
  LOGADDEXP_INLINE Outputs<V> map(Pair<V> term, V /*own*/, const V* factors) const {
    V difference = term.x - factors[kShift];
    Halves<V> power = Rough::power_of_gap(difference, of_gaps);
    V factor = factors[kConstant];
    if constexpr (kHasEntropy)
      factor = mul_add(raised(difference, of_gaps), factors[kSlope], factor);
    return {mul_add(power.first, power.second * factor, V(0)), V(0)};  // the sum turns -0 into 0
  }
};

// The same in float lanes, for a 16-bit gradient of log-probabilities alone. The constant goes into
// the exponent with 2^16 more, so the power is a normal float wherever the result is not 0.
//
// The exponent's absolute error, in u of float: 2 of a gap of up to 170, 1 of an offset of up to
// 81, and 1.5 of their sum, which is at most 88. With the power's own that is under 2^-14, or an
// eighth of an ULP of float16.
struct FloatTokenGradient : PlainTokenGradient<false> {
  using Real = float;
  static constexpr size_t kOffset = kSlope;

  explicit FloatTokenGradient(const MapSetting& given)
      : PlainTokenGradient(given),
        inverse(1 / temperature),
        is_short(given.result == DType::float16 || given.result == DType::bfloat16) {}

  LOGADDEXP_INLINE bool prepare(const double* members, const Cotangents& given,
                                double* factors) const {
    if (!is_short || !PlainTokenGradient::prepare(members, given, factors)) return false;
    const double size = magnitude(factors[kConstant]);
    if (!(size > 0x1p-100 && size < 0x1p100)) return false;
    const double binade = binade_of(size);
    factors[kOffset] = (exponent_of_binade(binade) + 16) * LnOf2::kHigh;
    factors[kConstant] *= 0x1p-16 / binade;
    return true;
  }

  template <class V>
  LOGADDEXP_INLINE Outputs<V> map(Pair<V> term, V /*own*/, const V* factors) const {
    constexpr Radix kRadix = kNatural;  // device code cannot refer to the host's
    V exponent = mul_add(term.x - factors[kShift], V(inverse), factors[kOffset]);
    Halves<V> power = InFloat::power_of_gap(exponent, kRadix);
    return {mul_add(power.first * factors[kConstant], power.second, V(0)), V(0)};
  }

  double inverse;  // of the temperature
  bool is_short;
};

struct KlFactors {
  static constexpr bool kHasOther = true;
  enum : size_t {
    kShift,
    kShiftOfQ,
    kOfP,
    kOfQ,
    kMean,
    kLeader,
    kAtLargest,
    kOfLargest,
    kGrad,
    kFactors
  };

  // kOfP and kOfQ turn a power into `scale` times its probability.
  LOGADDEXP_INLINE static void fill(const double* members, double scale, double* factors) {
    const double sum = members[KlSummary::kLead] + members[KlSummary::kRest];
    const double sum_of_q = members[KlSummary::kLeadOfQ] + members[KlSummary::kRestOfQ];
    const double excess = (members[KlSummary::kLead] - members[KlSummary::kLeadOfQ]) +
                          (members[KlSummary::kRest] - members[KlSummary::kRestOfQ]);
    factors[kShift] = members[KlSummary::kShift];
    factors[kShiftOfQ] = members[KlSummary::kShiftOfQ];
    factors[kOfP] = scale / sum;
    factors[kOfQ] = scale / sum_of_q;
    factors[kMean] = members[KlSummary::kMean];
    factors[kLeader] = members[KlSummary::kLead] == 1 ? factors[kShift] : kNaN;
    factors[kAtLargest] = members[KlSummary::kAtLargest];
    factors[kOfLargest] = scale * (excess / (sum * sum_of_q));
  }
};

struct KlGradient : GeneralGradient, KlFactors {
  using GeneralGradient::GeneralGradient;

  LOGADDEXP_INLINE static bool prepare(const double* members, const Cotangents& given,
                                       double* factors) {
    fill(members, 1, factors);
    factors[kGrad] = given.of_row;
    return true;
  }

  template <class V>
  LOGADDEXP_INLINE Outputs<V> map(Pair<V> term, V /*own*/, const V* factors) const {
    V p = power(term.x, factors[kShift]).high * factors[kOfP];
    V q = power(term.other, factors[kShiftOfQ]).high * factors[kOfQ];
    Split<V> of_p = gap(term.x, factors[kShift]);
    Split<V> of_q = gap(term.other, factors[kShiftOfQ]);
    V d = (of_p.high - of_q.high) + (of_p.low - of_q.low);
    V centred = if_equal(term.x, factors[kLeader], factors[kAtLargest], d - factors[kMean]);
    V in_p = nan_or(factors[kMean], unless_zero(p, p * centred));
    V in_q = if_equal(of_p.high + of_q.high, V(0), factors[kOfLargest], q - p);
    return {unless_equal(term.x, V(-kInfinity), finished(times_or_zero(factors[kGrad], in_p))),
            unless_equal(term.other, V(-kInfinity), finished(times_or_zero(factors[kGrad], in_q)))};
  }
};

// Up to float32, for finite shifts and a finite cotangent. q and p cancel for rows that are nearly
// equal, so even a 16-bit gradient needs double lanes.
struct PlainKlGradient : PlainPowers<Rough, Stage::rough>, KlFactors {
  using Element = float;
  using Real = double;

  explicit PlainKlGradient(const MapSetting& given)
      : PlainPowers(given), inverse(1 / temperature) {}

  LOGADDEXP_INLINE bool prepare(const double* members, const Cotangents& given,
                                double* factors) const {
    fill(members, given.of_row * inverse, factors);
    factors[kGrad] = 0;
    return is_finite(factors[kShift] + factors[kShiftOfQ] + factors[kMean]) &&
           magnitude(given.of_row) < 0x1p128;
  }

  // The divergence is finite, so p is 0 wherever q is masked.
  template <class V>
  LOGADDEXP_INLINE Outputs<V> map(Pair<V> term, V /*own*/, const V* factors) const {
    V of_p = term.x - factors[kShift];
    V of_q = term.other - factors[kShiftOfQ];
    Halves<V> power = Rough::power_of_gap(of_p, of_gaps);
    V p = power.first * (power.second * factors[kOfP]);
    power = Rough::power_of_gap(of_q, of_gaps);
    V q = power.first * (power.second * factors[kOfQ]);
    V centred = if_equal(term.x, factors[kLeader], factors[kAtLargest],
                         mul_sub(of_p - of_q, V(inverse), factors[kMean]));
    return {unless_zero(p, p * centred), if_equal(of_p + of_q, V(0), factors[kOfLargest], q - p)};
  }

  double inverse;  // of the temperature
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
