// log_softmax and softmax, and their backward passes. The first stages are in float lanes.
#include "cuda/rows/exact.cuh"
#include "cuda/rows/float_stage.cuh"
#include "cuda/rows/map_stage.cuh"
#include "cuda/rows/operations.cuh"
#include "cuda/rows/sum_stages.cuh"

namespace logaddexp::cuda::rows {
namespace {

constexpr float kU = kUnit<float>;

template <class Stage, class Arithmetic>
struct TemperedSum : LeadAndRestInFloats<Stage, Arithmetic> {
  TemperedSum(const core::Rows& rows, const Tiling& tiling)
      : TemperedSum::LeadAndRestInFloats(rows, tiling, !Temperature(rows).is_exact),
        temperature(rows) {}

  LOGADDEXP_INLINE auto power(float x, float shift) const {
    return Arithmetic::power(x, shift, temperature.factor);
  }
  LOGADDEXP_INLINE double gap(double from, double to) const {
    return (from - to) * temperature.inverse;
  }

  Temperature temperature;
};

// gap - L. The errors are L's, the gap's unless it is exact, and three roundings of the low parts.
// So a gap that is a midpoint of a 16-bit type is settled by an L far too small to show beside it.
template <class Arithmetic>
struct FloatLogSoftmax : TemperedSum<FloatLogSoftmax<Arithmetic>, Arithmetic> {
  using FloatLogSoftmax::TemperedSum::TemperedSum;

  struct Summary {
    FloatPair log;
    float error;
  };

  LOGADDEXP_INLINE Summary summarise(const typename FloatLogSoftmax::Totals& totals, float,
                                     const Layout&, int64_t, bool& is_sure) const {
    const auto log = this->logarithm(totals);
    is_sure = !std::isnan(log.value);
    return {float_pair_of(log.value),
            static_cast<float>(mul_add(log.value, 4.1 * kU * kU, 1.001 * log.error)) + 0x1p-147F};
  }

  LOGADDEXP_INLINE bool map(const typename FloatLogSoftmax::Own& own, float shift,
                            const Summary& row, DType type) const {
    const float of_gap = this->temperature.is_exact ? 0 : 7 * kU * kU;
    const auto spread_of = [&](float x) {
      const FloatPair gap = times(two_sum(x, -shift), this->temperature.factor);
      const FloatPair sum = two_sum(gap.high, -row.log.high);
      const float low = (sum.low + gap.low) - row.log.low;
      const float error = mul_add(magnitude(sum.low) + magnitude(gap.low), 3.1F * kU,
                                  neg_mul_add(gap.high, of_gap, row.error));
      return x == -INFINITY ? Spread{x, {0, 0}} : Spread{sum.high, {low - error, low + error}};
    };
    // In plain floats the two parts are negative, so their three roundings stay relative. A huge
    // shift could make the difference overflow.
    const float ulps = 3 + row.error / (kU * greater(row.log.high, MidpointGuard::kLeast));
    const MidpointGuard guard(type, shift < 0x1p100F ? ulps : INFINITY);
    return settle_each(own.values, type, spread_of, [&](Four<float>& four) {
      if (type == DType::float32) return false;
      Four<float> results;
      bool is_clear = true;
      for (int i = 0; i < 4; ++i) {
        results.at[i] = mul_sub(four.at[i] - shift, this->temperature.factor.high, row.log.high);
        is_clear &= guard.is_clear(results.at[i]);
      }
      if (is_clear) four = results;
      return is_clear;
    });
  }
};

// The error is the power's, the sum's, and 16 u^2 for the inverse, the product and the ends.
struct FloatSoftmax : TemperedSum<FloatSoftmax, Paired> {
  using TemperedSum::TemperedSum;

  struct Summary {
    FloatPair inverse;
    float error;
  };

  LOGADDEXP_INLINE Summary summarise(const Totals& totals, float, const Layout&, int64_t,
                                     bool& is_sure) const {
    const double inverse = 1 / (totals.rough + rest_of(totals));
    is_sure = !std::isnan(inverse);
    return {float_pair_of(inverse),
            1.01F * static_cast<float>(mul_add(error_of(rest_of(totals)), inverse,
                                               Paired::kError + 16 * kU * kU))};
  }

  LOGADDEXP_INLINE bool map(const Own& own, float shift, const Summary& row, DType type) const {
    const float per_difference = static_cast<float>(error_per_gap) * temperature.factor.high;
    return settle_each(own.values, type, [&](float x) {
      constexpr float kDown = 1 / Paired::kScale;
      const FloatPair scaled = times(power(x, shift), row.inverse);
      // The limit is half of the least float.
      if (scaled.high < 0x1p-81F || x == -INFINITY) return Spread{0, {0, 0}};
      const float error =
          mul_add(scaled.high * kDown, mul_add(shift - x, per_difference, row.error), 0x1p-147F);
      return Spread{scaled.high * kDown,
                    {mul_sub(scaled.low, kDown, error), mul_add(scaled.low, kDown, error)}};
    });
  }
};

// The formulas of ops/softmax/gradients-inl.h, in pairs of floats. Cotangents and their mean must
// be small enough that nothing overflows, and that a power which became 0 could not have shown.
template <bool kIsLog>
struct FloatSoftmaxGradient : InFloatLanes<FloatSoftmaxGradient<kIsLog>, Paired, 3, true> {
  using Lanes = InFloatLanes<FloatSoftmaxGradient, Paired, 3, true>;
  using Formula = SoftmaxGradient<kIsLog, NarrowGradientPowers>;
  using typename Lanes::Totals;
  enum { kRest, kOfLead, kOfRest };
  static constexpr float kLargestCotangent = 0x1p30F;
  static constexpr double kScale = Paired::kScale;

  struct Summary {
    FloatPair mean;
    FloatPair factor;
    float largest;
    float of_largest;
  };

  FloatSoftmaxGradient(const core::Rows& rows, const Tiling& tiling)
      : Lanes(rows, tiling), temperature(rows) {}

  LOGADDEXP_INLINE typename Lanes::OfTerms totals_of(float x, float grad, float shift,
                                                     float tie) const {
    grad = unless_equal(x, -kFloatInfinity, grad);
    const FloatPair power = zero_if_equal(x, tie, Paired::power(x, shift, temperature.factor));
    const float other = unless_equal(x, tie, grad);
    return {x == tie ? 1.0F : 0.0F,
            {power, as_split(if_equal_or_zero(x, tie, grad)),
             kIsLog ? as_split(other) : times(power, other)}};
  }

  LOGADDEXP_INLINE Totals lowered(const Totals& totals, double from, double to) const {
    const double factor = this->power_of((from - to) * temperature.inverse);
    const double of_all = mul_add(totals.at[kOfLead], kIsLog ? 1 : kScale, totals.at[kOfRest]);
    return {0,
            {mul_add(totals.rough, kScale, totals.at[kRest]) * factor, 0,
             kIsLog ? of_all : of_all * factor}};
  }

  LOGADDEXP_INLINE Summary summarise(const Totals& totals, double shift, const Layout&, int64_t,
                                     bool& is_sure) const {
    const Split<double> plain[] = {
        as_split(totals.rough), as_split(totals.at[kRest] * (1 / kScale)),
        as_split(totals.at[kOfLead]), as_split(totals.at[kOfRest] * (kIsLog ? 1 : 1 / kScale))};
    double sure = 1;
    const auto row = Formula::summarise(plain, shift, 0.0, sure);
    is_sure = sure != 0 && magnitude(row.mean) < kLargestCotangent;
    return {
        float_pair_of(row.mean), float_pair_of(temperature.inverse * (kIsLog ? 1 : row.inverse)),
        static_cast<float>(row.largest), static_cast<float>(row.of_largest * temperature.inverse)};
  }

  LOGADDEXP_INLINE bool map(const typename Lanes::Own& own, float shift, const Summary& row,
                            DType) const {
    bool is_small = true;
    map_each(own, [&](float x, float grad) {
      if (x == -INFINITY) return 0.0F;
      is_small &= magnitude(grad) < kLargestCotangent;
      const FloatPair power =
          x == shift ? as_split(Paired::kScale) : Paired::power(x, shift, temperature.factor);
      const FloatPair minus_mean{-row.mean.high, -row.mean.low};
      const FloatPair scaled = kIsLog ? plus(times(power, minus_mean), grad * Paired::kScale)
                                      : times(power, plus(minus_mean, grad));
      return x == row.largest ? row.of_largest : unscaled_product(scaled, row.factor);
    });
    return is_small;
  }

  Temperature temperature;
};

// For a float64 result, and a temperature of 1. The error is L's, plus 2^-101 of the result for the
// sums of the low parts. It leaves a row whose L may have underflowed.
struct FixedLogSoftmax : FixedPointSum {
  using FixedPointSum::FixedPointSum;

  struct Summary {
    Split<double> log;
    double error;
  };

  LOGADDEXP_INLINE Summary summarise(const Totals& totals, double shift, const Layout&, int64_t,
                                     bool& is_sure) const {
    Summary row;
    row.log = DoubleDouble::logarithm(sum_of(totals, 0), setting, row.error);
    is_sure = magnitude(shift) < kInfinity && row.log.high > 0x1p-700;
    return row;
  }

  LOGADDEXP_INLINE static bool map(const Own& own, double shift, const Summary& row, DType) {
    bool is_certain = true;
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i) {
      if (to_bits(own.values[i]) == to_bits(-kInfinity)) continue;
      const Split<double> gap = two_sum(own.values[i], -shift);
      const Split<double> sum = two_sum(gap.high, -row.log.high);
      const double low = sum.low + (gap.low - row.log.low);
      const double error = mul_add(magnitude(sum.high), 0x1p-101, row.error);
      own.values[i] = sum.high + (low - error);
      is_certain &= own.values[i] == sum.high + (low + error);
    }
    return is_certain;
  }
};

struct SettleSoftmax {
  LOGADDEXP_INLINE void operator()(const Row& row) const {
    if (!settle_softmax<kFewLimbs>(row, temperature, is_log, false))
      settle_softmax<kWarpLimbs>(row, temperature, is_log, true);
  }

  double temperature;
  bool is_log;
};

struct SettleGradient {
  LOGADDEXP_INLINE void operator()(const Row& row) const { clear_unless_needed(row); }
};

void finish_softmax(Journey& journey, bool is_log) {
  run_exactly(journey, SettleSoftmax{journey.rows.call->options.temperature, is_log});
}

template <bool kIsLog>
void run_backward(const core::Rows& rows, Gpu& gpu) {
  if (!rows.has(rows.result)) return;
  Journey journey(rows, runs_along(rows), true, gpu);
  if (Temperature::suits(rows)) run_stage<FloatSoftmaxGradient<kIsLog>>(journey);
  using Formulas = MapFormulas<ops::NormaliseBackward<kIsLog>>;
  rows.has_float64 ? run_in_double_lanes<true>(journey, typename Formulas::Wide())
                   : run_in_double_lanes<true>(journey, typename Formulas::Narrow());
  run_exactly(journey, SettleGradient());
}

}  // namespace

// In a long row, a sum in single floats would leave some float16 result uncertain nearly always.
void run(ops::LogSoftmax /*op*/, const core::Rows& rows, Gpu& gpu) {
  Journey journey(rows, runs_along(rows), true, gpu);
  if (Temperature::suits(rows)) {
    if (rows.dtype[rows.result] == DType::bfloat16 && rows.dtype[core::kValues] == DType::bfloat16)
      run_stage<FloatLogSoftmax<Single>>(journey);
    run_stage<FloatLogSoftmax<Paired>>(journey);
  }
  if (!rows.has_float64)
    run_stage<InDoubleLanes<PlainLogSoftmax<Fine, Stage::fine, true>>>(journey);
  if (rows.dtype[rows.result] == DType::float64 && rows.call->options.temperature == 1)
    run_stage<FixedLogSoftmax>(journey);
  run_stage<InDoubleLanes<MapFormulas<ops::LogSoftmax>::Last>>(journey);
  finish_softmax(journey, true);
}

// Pairs of floats would leave some probability uncertain in most long rows of float32.
void run(ops::Softmax /*op*/, const core::Rows& rows, Gpu& gpu) {
  Journey journey(rows, runs_along(rows), true, gpu);
  if (Temperature::suits(rows) && (has_16_bit_result(rows) || rows.along.size <= 4096))
    run_stage<FloatSoftmax>(journey);
  if (!rows.has_float64) run_stage<InDoubleLanes<PlainSoftmax<Fine, Stage::fine>>>(journey);
  run_stage<InDoubleLanes<MapFormulas<ops::Softmax>::Last>>(journey);
  finish_softmax(journey, false);
}

void run(ops::SoftmaxBackward /*op*/, const core::Rows& rows, Gpu& gpu) {
  run_backward<false>(rows, gpu);
}
void run(ops::LogSoftmaxBackward /*op*/, const core::Rows& rows, Gpu& gpu) {
  run_backward<true>(rows, gpu);
}

}  // namespace logaddexp::cuda::rows
