// The formulas of ops/rows/map-inl.h, which the CPU runs too, as stages for reduce.cuh.
#pragma once

#include "cuda/rows/reduce.cuh"
#include "ops/all-inl.h"

namespace logaddexp::cuda::rows {

template <class Formula, bool kHasOthers = false>
struct InDoubleLanes {
  using Lane = double;
  using Own = OwnTerms<double, kHasOthers>;
  using Summary = typename Formula::template Summary<double>;

  struct Totals {
    Split<double> at[Formula::kTotals];
  };

  InDoubleLanes(const core::Rows& rows, const Tiling& tiling)
      : formula(
            MapSetting(rows, setting_of(Formula::kStage, Base::e, false, rows.dtype[rows.result],
                                        {rows.along.size, Own::kMost, merges_in(tiling), 0}))) {}

  LOGADDEXP_INLINE static void prepare() {}
  LOGADDEXP_INLINE static double value(double x, double other) { return Formula::value(x, other); }

  LOGADDEXP_INLINE Totals add_up(const Own& own, double shift) const {
    using Number = typename Formula::template Number<double>;
    Number sums[Formula::kTotals] = {};
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i)
      formula.add(sums, Term<double, Number>{own.values[i], own.others[i], shift,
                                             formula.power(own.values[i], shift)});
    Totals totals;
    for (size_t k = 0; k < Formula::kTotals; ++k) totals.at[k] = renormalised(as_split(sums[k]));
    return totals;
  }

  LOGADDEXP_INLINE static Totals join(Totals a, const Totals& b) {
    for (size_t k = 0; k < Formula::kTotals; ++k) a.at[k] = renormalised(plus(a.at[k], b.at[k]));
    return a;
  }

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

 private:
  // A total that has overflowed stays infinite.
  LOGADDEXP_INLINE static Split<double> renormalised(Split<double> sum) {
    return magnitude(sum.high) == kInfinity ? as_split(sum.high) : two_sum(sum.high, sum.low);
  }
};

template <bool kHasOthers, class... Formula>
void run_in_double_lanes(Journey& journey, Stages<Formula...> /*formulas*/) {
  (run_stage<InDoubleLanes<Formula, kHasOthers>>(journey), ...);
}

}  // namespace logaddexp::cuda::rows
