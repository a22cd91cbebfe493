// The stages of a sum of powers, for reduce.cuh. Each ends a row by writing its logarithm or, if it
// is given room for them, its Normaliser.
#pragma once

#include "cuda/rows/float_stage.cuh"
#include "cuda/rows/sums.cuh"
#include "math/fixed_sum.h"
#include "ops/logmatmulexp/formulas-inl.h"
#include "ops/rows/precise-inl.h"

namespace logaddexp::cuda::rows {

// Returns whether the result is certain. It is written either way.
LOGADDEXP_RARE bool write_sum(const Layout& layout, int64_t row, Bracket<double> ends,
                              double sign) {
  if (layout.data[kSecond] != nullptr) write(layout, kSecond, row, 0, sign);
  return math::settle(layout.data[kFirst], layout.dtype[kFirst], layout.offset_of_row(kFirst, row),
                      ends.first, ends.second) ||
         (std::isnan(ends.first) && std::isnan(ends.second));
}

template <class Arithmetic>
LOGADDEXP_INLINE bool finish_weighted(const Sum<double>& sum, const Setting& setting,
                                      Normalisers normalisers, const Layout& layout, int64_t row) {
  double is_sure = 1;
  if (normalisers != nullptr) {
    normalisers[row] = weighted_normaliser<Arithmetic>(sum, setting, is_sure);
    return is_sure != 0;
  }
  double sign = 1;
  const Bracket<double> ends = weighted_bracket<Arithmetic>(sum, setting, sign);
  return write_sum(layout, row, ends, sign);
}

// Every move of the shift takes a power in double-double, which errs as much as 16 merges.
inline Setting setting_for(Stage stage, const core::Rows& rows, const Tiling& tiling, int depth) {
  Setting setting = setting_of(stage, Base::e, rows.weights.has_value(), rows.dtype[rows.result],
                               {rows.along.size, depth, 16 * merges_in(tiling), 0});
  setting.is_signed = rows.has(rows.result + 1);
  return setting;
}

template <class Arithmetic>
struct FloatSum : LeadAndRestInFloats<FloatSum<Arithmetic>, Arithmetic> {
  using FloatSum::LeadAndRestInFloats::LeadAndRestInFloats;

  LOGADDEXP_INLINE bool finish(const typename FloatSum::Totals& totals, double shift,
                               const Layout& layout, int64_t row) const {
    const auto log = this->logarithm(totals);
    const double result = shift + log.value;
    const double error = mul_add(lesser(magnitude(result), kLargest), 4 * kUnit<double>, log.error);
    return write_sum(layout, row, above(shift, Bracket<double>{result - error, result + error}), 1);
  }
};

// The totals are the size and the sum. What overflows goes on to the next stage.
struct WeightedFloatSum : InFloatLanes<WeightedFloatSum, Paired, 1, true> {
  WeightedFloatSum(const core::Rows& rows, const Tiling& tiling, Normalisers given)
      : InFloatLanes(rows, tiling),
        setting(setting_for(Stage::rough, rows, tiling, 0)),
        normalisers(given) {
    setting.of_size =
        least_error + 2 * Paired::kErrorOfAddition - Paired::kLowestGap * error_per_gap;
  }

  LOGADDEXP_INLINE static float value(float x, float weight) {
    return value_unless_dropped(x, weight);
  }

  // The size also covers a power that became 0, and a product that underflowed.
  LOGADDEXP_INLINE static OfTerms totals_of(float x, float weight, float shift, float /*tie*/) {
    x = value(x, weight);
    const FloatPair power = Paired::power(x, greater(shift, -0x1.fffffep127F));
    const float floor = x == -INFINITY ? 0 : 0x1p-78F;
    return {mul_add(magnitude(weight), power.high + floor, floor * 0x1p-26F),
            {times(power, weight)}};
  }

  LOGADDEXP_INLINE static Totals lowered(const Totals& totals, double from, double to) {
    const double factor = power_of(from - to);
    return {totals.rough * size_of_power<Fine>(from, factor), {totals.at[0] * factor}};
  }

  LOGADDEXP_INLINE bool finish(const Totals& totals, double shift, const Layout& layout,
                               int64_t row) const {
    constexpr double kDown = 1.0 / Paired::kScale;
    return finish_weighted<Rough>({shift, 0, {totals.at[0] * kDown, 0}, totals.rough * kDown},
                                  setting, normalisers, layout, row);
  }

  Setting setting;
  Normalisers normalisers;
};

enum class Kind { plain, weighted, with_addends };

template <class Arithmetic, Stage kBound, Kind kKind>
struct DoubleSum {
  using Lane = double;
  using Own = OwnTerms<double, kKind != Kind::plain>;
  static constexpr double kErrorOfTerms = 0;  // beyond that of kBound

  struct Totals {
    double lead;
    Split<double> rest;
    double size;  // with weights; with addends, a count of the terms that are not -inf
  };

  DoubleSum(const core::Rows& rows, const Tiling& tiling, Normalisers given = nullptr)
      : setting(setting_for(kBound, rows, tiling, Own::kMost)),
        normalisers(given),
        log_length(std::log(static_cast<double>(rows.along.size))) {
    if (kKind != Kind::with_addends) return;
    setting = for_product(setting, rows.dtype[rows.result]);
    holds_operands = result_holds_operands(rows);
  }

  LOGADDEXP_INLINE static void prepare() {}

  LOGADDEXP_INLINE static double value(double x, double other) {
    return kKind == Kind::plain      ? x
           : kKind == Kind::weighted ? value_unless_dropped(x, other)
                                     : x + other;
  }

  LOGADDEXP_INLINE static Totals add_up(const Own& own, double shift) {
    constexpr Radix kRadix = kNatural;
    Terms<Arithmetic, double> terms(shift);
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i) {
      const double x = value(own.values[i], own.others[i]);
      if constexpr (kKind == Kind::weighted) {
        terms.add(x, own.others[i], kRadix);
      } else {
        terms.add(x, kRadix);
        if (kKind == Kind::with_addends && x != -kInfinity) ++terms.size;
      }
    }
    const Split<double> rest = as_split(terms.rest);
    return {terms.lead, two_sum(rest.high, rest.low), terms.size};
  }

  LOGADDEXP_INLINE static Totals join(const Totals& a, const Totals& b) {
    const Split<double> rest = plus(a.rest, b.rest);
    return {a.lead + b.lead, two_sum(rest.high, rest.low),
            kKind == Kind::plain ? 0 : a.size + b.size};
  }

  LOGADDEXP_RARE static Totals lowered(Totals totals, double from, double to) {
    constexpr Radix kRadix = kNatural;
    const Split<double> factor = DoubleDouble::power(from, to, kRadix);
    const Split<double> rest = times(DoubleDouble::whole(sum_of(totals, from)), factor);
    return {0, two_sum(rest.high, rest.low),
            kKind == Kind::weighted ? totals.size * size_of_power<DoubleDouble>(from, factor)
                                    : totals.size};
  }

  // A row of no terms counts as one of -inf.
  LOGADDEXP_INLINE static Sum<double> sum_of(const Totals& totals, double shift) {
    if (kKind == Kind::weighted) return {shift, 0, totals.rest, totals.size};
    return {shift, shift == -kInfinity ? 1 : totals.lead, totals.rest, totals.rest.high};
  }

  LOGADDEXP_INLINE bool finish(const Totals& totals, double shift, const Layout& layout,
                               int64_t row) const {
    const Sum<double> sum = sum_of(totals, shift);
    if constexpr (kKind == Kind::weighted)
      return finish_weighted<Arithmetic>(sum, setting, normalisers, layout, row);
    Bracket<double> ends = Arithmetic::bracket(sum, setting);
    if constexpr (kKind == Kind::plain) return write_sum(layout, row, above(shift, ends), 1);
    if (layout.dtype[kFirst] == DType::float64) {
      return write_sum(layout, row, ends, 1) &&
             is_close_enough(ends.first, shift, (sum.lead - 1) + sum.rest.high, log_length);
    }
    if (holds_operands) rise_above(shift, totals.size > 1, ends.first, ends.second);
    return write_sum(layout, row, ends, 1);
  }

  Setting setting;
  Normalisers normalisers;
  double log_length;
  bool holds_operands = false;
};

using SplitSum = DoubleSum<DoubleDouble, Stage::split, Kind::plain>;

// A thread's own terms are added up in integers.
struct FixedPointSum : SplitSum {
  static constexpr double kErrorOfTerms = 1.001 * FixedSum::kError;
  static_assert(Own::kMost <= FixedSum::kMostTerms);

  FixedPointSum(const core::Rows& rows, const Tiling& tiling) : SplitSum(rows, tiling) {
    setting.of_size += kErrorOfTerms;
  }

  LOGADDEXP_INLINE static Totals add_up(const Own& own, double shift) {
    FixedSum sum(shift);
    int lead = 0;
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i) {
      if (own.may_tie && own.values[i] == shift) {
        ++lead;
      } else {
        sum.add(own.values[i]);
      }
    }
    const Split<double> rest = sum.total();
    return {static_cast<double>(lead), fast_two_sum(rest.high, rest.low), 0};
  }
};

// For sums of every Kind.
struct PreciseStage {
  using Lane = double;
  using Own = OwnTerms<double, true>;
  using Totals = PreciseSum<double>;  // whose exponent follows from the shift

  PreciseStage(const core::Rows& rows, const Tiling& tiling)
      : setting(setting_for(Stage::precise, rows, tiling, Own::kMost)),
        has_addends(rows.addends.has_value()) {}

  LOGADDEXP_INLINE static void prepare() {}

  LOGADDEXP_INLINE double value(double x, double other) const {
    return setting.is_weighted ? value_unless_dropped(x, other) : has_addends ? x + other : x;
  }

  LOGADDEXP_INLINE static double exponent_for(double shift) {
    constexpr Radix kRadix = kNatural;
    return Precise::exponent_for(shift, kRadix);
  }

  LOGADDEXP_INLINE Totals add_up(const Own& own, double shift) const {
    constexpr Radix kRadix = kNatural;
    Totals sum = Precise::empty(exponent_for(shift));
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i) {
      const double x = value(own.values[i], own.others[i]);
      const double low = has_addends ? two_sum(own.values[i], own.others[i]).low : 0;
      sum = Precise::add(sum, setting.is_weighted
                                  ? Precise::weighted_term(x, own.others[i], sum.exponent, kRadix)
                                  : Precise::term(x, low, sum.exponent, kRadix));
    }
    sum.rest = renormalised(sum.rest);
    return sum;
  }

  LOGADDEXP_INLINE static Totals join(const Totals& a, const Totals& b) {
    Totals sum = Precise::add(a, b);
    sum.rest = renormalised(sum.rest);
    return sum;
  }

  LOGADDEXP_INLINE static Totals sum_of(Totals totals, double shift) {
    totals.exponent = exponent_for(shift);
    return totals;
  }

  LOGADDEXP_RARE static Totals lowered(Totals totals, double from, double to) {
    return Precise::moved(sum_of(totals, from), exponent_for(to));
  }

  LOGADDEXP_INLINE bool finish(const Totals& totals, double shift, const Layout& layout,
                               int64_t row) const {
    double sign = 1;
    const Bracket<double> ends = Precise::bracket(sum_of(totals, shift), setting, sign);
    return write_sum(layout, row, ends, sign);
  }

  Setting setting;
  bool has_addends;
};

// The totals of each part of each row, for a scan. sums.cu has the kernels.
template <class Stage>
OfParts<typename Stage::Totals> add_up_parts(Journey& journey, const Worklist& list);

}  // namespace logaddexp::cuda::rows
