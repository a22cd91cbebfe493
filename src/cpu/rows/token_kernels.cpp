// The first stage of selective_log_softmax, with a row in each lane. Every row meets the same
// operations in the same order as in summary_kernels.cpp. Highway includes this file again for each
// instruction set.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/rows/token_kernels.cpp"
#include "cpu/simd/highway.h"
// Only after that.
#include "cpu/rows/lanes-inl.h"
#include "cpu/rows/token_kernels.h"
#include "ops/all_summaries-inl.h"

HWY_BEFORE_NAMESPACE();
namespace logaddexp::cpu::rows::HWY_NAMESPACE {
namespace {

using ops::TokenSummary;

// Called for each term of a pack of rows, this covers the same pack of the next batch.
template <class V, class T>
HWY_INLINE void prefetch(const NextRows& next, int64_t lane, int64_t term) {
  const int64_t step = next.of_term * (next.of_term < next.of_row ? kLanesOf<V> : 1);
  for (int64_t line = 0; line < kLanesOf<V> * int64_t{sizeof(T)}; line += 64) {
    const intptr_t address = next.first + lane * next.of_row + term * step + line;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
  }
}

// Only the rest depends on the order. The other totals are counts.
template <class T, class F, class V>
HWY_INLINE void add_up(const F& formula, const TokenPanel& panel, int64_t lane, V shift,
                       Split<V>* all) {
  const T* const terms = static_cast<const T*>(panel.terms) + lane;
  const Extents extents = panel.extents;
  using Number = typename F::template Number<V>;
  Number totals[F::kTotals];
#pragma GCC unroll 8
  for (Number& total : totals) total = zero_of<Number, V>();
  Split<V> rest{V(0), V(0)};
  for (int64_t first = 0; first < extents.steps; first += kLongestRun) {
    const int64_t end = std::min(first + kLongestRun, extents.steps);
    const int64_t count = std::min(kSums, end - first);
    Number sums[kSums];
    for (int64_t k = 0; k < count; ++k) {
      totals[F::kRest] = zero_of<Number, V>();
      for (int64_t i = first + k; i < end; i += kSums) {
        prefetch<V, T>(panel.next[0], lane, i);
        formula.template add<true>(totals, Pair<V>{load<V>(terms + i * extents.width), V(0)},
                                   Pair<V>{shift, V(0)});
      }
      sums[k] = totals[F::kRest];
    }
    for (int64_t half = kSums / 2; half > 0; half /= 2) {
      for (int64_t k = half; k < 2 * half && k < count; ++k)
        sums[k - half] = plus(sums[k - half], sums[k]);
    }
    rest = plus(rest, as_split(sums[0]));
    rest = two_sum(rest.high, rest.low);
  }
#pragma GCC unroll 8
  for (size_t k = 0; k < F::kTotals; ++k) all[k] = k == F::kRest ? rest : as_split(totals[k]);
}

template <class F, class T>
HWY_FLATTEN void bracket(const void* shared, const TokenPanel& given, double* first,
                         double* second) {
  using V = Lanes<double, std::is_same_v<T, float> ? 4 : 2>;
  const F formula = *static_cast<const F*>(shared);
  const TokenPanel panel = given;
  for (int64_t lane = 0; lane < panel.lanes; lane += kLanesOf<V>) {
    const T* const terms = static_cast<const T*>(panel.terms) + lane;
    V shift(-kInfinity);
    for (int64_t i = 0; i < panel.extents.size(); i += panel.extents.width)
      shift = greater(load<V>(terms + i), shift);
    Split<V> totals[F::kTotals];
    add_up<T>(formula, panel, lane, shift, totals);

    V is_sure(1);
    const auto summary = formula.F::Picks::summarise(totals, shift, V(0), is_sure);
    const V x = load<V>(panel.picked + lane);
    Outputs<V> ends;
    if constexpr (requires { formula.ends_at(x, summary); }) {
      ends = formula.ends_at(x - shift, summary);  // whether map() caps it depends on other lanes
    } else {
      ends = formula.map(Term<V>{x, V(0), shift, V(0)}, summary);
    }
    const V rest = totals[F::kRest].high * V(F::kUnscale);
    const V flaw = if_equal(x, x, (shift - shift) + (rest - rest), x);
    store(if_equal(flaw, V(0), ends.first, V(-1)), first + lane);
    store(if_equal(flaw, V(0), ends.second, V(1)), second + lane);

    if (panel.summary == nullptr) continue;
    double members[3][kLanesOf<V>];
    store(shift, members[0]);
    store(totals[F::kLead].high, members[1]);
    store(rest, members[2]);
    for (int64_t i = 0; i < kLanesOf<V> && lane + i < panel.lanes; ++i) {
      double* const to = panel.summary + (lane + i) * panel.of_row;
      to[TokenSummary::kShift * panel.of_member] = members[0][i];
      to[TokenSummary::kLead * panel.of_member] = members[1][i];
      to[TokenSummary::kRest * panel.of_member] = members[2][i];
      to[TokenSummary::kMean * panel.of_member] = kNaN;
      to[TokenSummary::kElsewhere * panel.of_member] = 0;
    }
  }
}

// The factors of each row, as an array for each.
template <class F>
struct Factors {
  using Real = typename F::Real;

  // Returns whether the formula takes the row.
  HWY_INLINE bool prepare(const F& formula, const double* members,
                          const ops::row::Cotangents& cotangents, int64_t lane) {
    double own[F::kFactors] = {};
    const bool is_taken = formula.prepare(members, cotangents, own);
#pragma GCC unroll 8
    for (size_t k = 0; k < F::kFactors; ++k) all[k][lane] = static_cast<Real>(own[k]);
    return is_taken;
  }

  template <class V>
  HWY_INLINE void load_into(V* factors, int64_t lane) const {
#pragma GCC unroll 8
    for (size_t k = 0; k < F::kFactors; ++k) factors[k] = load<V>(all[k] + lane);
  }

  Real all[F::kFactors][kMostLanes] = {};
};

template <class F>
HWY_FLATTEN void differentiate(const void* for_terms, const void* for_picked,
                               const TokenPanel& given, const double* cotangents) {
  using T = typename F::Element;
  using Real = typename F::Real;
  const F formula = *static_cast<const F*>(for_terms);
  const TokenGradient general = *static_cast<const TokenGradient*>(for_picked);
  const TokenPanel panel = given;
  Factors<F> of_terms;
  Factors<TokenGradient> of_picked;
  double members[TokenSummary::kSize][kMostLanes] = {};
  for (int64_t lane = 0; lane < panel.extents.width; ++lane) {
    const double* const from = panel.summary + std::min(lane, panel.lanes - 1) * panel.of_row;
#pragma GCC unroll 8
    for (int64_t k = 0; k < TokenSummary::kSize; ++k) members[k][lane] = from[k * panel.of_member];
  }

  // A row's cotangent is in one of its sums. Choosing by a branch would often be mispredicted.
  using Two = Lanes<double, 2>;
  double sums[2][kMostLanes] = {};
  Real is_any[kMostLanes] = {};
  for (int64_t lane = 0; lane < panel.extents.width; lane += kLanesOf<Two>) {
    const Two x = load<Two>(panel.picked + lane);
    const Two shift = load<Two>(members[TokenSummary::kShift] + lane);
    const Two grad = unless_equal(x, Two(-kInfinity), load<Two>(cotangents + lane));
    store(if_equal_or_zero(x, shift, grad), sums[0] + lane);
    store(unless_equal(x, shift, grad), sums[1] + lane);
    store(if_equal(grad, Two(0), Two(0), Two(1)), is_any + lane);
  }

  double is_taken[kMostLanes] = {};
  for (int64_t lane = 0; lane < panel.extents.width; ++lane) {
    double own[TokenSummary::kSize];
#pragma GCC unroll 8
    for (int64_t k = 0; k < TokenSummary::kSize; ++k) own[k] = members[k][lane];
    const ops::row::Cotangents both{sums[0][lane], sums[1][lane], 0};
    is_taken[lane] = of_terms.prepare(formula, own, both, lane);
    of_picked.prepare(general, own, both, lane);
  }

  using V = Lanes<Real, std::is_same_v<Real, T> ? 2 : 4>;
  for (int64_t lane = 0; lane < panel.lanes; lane += kLanesOf<V>) {
    T* const terms = static_cast<T*>(panel.terms) + lane;
    V factors[F::kFactors];
    of_terms.load_into(factors, lane);
    const V any = load<V>(is_any + lane);
    for (int64_t i = 0; i < panel.extents.steps; ++i) {
      for (const NextRows& next : panel.next) prefetch<V, T>(next, lane, i);
      T* const at = terms + i * panel.extents.width;
      const V gradient = formula.map(Pair<V>{load<V>(at), V(0)}, V(0), factors).first;
      store(unless_equal(any, V(0), gradient), at);
    }
  }

  for (int64_t lane = 0; lane < panel.lanes; lane += kLanesOf<Two>) {
    Two factors[TokenGradient::kFactors];
    of_picked.load_into(factors, lane);
    const Two x = load<Two>(panel.picked + lane);
    const Two nan(kNaN);
    Two gradient = general.map(Pair<Two>{x, Two(0)}, load<Two>(cotangents + lane), factors).first;
    gradient = if_equal(load<Two>(is_taken + lane), Two(0), nan, gradient);
    gradient = unless_equal(load<Two>(is_any + lane), Two(0), gradient);
    gradient = if_equal(load<Two>(members[TokenSummary::kElsewhere] + lane), Two(0), gradient, nan);
    store(if_equal(x, x, gradient, nan), panel.picked + lane);
  }
}

template <class Forward, class Backward>
constexpr TokenKernels kKernels{
    Forward::kStage,     construct<Forward>,       bracket<Forward, typename Backward::Element>,
    construct<Backward>, construct<TokenGradient>, differentiate<Backward>};

const TokenKernels& token_kernels(DType type) {
  using Plain = PlainTokenTotals<false, false>;
  if (type == DType::float64) return kKernels<SplitTokenTotals<false>, TokenGradient>;
  if (type == DType::float32) return kKernels<Plain, PlainTokenGradient<false>>;
  return kKernels<Plain, FloatTokenGradient>;
}

}  // namespace
}  // namespace logaddexp::cpu::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const logaddexp::cpu::rows::TokenKernels& logaddexp::cpu::rows::token_kernels_of(Isa isa,
                                                                                 DType type) {
  static constexpr decltype(&HWY_STATIC_DISPATCH(token_kernels)) kByIsa[] =
      LOGADDEXP_BY_ISA(token_kernels);
  return kByIsa[static_cast<size_t>(isa)](type);
}
#endif
