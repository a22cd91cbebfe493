// The formulas of ops/rows/map-inl.h, which the CPU runs too, as stages for reduce.cuh.
#pragma once

#include "cuda/rows/reduce.cuh"
#include "ops/all-inl.h"

namespace logaddexp::cuda::rows {

inline MapSetting map_setting_for(Stage stage, const core::Rows& rows, const Tiling& tiling,
                                  int depth) {
  const int64_t length = std::max<int64_t>(rows.along.size, 1);  // the bounds take its logarithm
  MapSetting setting(rows, setting_of(stage, Base::e, false, rows.dtype[rows.result],
                                      {length, depth, merges_in(tiling), 0}));
  setting.length = static_cast<double>(length);
  return setting;
}

template <size_t kSize>
struct SplitTotals {
  template <class Number>
  LOGADDEXP_INLINE static SplitTotals of(const Number (&sums)[kSize]) {
    SplitTotals totals;
    for (size_t k = 0; k < kSize; ++k) totals.at[k] = renormalised(as_split(sums[k]));
    return totals;
  }

  LOGADDEXP_INLINE friend SplitTotals operator+(SplitTotals a, const SplitTotals& b) {
    for (size_t k = 0; k < kSize; ++k) a.at[k] = renormalised(plus(a.at[k], b.at[k]));
    return a;
  }

  // A total that has overflowed stays infinite.
  LOGADDEXP_INLINE static Split<double> renormalised(Split<double> sum) {
    return magnitude(sum.high) == kInfinity ? as_split(sum.high) : two_sum(sum.high, sum.low);
  }

  Split<double> at[kSize];
};

template <class Formula, bool kHasOthers = false>
struct InDoubleLanes {
  using Lane = double;
  using Own = OwnTerms<double, kHasOthers>;
  using Summary = typename Formula::template Summary<double>;
  using Totals = SplitTotals<Formula::kTotals>;

  InDoubleLanes(const core::Rows& rows, const Tiling& tiling)
      : formula(map_setting_for(Formula::kStage, rows, tiling, Own::kMost)) {}

  LOGADDEXP_INLINE static void prepare() {}
  LOGADDEXP_INLINE static double value(double x, double other) { return Formula::value(x, other); }

  LOGADDEXP_INLINE Totals add_up(const Own& own, double shift) const {
    using Number = typename Formula::template Number<double>;
    Number sums[Formula::kTotals] = {};
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i)
      formula.add(sums, Term<double, Number>{own.values[i], own.others[i], shift,
                                             formula.power(own.values[i], shift)});
    return Totals::of(sums);
  }

  LOGADDEXP_INLINE static Totals join(const Totals& a, const Totals& b) { return a + b; }

  LOGADDEXP_INLINE Summary summarise(const Totals& totals, double shift, const Layout& layout,
                                     int64_t row, bool& is_sure) const {
    double sure = 1;
    const Summary summary = formula.summarise(
        totals.at, shift, layout.data[kRowInput] == nullptr ? 0 : read(layout, kRowInput, row),
        sure);
    is_sure = sure != 0;
    return summary;
  }

  LOGADDEXP_INLINE bool map(const Own& own, double shift, const Summary& summary,
                            DType type) const {
    bool is_certain = true;
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i) {
      Term<double> term{own.values[i], own.others[i], shift, 0};
      if constexpr (Formula::kKeepsPowers) term.power = high_part(formula.power(term.x, shift));
      const Outputs<double> both = formula.map(term, summary);
      const Outcome<double> result = Formula::kBrackets
                                         ? rounded(Bracket<double>{both.first, both.second}, type)
                                         : Outcome<double>{both.first, true};
      own.values[i] = result.value;
      is_certain &= result.is_certain;
    }
    return is_certain;
  }

  Formula formula;
};

template <bool kHasOthers, class... Formula>
void run_in_double_lanes(Journey& journey, Stages<Formula...> /*formulas*/) {
  (run_stage<InDoubleLanes<Formula, kHasOthers>>(journey), ...);
}

}  // namespace logaddexp::cuda::rows
