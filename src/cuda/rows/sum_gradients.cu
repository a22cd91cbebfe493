// The backward passes of a sum.
#include "cuda/rows/float_stage.cuh"
#include "cuda/rows/operations.cuh"
#include "cuda/rows/sum_stages.cuh"
#include "cuda/rows/term_gradients.cuh"

namespace logaddexp::cuda::rows {
namespace {

// Each power times the cotangent over their sum. That must be small enough that a power which
// became 0 could not have shown, and large enough that its low part is normal.
template <class Arithmetic>
struct FloatSumGradient : LeadAndRestInFloats<FloatSumGradient<Arithmetic>, Arithmetic> {
  using FloatSumGradient::LeadAndRestInFloats::LeadAndRestInFloats;
  using Summary = typename Arithmetic::Number;

  LOGADDEXP_INLINE Summary summarise(const typename FloatSumGradient::Totals& totals, double shift,
                                     const Layout& layout, int64_t row, bool& is_sure) const {
    const double inverse = inverse_of_sum(totals.rough + this->rest_of(totals), shift,
                                          static_cast<double>(layout.length));
    const double scale = read(layout, kRowInput, row) * inverse;
    is_sure = scale == 0 || (magnitude(scale) > 0x1p-100 && magnitude(scale) < 0x1p39);
    const FloatPair pair = float_pair_of(scale);
    return tail_of<Summary>(pair.high, pair.low);
  }

  LOGADDEXP_INLINE bool map(const typename FloatSumGradient::Own& own, float shift,
                            const Summary& scale, DType) const {
    map_each(own, [&](float x, float) {
      const Summary power =
          x == shift ? tail_of<Summary>(Arithmetic::kScale, 0.0F) : Arithmetic::power(x, shift);
      return unscaled_product(power, scale);
    });
    return true;
  }
};

struct FixedSumGradient : FixedPointSum {
  using FixedPointSum::FixedPointSum;
  using Summary = double;

  LOGADDEXP_INLINE static double summarise(const Totals& totals, double shift, const Layout& layout,
                                           int64_t row, bool& /*is_sure*/) {
    const Split<double> sum = plus(totals.rest, totals.lead);
    return times_or_zero(
        read(layout, kRowInput, row),
        inverse_of_sum(sum.high + sum.low, shift, static_cast<double>(layout.length)));
  }

  LOGADDEXP_INLINE static bool map(const Own& own, double shift, double scale, DType) {
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i)
      own.values[i] = times_or_zero(share<true>(own.values[i], shift), scale);
    return true;
  }
};

struct WeightedSum : Normaliser<double> {
  LOGADDEXP_INLINE friend double gradient_of(const WeightedSum& sum, const FetchedTerm& term,
                                             bool is_second) {
    const Outputs<double> both = weighted_gradients<double>(term.value, term.other, sum, term.grad);
    return is_second ? both.second : both.first;
  }
};

}  // namespace

void run(ops::LogSumExpBackward /*op*/, const core::Rows& rows, Gpu& gpu) {
  if (!rows.has(rows.result)) return;
  Journey journey(rows, runs_along(rows), true, gpu);
  if (!rows.has_float64) {
    has_16_bit_result(rows) ? run_stage<FloatSumGradient<Single>>(journey)
                            : run_stage<FloatSumGradient<Paired>>(journey);
  }
  run_stage<FixedSumGradient>(journey);
}

void run(ops::WeightedLogSumExpBackward /*op*/, const core::Rows& rows, Gpu& gpu) {
  auto* const sums = gpu.allocate<WeightedSum>(rows.across.size);
  Journey journey(rows, runs_along(rows), false, gpu);
  add_up(journey, sums);
  write_gradients(rows, sums, nullptr, gpu);
}

}  // namespace logaddexp::cuda::rows
