// The stages of the operations on tokens, in the protocol of ops/rows/summary-inl.h.
#if defined(LOGADDEXP_OPS_TOKENS_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_TOKENS_FORMULAS_INL_H
#undef LOGADDEXP_OPS_TOKENS_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_TOKENS_FORMULAS_INL_H
#endif

#include "ops/softmax/exact.h"
#include "ops/tokens/gradients-inl.h"
#include "ops/tokens/kl-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

template <>
struct SummaryFormulas<SelectiveLogSoftmax> {
  using Op = SelectiveLogSoftmax;
  using Saved = TokenSummary;
  static constexpr size_t kRowOutput = Op::kEntropy;

  // An entropy in doubt is also taken again, so that no order of the terms shows in its bits.
  template <bool kHasEntropy>
  using Narrow =
      Stages<Tokens<PlainTokenTotals<false, kHasEntropy>>,
             Tokens<PlainTokenTotals<true, kHasEntropy>>, Tokens<SplitTokenTotals<kHasEntropy>>>;
  template <bool kHasEntropy>
  using Wide = Stages<Tokens<SplitTokenTotals<kHasEntropy>>>;

  // Only finite tokens of a row with no NaN are left, and each has been marked with a NaN.
  template <int kLimbs, class Row>
  LOGADDEXP_INLINE static void exactly(const Row& row, double shift, const MapSetting& setting) {
    if (!settle<kFewLimbs>(row, shift, setting, false)) settle<kLimbs>(row, shift, setting, true);
  }

  template <int kLimbs, class Row>
  LOGADDEXP_RARE static bool settle(const Row& row, double shift, const MapSetting& setting,
                                    bool is_last) {
    const ExactSoftmax<kLimbs> exact(row, shift, setting.temperature);
    bool is_settled = true;
    for (int64_t k = 0; k < row.picks(); ++k) {
      if (!is_inside(row, k) || !std::isnan(row.read(Op::kOut, k))) continue;
      const Rounded result = exact.round(row.value(row.index(k)), true, row.precision());
      if (result.is_certain || is_last) row.settle(Op::kOut, k, result.value, result.value);
      is_settled &= result.is_certain;
    }
    return is_settled;
  }
};

template <>
struct SummaryFormulas<SoftmaxKl> {
  using Saved = KlSummary;
  static constexpr size_t kRowOutput = SoftmaxKl::kOut;

  template <bool>
  using Narrow = Stages<Kl<PlainKlTotals>>;
  template <bool>
  using Wide = Stages<Kl<SplitKlTotals>>;
};

template <>
struct SummaryFormulas<SelectiveLogSoftmaxBackward> {
  using Op = SelectiveLogSoftmaxBackward;
  using Forward = SelectiveLogSoftmax;
  using Narrow = Stages<FloatTokenGradient, PlainTokenGradient<false>, PlainTokenGradient<true>,
                        TokenGradient>;
  using Wide = Stages<TokenGradient>;
  static constexpr size_t kRowInput = Op::kGradEntropy;

  // A forward pass without the entropy leaves out the mean.
  template <class Row>
  LOGADDEXP_INLINE static bool is_complete(const Row& row, const double* members) {
    return !row.has(kRowInput) || !std::isnan(members[TokenSummary::kMean]) ||
           std::isnan(members[TokenSummary::kRest]);
  }

  template <class Row>
  LOGADDEXP_INLINE static double cotangent(const Row& row, int64_t k) {
    return row.has(Op::kGrad) ? row.read(Op::kGrad, k) : 0;
  }

  // Sums of cotangents that cancel still have a gradient, so `is_any` tells whether one is not 0.
  template <class Row>
  LOGADDEXP_INLINE static Cotangents cotangents(const Row& row, const double* members,
                                                bool& is_any) {
    Split<double> sums[] = {{0, 0}, {members[TokenSummary::kElsewhere], 0}};
    const double of_row = row.has(kRowInput) ? row.read(kRowInput, 0) : 0;
    is_any = of_row != 0 || sums[1].high != 0;
    for (int64_t k = 0; k < row.picks(); ++k) {
      if (row.is_ignored(k)) continue;
      const double x = is_inside(row, k) ? row.value(row.index(k)) : kNaN;
      if (x == -kInfinity) continue;
      const double grad = is_inside(row, k) ? cotangent(row, k) : kNaN;
      Split<double>& sum = sums[x == members[TokenSummary::kShift] ? 0 : 1];
      sum = plus(sum, grad);
      is_any |= grad != 0;
    }
    return {rounded_sum(sums[0]), rounded_sum(sums[1]), of_row};
  }

  LOGADDEXP_INLINE static bool has_gradient(const double* members) {
    return members[TokenSummary::kShift] != -kInfinity || std::isnan(members[TokenSummary::kRest]);
  }
};

template <>
struct SummaryFormulas<SoftmaxKlBackward> {
  using Forward = SoftmaxKl;
  using Narrow = Stages<PlainKlGradient, KlGradient>;
  using Wide = Stages<KlGradient>;
  static constexpr size_t kRowInput = SoftmaxKlBackward::kGrad;

  template <class Row>
  LOGADDEXP_INLINE static bool is_complete(const Row& /*row*/, const double* /*members*/) {
    return true;
  }

  template <class Row>
  LOGADDEXP_INLINE static Cotangents cotangents(const Row& row, const double* /*members*/,
                                                bool& is_any) {
    is_any = row.read(kRowInput, 0) != 0;
    return {0, 0, row.read(kRowInput, 0)};
  }

  // No finite step changes a divergence that is infinite, or that of a row with no terms.
  LOGADDEXP_INLINE static bool has_gradient(const double* members) {
    const double mean = members[KlSummary::kMean];
    return std::isnan(mean) || (mean != kInfinity && members[KlSummary::kShift] != -kInfinity);
  }
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
