// The backward passes of the operations on tokens. One kernel gives each row to a formula, one for
// each formula maps its rows, and the last rewrites the terms that indices pick.
#include "cuda/rows/float_stage.cuh"
#include "cuda/rows/lists.cuh"
#include "cuda/rows/operations.cuh"
#include "cuda/rows/sort.cuh"

namespace logaddexp::cuda::rows {
namespace {

// PlainTokenGradient in pairs of floats. Its factors must be small enough that a power which became
// 0 could not have shown, and large enough that their low parts are normal.
struct PairedTokenGradient : PlainTokenGradient<true> {
  using Real = float;
  enum : size_t { kConstantLow = kSlope + 1, kSlopeLow, kFactors };

  explicit PairedTokenGradient(const MapSetting& given)
      : PlainTokenGradient(given), scaling(given.temperature) {}

  LOGADDEXP_INLINE bool prepare(const double* members, const Cotangents& given,
                                double* factors) const {
    if (!scaling.suits_floats || !PlainTokenGradient::prepare(members, given, factors))
      return false;
    const auto split = [&](size_t high, size_t low, double unit) {
      factors[low] = float_pair_of(factors[high]).low;
      const double size = magnitude(factors[high]);
      return size == 0 || (size > 0x1p-100 && size * unit < 0x1p30);
    };
    return split(kConstant, kConstantLow, 1) &&
           split(kSlope, kSlopeLow, -Paired::kLowestGap * temperature);
  }

  LOGADDEXP_INLINE Outputs<float> map(Pair<float> term, float /*own*/, const float* factors) const {
    const FloatPair power = Paired::power(term.x, factors[kShift], scaling.factor);
    FloatPair factor{factors[kConstant], factors[kConstantLow]};
    if (factors[kSlope] != 0)
      factor = plus(factor, times(two_sum(term.x, -factors[kShift]),
                                  FloatPair{factors[kSlope], factors[kSlopeLow]}));
    return {unless_zero(power.high, unscaled_product(power, factor)), 0};
  }

  Temperature scaling;
};

constexpr int kZeros = -1;

struct Choice {
  int formula;  // its place among the Stages, or kZeros
  double factors[kMostFactors];
};

// A team of the kernels below shares a row's indices.
struct OverPicks {
  static constexpr uint32_t kThreads = kTeamThreads;

  explicit OverPicks(const core::Lists& rows)
      : team(Team::of(rows.picks, 1, true)), lists(rows), layout(rows) {}

  template <class Kernel>
  static void launch(const Kernel& kernel, Gpu& gpu) {
    gpu.launch(kernel, kernel.team.blocks_for(kernel.layout.count));
  }

  template <class Op>
  LOGADDEXP_INLINE Members saved_members(int64_t row) const {
    Members members;
    const double* const from = lists.summary_of(layout, row);
    for (int k = 0; k < SummaryFormulas<typename SummaryFormulas<Op>::Forward>::Saved::kSize; ++k)
      members.at[k] = from[k * lists.step[kSummary]];
    return members;
  }

  Team team;
  Lists lists;
  Layout layout;
};

// Copies the saved summaries, and hands on the rows whose summary lacks a part.
template <class Op>
struct RecallKernel : OverPicks {
  LOGADDEXP_INLINE void operator()() const {
    const int64_t row = team.number(blockIdx.x);
    if (row >= layout.count || team.lane() != 0) return;
    members[row] = saved_members<Op>(row);
    if (!SummaryFormulas<Op>::is_complete(ListRow(layout, lists, row, team.sharers()),
                                          members[row].at))
      list.hand_on(row);
  }

  Members* members;
  Worklist list;
};

template <class... Formula>
struct Candidates {
  explicit Candidates(const MapSetting& /*setting*/) {}
};

template <class First, class... Later>
struct Candidates<First, Later...> {
  explicit Candidates(const MapSetting& setting) : first(setting), later(setting) {}

  // The last takes any row.
  LOGADDEXP_INLINE int choose(const double* members, const Cotangents& given,
                              double* factors) const {
    if (first.prepare(members, given, factors)) return 0;
    if constexpr (sizeof...(Later) != 0) return 1 + later.choose(members, given, factors);
    return 0;
  }

  First first;
  Candidates<Later...> later;
};

template <class Op, class... Formula>
struct ChoiceKernel : OverPicks {
  using Formulas = SummaryFormulas<Op>;
  static constexpr bool kHasPicks = std::is_same_v<Op, ops::SelectiveLogSoftmaxBackward>;

  LOGADDEXP_INLINE void operator()() const {
    const int64_t number = team.number(blockIdx.x);
    const int64_t row = min(number, layout.count - 1);  // every thread goes to the end
    Members members = fresh != nullptr ? fresh[row] : saved_members<Op>(row);
    if (kHasPicks && team.lane() != 0) members.at[ops::TokenSummary::kElsewhere] = 0;
    bool is_any = false;
    Cotangents given =
        Formulas::cotangents(ListRow(layout, lists, row, team.sharers()), members.at, is_any);
    given = team.reduce(given, [](const Cotangents& a, const Cotangents& b) {
      return Cotangents{a.of_largest + b.of_largest, a.of_others + b.of_others, a.of_row};
    });
    is_any = team.any(is_any) && Formulas::has_gradient(members.at);
    if (number != row || team.lane() != 0) return;
    choices[row].formula =
        is_any ? candidates.choose(members.at, given, choices[row].factors) : kZeros;
    if (kHasPicks && for_picks != nullptr)
      TokenGradient::prepare(members.at, given, for_picks[row].factors);
  }

  Candidates<Formula...> candidates;
  const Members* fresh;  // or null, for the saved ones
  Choice* choices;
  Choice* for_picks;
};

// The first formula's kernel writes the rows of zeros too.
template <class Formula>
struct GradientKernel {
  using Lane = typename Formula::Real;
  static constexpr uint32_t kThreads = kTeamThreads;
  using Own = OwnTerms<Lane, Formula::kHasOther>;

  LOGADDEXP_INLINE void operator()() const {
    if constexpr (std::is_same_v<Formula, PairedTokenGradient>) share_float_steps();
    const int64_t row = tiling.team.number(blockIdx.x);
    if (row >= layout.count || max(choices[row].formula, 0) != place) return;
    const bool is_zero = choices[row].formula == kZeros;
    Lane factors[Formula::kFactors] = {};
    for (size_t k = 0; k < Formula::kFactors && !is_zero; ++k)
      factors[k] = static_cast<Lane>(choices[row].factors[k]);
    LOGADDEXP_NO_UNROLL
    for (int64_t column = tiling.start_of(blockIdx.y); column < tiling.start_of(blockIdx.y + 1);
         column += tiling.span()) {
      const Share share = tiling.share(row, column);
      if (share.size == 0) continue;
      const Own own(share);
      if (is_zero) {
        map_each(own, [](Lane, Lane) { return Outputs<Lane>{}; });
      } else {
        own.load_from(layout);
        map_each(own, [&](Lane x, Lane other) {
          return formula.map(Pair<Lane>{x, other}, Lane{0}, factors);
        });
      }
      if (layout.data[kFirst] != nullptr) store(layout, kFirst, share, own.values);
      if (Formula::kHasOther && layout.data[kSecond] != nullptr)
        store(layout, kSecond, share, own.others);
    }
  }

  template <class Function>
  LOGADDEXP_INLINE static void map_each(const Own& own, const Function& function) {
    if constexpr (sizeof(Lane) == 4) {
      rows::map_each(own, [&](float x, float other) { return function(x, other).first; });
    } else {
      LOGADDEXP_NO_UNROLL
      for (int i = 0; i < own.values.size(); ++i) {
        const Outputs<double> both = function(own.values[i], own.others[i]);
        own.values[i] = both.first;
        if (Formula::kHasOther) own.others[i] = both.second;
      }
    }
  }

  Formula formula;
  int place;
  const Choice* choices;
  Tiling tiling;
  Layout layout;
};

struct PickKernel : OverPicks {
  using Formulas = SummaryFormulas<ops::SelectiveLogSoftmaxBackward>;

  LOGADDEXP_INLINE void operator()() const {
    const int64_t number = team.number(blockIdx.x);
    const bool is_wanted = number < layout.count && choices[number].formula != kZeros;
    const ListRow row(layout, lists, number, team.sharers());
    WeightedValue* const picks = is_wanted ? room + number * lists.picks : nullptr;
    for (int64_t k = 0; is_wanted && k < row.picks(); ++k)
      picks[team.lane() + k * team.size()] = {
          is_inside(row, k) ? static_cast<double>(row.index(k)) : -1, Formulas::cotangent(row, k)};
    sort(picks, lists.picks, team);
    for (int64_t first = team.lane(); is_wanted && first < lists.picks; first += team.size()) {
      const double index = picks[first].value;
      if (index < 0 || (first > 0 && picks[first - 1].value == index)) continue;
      Split<double> own{};
      for (int64_t k = first; k < lists.picks && picks[k].value == index; ++k)
        own = plus(own, picks[k].weight);
      const auto i = static_cast<int64_t>(index);
      const Pair<double> term{row.value(i), 0};
      row.write(i, formula.map(term, rounded_sum(own), for_picks[number].factors).first);
    }
  }

  TokenGradient formula;
  const Choice* choices;
  const Choice* for_picks;
  WeightedValue* room;  // to sort each row's indices in, with their cotangents
};

// Null if the saved summaries will do.
template <class Op>
const Members* summarise_again(const core::Lists& rows, bool may_lack_a_part, Gpu& gpu) {
  if (rows.has(Op::kSummary) && !may_lack_a_part) return nullptr;
  auto* const members = gpu.allocate<Members>(rows.across.size);
  Journey journey(rows, runs_along(rows), false, gpu);
  if (rows.has(Op::kSummary))
    OverPicks::launch(RecallKernel<Op>{OverPicks(rows), members, journey.retries.next_stage()},
                      gpu);
  summarise(typename SummaryFormulas<Op>::Forward(), journey, may_lack_a_part, members);
  return members;
}

template <class Op, class... Formula>
void run_backward(const core::Lists& rows, const Members* members, Stages<Formula...> /*formulas*/,
                  Gpu& gpu) {
  const int64_t count = rows.across.size;
  const MapSetting setting(rows, {});
  auto* const choices = gpu.allocate<Choice>(rows.picks == 0 ? count : 2 * count);
  Choice* const for_picks = rows.picks == 0 ? nullptr : choices + count;
  OverPicks::launch(ChoiceKernel<Op, Formula...>{OverPicks(rows), Candidates<Formula...>(setting),
                                                 members, choices, for_picks},
                    gpu);

  const Cuts parts(rows, runs_along(rows));
  int place = 0;
  const auto map = [&]<class Own>(const Own& formula) {
    const Tiling tiling(rows, parts, GradientKernel<Own>::Own::kMost, false);
    gpu.launch(GradientKernel<Own>{formula, place++, choices, tiling, Layout(rows)},
               tiling.team.blocks_for(count), parts.count);
  };
  (map(Formula(setting)), ...);

  if (rows.picks == 0) return;
  OverPicks::launch(PickKernel{OverPicks(rows), TokenGradient(setting), choices, for_picks,
                               gpu.allocate<WeightedValue>(count * rows.picks)},
                    gpu);
}

}  // namespace

void run(ops::SelectiveLogSoftmaxBackward op, const core::Lists& rows, Gpu& gpu) {
  using Op = decltype(op);
  if (!rows.has(Op::kGradX)) return;
  const Members* const members = summarise_again<Op>(rows, rows.has(Op::kGradEntropy), gpu);
  needs_wide_stages(rows)
      ? run_backward<Op>(rows, members, SummaryFormulas<Op>::Wide(), gpu)
      : run_backward<Op>(rows, members,
                         Stages<FloatTokenGradient, PairedTokenGradient, TokenGradient>(), gpu);
}

void run(ops::SoftmaxKlBackward op, const core::Lists& rows, Gpu& gpu) {
  using Op = decltype(op);
  const Members* const members = summarise_again<Op>(rows, false, gpu);
  needs_wide_stages(rows) ? run_backward<Op>(rows, members, SummaryFormulas<Op>::Wide(), gpu)
                          : run_backward<Op>(rows, members, SummaryFormulas<Op>::Narrow(), gpu);
}

}  // namespace logaddexp::cuda::rows
