// The steps of ops/rows/summary-inl.h, for each formula. Highway includes this file again for each
// instruction set.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/rows/summary_kernels.cpp"
#include "cpu/simd/highway.h"
// Only after that.
#include "cpu/rows/lanes-inl.h"
#include "cpu/rows/summary_kernels.h"
#include "ops/all_summaries-inl.h"

HWY_BEFORE_NAMESPACE();
namespace logaddexp::cpu::rows::HWY_NAMESPACE {
namespace {

template <class T>
HWY_FLATTEN double largest(const void* first, int64_t size) {
  using Real = math::Widened<T>;
  using V = Lanes<Real, 4>;
  const T* const values = static_cast<const T*>(first);
  if (size < kLanesOf<V>) {
    Real result = -kInfinity;
    for (int64_t i = 0; i < size; ++i) result = greater(load<Real>(values + i), result);
    return result;
  }
  const int64_t last = size - kLanesOf<V>;  // that pack may overlap the one before it
  V most = greater(load<V>(values + last), V(-kInfinity));
  for (int64_t i = 0; i < last; i += kLanesOf<V>) most = greater(load<V>(values + i), most);
  return largest_lane(most);
}

template <class T>
HWY_FLATTEN void to_floats(const void* first, float* to, int64_t size) {
  using V = Lanes<float, 4>;
  const T* const from = static_cast<const T*>(first);
  int64_t i = 0;
  for (; i + kLanesOf<V> <= size; i += kLanesOf<V>) store(load<V>(from + i), to + i);
  for (; i < size; ++i) to[i] = math::widen(from[i]);
}

template <class T>
HWY_FLATTEN void from_floats(const float* from, void* first, int64_t size) {
  using V = Lanes<float, 4>;
  T* const to = static_cast<T*>(first);
  int64_t i = 0;
  for (; i + kLanesOf<V> <= size; i += kLanesOf<V>) store(demotable<T>(load<V>(from + i)), to + i);
  for (; i < size; ++i) to[i] = math::nearest<T>(from[i]);
}

// The arithmetic takes its time, so meanwhile the kernels fetch what comes next.
template <class F, class V, class T>
HWY_INLINE void prefetch(const Ahead* ahead, int64_t i) {
  for (size_t row = 0; row < (F::kHasOther ? 2 : 1); ++row) {
    for (int64_t line = 0; line < kLanesOf<V> * int64_t{sizeof(T)}; line += 64) {
      const intptr_t address = ahead[row].first + i * ahead[row].bytes + line;
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
    }
  }
}

template <class F, class V, class T>
HWY_INLINE Pair<V> term_at(const Stretch& stretch, int64_t i) {
  prefetch<F, V, T>(stretch.ahead, i);
  return {load<V>(static_cast<const T*>(stretch.values[0]) + i),
          F::kHasOther ? load<V>(static_cast<const T*>(stretch.values[1]) + i) : V(0)};
}

template <class F>
constexpr bool kIsPlain = std::is_same_v<typename F::template Number<double>, double>;

// Halves the sums until one is left.
template <bool kIsSplit, int64_t kHalf = kSums / 2>
HWY_INLINE void fold(double* highs, double* lows) {
  for (int64_t i = 0; i < kHalf; ++i) {
    if constexpr (kIsSplit) {
      const Split<double> sum =
          plus(Split<double>{highs[i], lows[i]}, Split<double>{highs[i + kHalf], lows[i + kHalf]});
      highs[i] = sum.high;
      lows[i] = sum.low;
    } else {
      highs[i] += highs[i + kHalf];
    }
  }
  if constexpr (kHalf > 1) fold<kIsSplit, kHalf / 2>(highs, lows);
}

template <class F, bool kMayTie>
HWY_FLATTEN void add(const void* shared, const Stretch& given, const double* shifts, Total* all) {
  using V = Lanes<double, kIsPlain<F> ? 4 : 2>;
  using T = std::conditional_t<kIsPlain<F>, float, double>;
  using Number = typename F::template Number<V>;
  static_assert(F::kTotals <= ops::row::kMostTotals);
  const F formula = *static_cast<const F*>(shared);
  const Stretch stretch = given;
  Pair<V> shift{V(shifts[0]), V(shifts[1])};
  double highs[F::kTotals][kSums];
  double lows[F::kTotals][kSums];
  for (int64_t column = 0; column < kSums; column += kLanesOf<V>) {
    Number totals[F::kTotals];
#pragma GCC unroll 8
    for (Number& total : totals) total = zero_of<Number, V>();
    for (int64_t i = column; i < stretch.size; i += kSums)
      formula.template add<kMayTie>(totals, term_at<F, V, T>(stretch, i), shift);
#pragma GCC unroll 8
    for (size_t k = 0; k < F::kTotals; ++k) {
      store(high_part(totals[k]), highs[k] + column);
      if constexpr (!kIsPlain<F>) store(totals[k].low, lows[k] + column);
    }
  }
  for (size_t k = 0; k < F::kTotals; ++k) {
    fold<!kIsPlain<F>>(highs[k], lows[k]);
    Split<double> sum = plus(Split<double>{all[k].high, all[k].low},
                             Split<double>{highs[k][0], kIsPlain<F> ? 0 : lows[k][0]});
    sum = two_sum(sum.high, sum.low);
    all[k] = {sum.high, sum.low};
  }
}

template <class F>
HWY_FLATTEN bool finish(const void* shared, const Total* all, const double* shifts, double* members,
                        const ListRow* row, bool is_final) {
  const F& formula = *static_cast<const F*>(shared);
  Split<double> totals[F::kTotals];
  for (size_t k = 0; k < F::kTotals; ++k) totals[k] = {all[k].high, all[k].low};
  const auto summary = formula.summarise(totals, {shifts[0], shifts[1]});
  formula.save(summary, members);
  return row == nullptr || formula.write(summary, *row, is_final);
}

template <class F>
HWY_FLATTEN bool prepare(const void* formula, const double* members,
                         const ops::row::Cotangents& cotangents, double* factors) {
  static_assert(F::kFactors <= ops::row::kMostFactors);
  return static_cast<const F*>(formula)->prepare(members, cotangents, factors);
}

template <class F>
HWY_FLATTEN void map(const void* shared, const Stretch& given, const double* of_row,
                     const Places& to) {
  using T = typename F::Element;
  using Four = Lanes<typename F::Real, 4>;
  using V = std::conditional_t<kLanesOf<Four> <= kSums && std::is_same_v<T, float>, Four,
                               Lanes<typename F::Real, 2>>;
  static_assert(kSums % kLanesOf<V> == 0);
  const F formula = *static_cast<const F*>(shared);
  const Stretch stretch = given;
  const Places places = to;
  T* const first = static_cast<T*>(places.gradients[0]);
  T* const second = static_cast<T*>(places.gradients[1]);
  V factors[F::kFactors];
#pragma GCC unroll 8
  for (size_t k = 0; k < F::kFactors; ++k) factors[k] = V(of_row[k]);
  for (int64_t i = 0; i < stretch.size; i += kLanesOf<V>) {
    prefetch<F, V, T>(places.ahead, i);
    Outputs<V> both = formula.map(term_at<F, V, T>(stretch, i), V(0), factors);
    store(both.first, first + i);
    if constexpr (F::kHasOther) store(both.second, second + i);
  }
}

template <class F>
HWY_FLATTEN double map_one(const void* formula, double x, double own, const double* factors) {
  return static_cast<const F*>(formula)->map(Pair<double>{x, 0}, own, factors).first;
}

template <class... F>
std::span<const SummaryStage> table_of(Stages<F...> /*stages*/) {
  // A stage in double-double gains nothing from leaving out the ties.
  static constexpr SummaryStage kAll[] = {
      {F::kStage, kIsPlain<F>, construct<F>, {add<F, !kIsPlain<F>>, add<F, true>}, finish<F>}...};
  return kAll;
}

template <class F>
constexpr GradientStage gradient_stage_of() {
  constexpr bool kTakesFloats = std::is_same_v<typename F::Element, float>;
  GradientStage stage{kTakesFloats, construct<F>, prepare<F>, map<F>, nullptr};
  if constexpr (!kTakesFloats && !F::kHasOther) stage.map_one = map_one<F>;
  return stage;
}

template <class... F>
std::span<const GradientStage> gradient_table_of(Stages<F...> /*stages*/) {
  static constexpr GradientStage kAll[] = {gradient_stage_of<F>()...};
  return kAll;
}

template <class Op, bool kHasRowOutput>
std::span<const SummaryStage> stages_for([[maybe_unused]] bool is_wide) {
  using Own = SummaryFormulas<Op>;
  if constexpr (requires { Own::kRowOutput; }) {
    return is_wide ? table_of(typename Own::template Wide<kHasRowOutput>())
                   : table_of(typename Own::template Narrow<kHasRowOutput>());
  }
  return {};
}

template <class Op>
std::span<const GradientStage> gradient_stages_for([[maybe_unused]] bool is_wide) {
  using Own = SummaryFormulas<Op>;
  if constexpr (requires { Own::kRowInput; }) {
    return is_wide ? gradient_table_of(typename Own::Wide())
                   : gradient_table_of(typename Own::Narrow());
  }
  return {};
}

std::span<const SummaryStage> stages(const core::Signature& op, bool is_wide, bool has_row_output) {
  return ops::visit(op, [&]<class Op>(Op) {
    return has_row_output ? stages_for<Op, true>(is_wide) : stages_for<Op, false>(is_wide);
  });
}

std::span<const GradientStage> gradient_stages(const core::Signature& op, bool is_wide) {
  return ops::visit(op, [&]<class Op>(Op) { return gradient_stages_for<Op>(is_wide); });
}

const SummaryKernels& summary_kernels() {
  static constexpr SummaryKernels kKernels{
      {largest<float16>, largest<bfloat16>, largest<float>, largest<double>},
      {to_floats<float16>, to_floats<bfloat16>, to_floats<float>},
      {from_floats<float16>, from_floats<bfloat16>, from_floats<float>},
      stages,
      gradient_stages};
  return kKernels;
}

}  // namespace
}  // namespace logaddexp::cpu::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const logaddexp::cpu::rows::SummaryKernels& logaddexp::cpu::rows::summary_kernels_of(Isa isa) {
  static constexpr decltype(&HWY_STATIC_DISPATCH(summary_kernels)) kByIsa[] =
      LOGADDEXP_BY_ISA(summary_kernels);
  return kByIsa[static_cast<size_t>(isa)]();
}
#endif
