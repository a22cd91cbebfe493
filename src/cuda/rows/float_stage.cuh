// What the stages in float lanes share. A thread adds up its own terms in floats or pairs of them.
// Doubles come in only after that, a few for every 32 terms.
#pragma once

#include "cuda/rows/reduce.cuh"
#include "ops/all-inl.h"

namespace logaddexp::cuda::rows {

inline constexpr double kErrorOfLogarithm = errors_of(Stage::rough).of_logarithm;

// The first needs few digits, like a count.
template <class Number, int kSize>
struct FloatTotals {
  LOGADDEXP_INLINE friend FloatTotals operator+(FloatTotals a, const FloatTotals& b) {
    a.rough += b.rough;
    for (int k = 0; k < kSize; ++k) a.at[k] = plus(a.at[k], b.at[k]);
    return a;
  }

  float rough;
  Number at[kSize];
};

LOGADDEXP_INLINE double to_double(float a) { return a; }
LOGADDEXP_INLINE double to_double(FloatPair a) { return double{a.high} + a.low; }

// A scaled power times a factor, less the scale. Pairs are rounded once, but for an error far below
// that. For a subnormal result this takes a double.
LOGADDEXP_INLINE float unscaled_product(float power, float factor) {
  return mul_add(power * factor, 1 / Single::kScale, 0.0F);
}
LOGADDEXP_INLINE float unscaled_product(FloatPair power, FloatPair factor) {
  constexpr float kDown = 1 / Paired::kScale;
  const float low = mul_add(power.low, factor.high, power.high * factor.low);
  const float scaled = mul_add(power.high, factor.high, low);
  if (magnitude(scaled) < 0x1p-126F / kDown && magnitude(scaled) > 0x1p-81F)
    return static_cast<float>(mul_add(double{power.high}, double{factor.high}, double{low}) *
                              kDown);
  return mul_add(scaled, kDown, 0.0F);
}

struct Temperature {
  explicit Temperature(double value)
      : inverse(1 / value),
        factor(float_pair_of(inverse)),
        is_exact(is_power_of_two(value)),
        suits_floats(value >= 0x1p-8 && value <= 0x1p20) {}
  explicit Temperature(const core::Rows& rows) : Temperature(rows.call->options.temperature) {}

  // Whether float lanes can take the call.
  static bool suits(const core::Rows& rows) {
    return !has_any_float64(rows) && Temperature(rows).suits_floats;
  }

  double inverse;
  FloatPair factor;
  bool is_exact;
  bool suits_floats;
};

// Replaces each value by function(x, other).
template <class Own, class Function>
LOGADDEXP_INLINE void map_each(const Own& own, const Function& function) {
  LOGADDEXP_NO_UNROLL
  for (int j = 0; j < own.values.fours(); ++j) {
    Four<float> four = own.values.four(j);
    const Four<float> others = own.others.four(j);
    for (int i = 0; i < 4; ++i) four.at[i] = function(four.at[i], others.at[i]);
    own.values.set_four(j, four);
  }
}

// Replaces each value, in order, by what spread_of(x) rounds to. Returns whether all are certain.
// A shortcut(four) may have done that already.
template <class SpreadOf, class Shortcut>
LOGADDEXP_INLINE bool settle_each(Stock<float> values, DType type, const SpreadOf& spread_of,
                                  const Shortcut& shortcut) {
  bool is_certain = true;
  LOGADDEXP_NO_UNROLL
  for (int j = 0; j < values.fours(); ++j) {
    Four<float> four = values.four(j);
    if (!shortcut(four)) {
      Spread spreads[4];
      for (int i = 0; i < 4; ++i) spreads[i] = spread_of(four.at[i]);
      round_each(spreads, type, four.at);
      for (const float result : four.at) is_certain &= !std::isnan(result);
    }
    values.set_four(j, four);
  }
  return is_certain;
}

template <class SpreadOf>
LOGADDEXP_INLINE bool settle_each(Stock<float> values, DType type, const SpreadOf& spread_of) {
  return settle_each(values, type, spread_of, [](const Four<float>&) { return false; });
}

// Stage has totals_of(x, other, shift, tie), for one term. It is a largest one if x equals `tie`.
template <class Stage, class Arithmetic, int kSize, bool kHasOthers>
struct InFloatLanes {
  using Lane = float;
  using Own = OwnTerms<float, kHasOthers>;
  using Number = typename Arithmetic::Number;
  using OfTerms = FloatTotals<Number, kSize>;

  struct Totals {
    double rough;
    double at[kSize];
  };

  // A move of the shift takes a power in doubles, to 8 of their units and 3 for each of its gap.
  InFloatLanes(const core::Rows& rows, const Tiling& tiling, bool is_scaled = false)
      : least_error(1.001 * (Arithmetic::kError + Arithmetic::kErrorOfSum) +
                    8 * kUnit<double> * static_cast<double>(merges_in(tiling))),
        error_per_gap(1.01 *
                      (is_scaled ? Arithmetic::kErrorPerScaledGap : Arithmetic::kErrorPerGap)),
        log_length(std::log(static_cast<double>(rows.along.size + 1))),
        dropped(static_cast<double>(rows.along.size) * Arithmetic::kDropped) {}

  LOGADDEXP_INLINE static void prepare() {
    if constexpr (std::is_same_v<Arithmetic, Paired>) share_float_steps();
  }

  LOGADDEXP_INLINE static float value(float x, float /*other*/) { return x; }

  LOGADDEXP_INLINE Totals add_up(const Own& own, float shift) const {
    // Nothing equals a NaN, so the compiler drops those comparisons.
    const OfTerms sum = own.may_tie ? sum_of(own, shift, shift) : sum_of(own, shift, kFloatNaN);
    Totals totals{sum.rough};
    for (int k = 0; k < kSize; ++k) totals.at[k] = to_double(sum.at[k]);
    return totals;
  }

  LOGADDEXP_INLINE OfTerms sum_of(const Own& own, float shift, float tie) const {
    const auto& stage = static_cast<const Stage&>(*this);
    OfTerms sum{};
    LOGADDEXP_NO_UNROLL
    for (int j = 0; j < own.values.fours(); ++j) {
      const Four<float> x = own.values.four(j);
      const Four<float> other = own.others.four(j);
      const auto term = [&](int i) { return stage.totals_of(x.at[i], other.at[i], shift, tie); };
      sum = sum + ((term(0) + term(1)) + (term(2) + term(3)));
    }
    return sum;
  }

  LOGADDEXP_INLINE static Totals join(Totals a, const Totals& b) {
    a.rough += b.rough;
    for (int k = 0; k < kSize; ++k) a.at[k] += b.at[k];
    return a;
  }

  LOGADDEXP_INLINE static double power_of(double gap) {
    constexpr Radix kRadix = kNatural;  // device code cannot refer to the host's
    return Fine::power(gap, 0.0, kRadix);
  }

  // Of a sum of powers. Weighted by their shares, its gaps come to at most log(length / sum).
  LOGADDEXP_INLINE double error_of(double sum) const {
    const double gap = neg_mul_add(exponent_of_binade(binade_of(sum)), LnOf2::kHigh, log_length);
    return mul_add(
        sum, mul_add(lesser(gap, double{-Arithmetic::kLowestGap}), error_per_gap, least_error),
        dropped);
  }

  double least_error;
  double error_per_gap;
  double log_length;
  double dropped;
};

// The largest values are counted apart, so that a small sum of the others keeps its digits.
template <class Stage, class Arithmetic>
struct LeadAndRestInFloats : InFloatLanes<Stage, Arithmetic, 1, false> {
  using Base = InFloatLanes<Stage, Arithmetic, 1, false>;
  using Base::Base;
  using typename Base::Totals;

  LOGADDEXP_INLINE auto power(float x, float shift) const { return Arithmetic::power(x, shift); }
  LOGADDEXP_INLINE static double gap(double from, double to) { return from - to; }

  LOGADDEXP_INLINE typename Base::OfTerms totals_of(float x, float /*other*/, float shift,
                                                    float tie) const {
    return {x == tie ? 1.0F : 0.0F,
            {zero_if_equal(x, tie, static_cast<const Stage&>(*this).power(x, shift))}};
  }

  LOGADDEXP_INLINE Totals lowered(const Totals& totals, double from, double to) const {
    const double factor = this->power_of(static_cast<const Stage&>(*this).gap(from, to));
    return {0, {mul_add(totals.rough, double{Arithmetic::kScale}, totals.at[0]) * factor}};
  }

  LOGADDEXP_INLINE static double rest_of(const Totals& totals) {
    return totals.at[0] * (1.0 / Arithmetic::kScale);
  }

  struct Estimate {
    double value;
    double error;
  };

  // Of the sum over its largest power. A row of no terms counts as one of -inf.
  LOGADDEXP_INLINE Estimate logarithm(const Totals& totals) const {
    const double rest = rest_of(totals);
    const Logarithm<double> log = plain_logarithm<FineAtanh>(greater(totals.rough, 1.0), rest);
    const double value = log.log2 * LnOf2::kHigh;
    return {value, mul_add(this->error_of(rest) * log.inverse, 1.42, value * kErrorOfLogarithm)};
  }
};

}  // namespace logaddexp::cuda::rows
