// The forward passes of the operations on tokens: the formulas of ops/rows/summary-inl.h as stages
// for reduce.cuh. Log-probabilities and entropies have a stage in float lanes before those.
#include "cuda/rows/float_stage.cuh"
#include "cuda/rows/lists.cuh"
#include "cuda/rows/map_stage.cuh"
#include "cuda/rows/operations.cuh"

namespace logaddexp::cuda::rows {
namespace {

// What the stages of one call share.
struct Summarising {
  Summarising(const Journey& journey, Members* given)
      : lists(static_cast<const core::Lists&>(journey.rows)), members(given) {}

  // The whole block calls this.
  LOGADDEXP_INLINE bool reads(const Layout& layout, int64_t row, Team team) const {
    if (lists.picks == 0) return true;
    const ListRow own(layout, lists, row, team.sharers());
    return team.any(row >= 0 && own.picks() != 0 && is_read(own));
  }

  // Each of the sharers learns whether its own results are certain.
  template <class Saved, class Formula>
  LOGADDEXP_INLINE bool write(const Formula& formula, const Split<double>* totals,
                              Pair<double> shifts, const Layout& layout, int64_t row,
                              Sharers sharers) const {
    const typename Formula::Summary summary = formula.summarise(totals, shifts);
    if (sharers.own == 0 && members != nullptr) Formula::save(summary, members[row].at);
    if (members != nullptr) return true;
    if (sharers.own == 0 && layout.data[kSummary] != nullptr) {
      double saved[Saved::kSize];
      Formula::save(summary, saved);
      double* const to = lists.summary_of(layout, row);
      for (int k = 0; k < Saved::kSize; ++k) to[k * lists.step[kSummary]] = saved[k];
    }
    return formula.write(summary, ListRow(layout, lists, row, sharers), false);
  }

  Lists lists;
  Members* members;
  Pair<double>* shifts = nullptr;  // of each row that reaches the stages in doubles
};

// The totals are the lead, the rest, and for an entropy the sum of each power times x - shift. The
// formula's error becomes that of the lowest gap, with 16 u^2 for that product.
template <bool kHasEntropy>
struct FloatTokens : InFloatLanes<FloatTokens<kHasEntropy>, Paired, kHasEntropy ? 2 : 1, false> {
  using Lanes = InFloatLanes<FloatTokens, Paired, kHasEntropy ? 2 : 1, false>;
  using typename Lanes::Totals;
  enum { kRest, kWeighted };

  // Of the rest, for each term. Below it the powers that became 0 could show.
  static constexpr double kLeastRest = 0x1p40 * Paired::kDropped;

  FloatTokens(const core::Rows& rows, const Tiling& tiling, const Summarising& given)
      : Lanes(rows, tiling, !Temperature(rows).is_exact),
        temperature(rows),
        call(given),
        formula(map_setting_for(Stage::rough, rows, tiling, 0)) {
    formula.setting.of_size = this->least_error - Paired::kLowestGap * this->error_per_gap +
                              16 * Paired::kU * Paired::kU + Paired::kDropped / kLeastRest;
  }

  LOGADDEXP_INLINE typename Lanes::OfTerms totals_of(float x, float, float shift, float tie) const {
    const FloatPair power = zero_if_equal(x, tie, Paired::power(x, shift, temperature.factor));
    typename Lanes::OfTerms totals{x == tie ? 1.0F : 0.0F, {power}};
    if constexpr (kHasEntropy)
      totals.at[kWeighted] = zero_if_equal(power.high, 0.0F, times(power, two_sum(x, -shift)));
    return totals;
  }

  LOGADDEXP_INLINE Totals lowered(const Totals& totals, double from, double to) const {
    const double factor = this->power_of((from - to) * temperature.inverse);
    const double all = mul_add(totals.rough, double{Paired::kScale}, totals.at[kRest]);
    Totals result{0, {all * factor}};
    if constexpr (kHasEntropy)
      result.at[kWeighted] =
          unless_zero(factor, mul_add(all, from - to, totals.at[kWeighted]) * factor);
    return result;
  }

  LOGADDEXP_INLINE bool finish(const Totals& totals, double shift, const Layout& layout,
                               int64_t row, Sharers sharers) const {
    const auto length = static_cast<double>(layout.length);
    const Split<double> plain[] = {as_split(totals.rough),
                                   as_split(totals.at[kRest] * (1.0 / Paired::kScale)),
                                   as_split(totals.at[kHasEntropy] * (1.0 / Paired::kScale))};
    if (plain[1].high < length * kLeastRest && totals.rough < length && shift != -kInfinity)
      return false;
    return call.write<ops::TokenSummary>(formula, plain, {shift, 0}, layout, row, sharers);
  }

  Temperature temperature;
  Summarising call;
  Tokens<PlainTokenTotals<false, kHasEntropy>> formula;
};

// For stages that need no shift from the driver.
template <class OwnTotals, bool kHasOthers>
struct Unshifted {
  using Lane = double;
  using Own = OwnTerms<double, kHasOthers>;
  using Totals = OwnTotals;

  LOGADDEXP_INLINE static void prepare() {}
  LOGADDEXP_INLINE static double value(double, double) { return -kInfinity; }
  LOGADDEXP_INLINE static Totals lowered(const Totals& totals, double, double) { return totals; }

  Summarising call;
};

struct Largest {
  double x = -kInfinity;
  double other = -kInfinity;
};

// A divergence has two shifts, so they get a pass of their own.
template <bool kHasOthers>
struct FindShifts : Unshifted<Largest, kHasOthers> {
  FindShifts(const core::Rows&, const Tiling&, const Summarising& given)
      : FindShifts::Unshifted{given} {}

  LOGADDEXP_INLINE static Largest join(Largest a, Largest b) {
    return {greater(b.x, a.x), greater(b.other, a.other)};
  }

  LOGADDEXP_INLINE static Largest add_up(const typename FindShifts::Own& own, double) {
    Largest largest;
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i)
      largest = join(largest, {own.values[i], kHasOthers ? own.others[i] : -kInfinity});
    return largest;
  }

  LOGADDEXP_INLINE bool finish(Largest largest, double, const Layout&, int64_t row,
                               Sharers sharers) const {
    if (sharers.own == 0) this->call.shifts[row] = {largest.x, largest.other};
    return true;
  }
};

template <class Saved, class Formula>
struct InDoubles : Unshifted<SplitTotals<Formula::kTotals>, Formula::kHasOther> {
  using typename InDoubles::Unshifted::Own;
  using typename InDoubles::Unshifted::Totals;

  InDoubles(const core::Rows& rows, const Tiling& tiling, const Summarising& given)
      : InDoubles::Unshifted{given},
        formula(map_setting_for(Formula::kStage, rows, tiling, Own::kMost)) {}

  LOGADDEXP_INLINE Totals add_up(const Own& own, double) const {
    typename Formula::template Number<double> sums[Formula::kTotals] = {};
    if (own.values.size() == 0) return {};
    const Pair<double> shifts = this->call.shifts[own.share.row];
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i)
      formula.template add<true>(sums, Pair<double>{own.values[i], own.others[i]}, shifts);
    return Totals::of(sums);
  }

  LOGADDEXP_INLINE static Totals join(const Totals& a, const Totals& b) { return a + b; }

  LOGADDEXP_INLINE bool finish(const Totals& totals, double, const Layout& layout, int64_t row,
                               Sharers sharers) const {
    return this->call.template write<Saved>(formula, totals.at, this->call.shifts[row], layout, row,
                                            sharers);
  }

  Formula formula;
};

template <class Saved, class First, class... Later>
void run_in_doubles(Journey& journey, Summarising& call, Stages<First, Later...> /*formulas*/) {
  call.shifts = journey.gpu.allocate<Pair<double>>(journey.rows.across.size);
  const Worklist list = journey.retries.next_stage();
  StageLaunches<FindShifts<First::kHasOther>>(journey, list, call).run();
  StageLaunches<InDoubles<Saved, First>>(journey, list, call).run();
  (run_stage<InDoubles<Saved, Later>>(journey, call), ...);
}

struct SettleTokens {
  LOGADDEXP_INLINE void operator()(const Row& row) const {
    if (__syncthreads_or(!settle<kFewLimbs>(row, false)) != 0) settle<kWarpLimbs>(row, true);
  }

  template <int kLimbs>
  LOGADDEXP_INLINE bool settle(const Row& row, bool is_last) const {
    return SummaryFormulas<ops::SelectiveLogSoftmax>::settle<kLimbs>(
        ListRow(row.layout(), call.lists, row.number(), Row::workers<kLimbs>().sharers()),
        call.shifts[row.number()].x, setting, is_last);
  }

  Summarising call;
  MapSetting setting;
};

template <bool kHasEntropy>
void summarise_tokens(Journey& journey, Summarising& call) {
  using Saved = ops::TokenSummary;
  using Last = Tokens<SplitTokenTotals<kHasEntropy>>;
  const auto& rows = static_cast<const core::Lists&>(journey.rows);
  if (needs_wide_stages(rows)) return run_in_doubles<Saved>(journey, call, Stages<Last>());
  if (Temperature::suits(rows)) run_stage<FloatTokens<kHasEntropy>>(journey, call);
  using Second = Tokens<PlainTokenTotals<true, kHasEntropy, Fine, Stage::fine>>;
  run_in_doubles<Saved>(journey, call, Stages<Second, Last>());
}

}  // namespace

void summarise(ops::SelectiveLogSoftmax /*op*/, Journey& journey, bool has_entropy,
               Members* members) {
  Summarising call(journey, members);
  has_entropy ? summarise_tokens<true>(journey, call) : summarise_tokens<false>(journey, call);
  if (members == nullptr) run_exactly(journey, SettleTokens{call, {journey.rows, {}}});
}

void summarise(ops::SoftmaxKl /*op*/, Journey& journey, bool /*has_entropy*/, Members* members) {
  using Formulas = SummaryFormulas<ops::SoftmaxKl>;
  Summarising call(journey, members);
  needs_wide_stages(static_cast<const core::Lists&>(journey.rows))
      ? run_in_doubles<Formulas::Saved>(journey, call, Formulas::Wide<true>())
      : run_in_doubles<Formulas::Saved>(journey, call, Formulas::Narrow<true>());
}

void run(ops::SelectiveLogSoftmax op, const core::Lists& rows, Gpu& gpu) {
  Journey journey(rows, runs_along(rows), false, gpu, rows.picks);
  summarise(op, journey, rows.has(op.kEntropy), nullptr);
}

void run(ops::SoftmaxKl op, const core::Lists& rows, Gpu& gpu) {
  Journey journey(rows, runs_along(rows), false, gpu);
  summarise(op, journey, false, nullptr);
}

}  // namespace logaddexp::cuda::rows
