// The three passes of ops/rows/map-inl.h, for each formula. Highway includes this file again for
// each instruction set.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/rows/map_kernels.cpp"
#include "cpu/simd/highway.h"
// Only after that.
#include <cstring>

#include "cpu/rows/lanes-inl.h"
#include "cpu/rows/map_kernels.h"
#include "ops/all-inl.h"

HWY_BEFORE_NAMESPACE();
namespace logaddexp::cpu::rows::HWY_NAMESPACE {
namespace {

template <class F, class T>
using LanesFor = Lanes<std::conditional_t<F::kTakesFloatLanes, math::Widened<T>, double>, 4>;

// The packs of a block. One row's fill all the lanes, and a panel has a column of them for each
// pack of rows.
template <class V, class T>
class Packs {
 public:
  HWY_INLINE explicit Packs(const Block& block)
      : values_(static_cast<const T*>(block.values)),
        others_(static_cast<const T*>(block.others)),
        width_(block.extents.width),
        size_(block.extents.size()),
        whole_(size_ - size_ % kLanesOf<V>),
        last_values_(values_ + whole_, size_ - whole_, math::round_from_double<T>(-kInfinity)),
        last_others_(others_ + whole_, size_ - whole_, T{}) {}

  bool is_one_row() const { return width_ == 1; }
  int64_t whole() const { return whole_; }

  // A member of each row in the column.
  HWY_INLINE V of_rows(const double* member) const {
    if constexpr (sizeof(math::Lane<V>) == 8) {
      if (!is_one_row()) return load<V>(member);
    }
    return V(*member);
  }

  template <class Other>
  HWY_INLINE Other values(int64_t i) const {
    return load<Other>(i < whole_ ? values_ + i : last_values_.elements);
  }

  // Calls body(x, other, index).
  template <class Body>
  HWY_INLINE void for_each(int64_t column, const Body& body) const {
    const int64_t step = is_one_row() ? kLanesOf<V> : width_;
    for (int64_t i = column; i < size_; i += step) {
      body(values<V>(i), load<V>(i < whole_ ? others_ + i : last_others_.elements), i);
    }
  }

 private:
  const T* values_;
  const T* others_;
  int64_t width_;
  int64_t size_;
  int64_t whole_;
  Tail<T, kLanesOf<V>> last_values_;
  Tail<T, kLanesOf<V>> last_others_;
};

template <class F, class V>
HWY_INLINE auto power_of(const F& formula, V x, V other, V shift) {
  if constexpr (F::kHasAddends) {
    return formula.power(x, other, shift);
  } else {
    return formula.power(F::value(x, other), shift);
  }
}

template <class F, class T>
HWY_FLATTEN void raise(const Block& block, PerRow rows) {
  using V = Lanes<std::conditional_t<F::kHasAddends, double, math::Widened<T>>, 4>;
  const Packs<V, T> packs(block);
  for (int64_t column = 0; column < block.extents.width; column += kLanesOf<V>) {
    double* const shifts = rows.member(kShift) + column;
    V largest = block.is_first ? V(-kInfinity) : packs.of_rows(shifts);
    packs.for_each(column, [&](V x, V other, int64_t)
                               HWY_ATTR { largest = greater(F::value(x, other), largest); });
    if (packs.is_one_row()) {
      *shifts = largest_lane(largest);
    } else if constexpr (std::is_same_v<T, double>) {
      store(largest, shifts);
    }
  }
}

template <class V>
HWY_INLINE void hand_in(Split<V> total, PerRow rows, int64_t which, bool is_first) {
  double* const high = rows.member(kFirstTotal + 2 * which);
  double* const low = rows.member(kFirstTotal + 2 * which + 1);
  if (!is_first) total = plus(Split<V>{load<V>(high), load<V>(low)}, total);
  total = two_sum(total.high, total.low);
  store(total.high, high);
  store(total.low, low);
}

// It takes its time, so it also fetches the next rows.
template <class F, class T>
HWY_FLATTEN void add(const Block& shared, const double* shifts, PerRow rows) {
  using V = LanesFor<F, T>;
  using Number = typename F::template Number<V>;
  const Block block = shared;
  const F formula = *static_cast<const F*>(block.formula);
  const Packs<V, T> packs(block);
  const auto next = reinterpret_cast<intptr_t>(block.values) + block.ahead;
  for (int64_t column = 0; column < block.extents.width; column += kLanesOf<V>) {
    V shift = packs.of_rows(shifts + column);
    Number totals[F::kTotals];
#pragma GCC unroll 8
    for (Number& total : totals) total = zero_of<Number, V>();
    packs.for_each(column, [&](V x, V other, int64_t i) HWY_ATTR {
      for (size_t line = 0; line < kLanesOf<V> * sizeof(T); line += 64) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the array
        __builtin_prefetch(reinterpret_cast<const void*>(next + i * sizeof(T) + line), 0, 2);
      }
      Number power = power_of(formula, x, other, shift);
      formula.add(totals, Term<V, Number>{x, other, shift, power});
      if constexpr (F::kKeepsPowers && !F::kTakesFloatLanes) {
        if (block.powers != nullptr) store(high_part(power), block.powers + i);
      }
    });
#pragma GCC unroll 8
    for (size_t k = 0; k < F::kTotals; ++k) {
      if (packs.is_one_row()) {
        hand_in<double>(total_of(totals[k]), rows, k, block.is_first);
      } else if constexpr (std::is_same_v<T, double>) {
        hand_in<V>(as_split(totals[k]), rows.from(column), k, block.is_first);
      }
    }
  }
}

// A summary as an array.
template <class F, class V>
union Members {
  HWY_INLINE Members() {}  // NOLINT(modernize-use-equals-default): packs are not trivial

  typename F::template Summary<V> summary;
  static constexpr size_t kCount = sizeof(summary) / sizeof(V);
  V each[kCount];
};

template <class F>
HWY_FLATTEN void summarise(const void* shared, PerRow all, int64_t lanes) {
  const F formula = *static_cast<const F*>(shared);
  each<Lanes<double>>(lanes, [&]<class V>(int64_t lane) HWY_ATTR {
    const PerRow rows = all.from(lane);
    Split<V> totals[F::kTotals];
    double* member = rows.member(kFirstTotal);
    for (Split<V>& total : totals) {
      total = {load<V>(member), load<V>(member + rows.capacity)};
      member += 2 * rows.capacity;
    }
    V is_sure(1);
    Members<F, V> members;
    members.summary = formula.summarise(totals, load<V>(rows.member(kShift)),
                                        load<V>(rows.member(kRowInput)), is_sure);
    static_assert(kFirstTotal + std::max(2 * F::kTotals, Members<F, V>::kCount) <= kMostMembers);
    store(is_sure, rows.member(kIsSure));
    for (int64_t k = 0; k < int64_t{Members<F, V>::kCount}; ++k)
      store(members.each[k], rows.member(kFirstTotal + k));
  });
}

// Returns whether it left a mark.
template <class T, class V>
HWY_INLINE bool settle(Outputs<V> ends, T* to) {
  store(demotable_end<T>(ends.first), to);
  if constexpr (std::is_same_v<T, double>) {
    if (all_equal(to_bits(ends.first), to_bits(ends.second))) [[likely]]
      return false;
  } else if constexpr (std::is_same_v<T, float>) {
    if (all_equal(to_bits(narrowed(ends.first)), to_bits(narrowed(ends.second)))) [[likely]]
      return false;
  }
  T others[kLanesOf<V>];
  store(demotable_end<T>(ends.second), others);
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the sign of 0 counts
  if (std::memcmp(to, others, sizeof others) == 0) return false;
  for (int64_t i = 0; i < kLanesOf<V>; ++i) {
    if (math::to_bits(to[i]) != math::to_bits(others[i])) to[i] = math::round_from_double<T>(NAN);
  }
  return true;
}

template <class F, class T>
HWY_FLATTEN bool map(const Block& shared, PerRow rows, void* first, double* second) {
  using V = LanesFor<F, T>;
  using Floats = Lanes<float, 2>;
  const Block block = shared;
  const F formula = *static_cast<const F*>(block.formula);
  const Packs<V, T> packs(block);
  T* const out = static_cast<T*>(first);
  T last[kLanesOf<V>];
  bool has_mark = false;
  for (int64_t column = 0; column < block.extents.width; column += kLanesOf<V>) {
    V shift = packs.of_rows(rows.member(kShift) + column);
    Members<F, V> members;
    Members<F, Floats> in_floats;
#pragma GCC unroll 16
    for (int64_t k = 0; k < int64_t{Members<F, V>::kCount}; ++k) {
      members.each[k] = packs.of_rows(rows.member(kFirstTotal + k) + column);
      in_floats.each[k] = Floats(*rows.member(kFirstTotal + k));
    }
    packs.for_each(column, [&](V x, V other, int64_t i) HWY_ATTR {
      V power(0);
      if constexpr (F::kKeepsPowers && F::kTakesFloatLanes) {
        power = formula.power(x, shift);
      } else if constexpr (F::kKeepsPowers) {
        power = block.powers != nullptr ? load<V>(block.powers + i)
                                        : high_part(power_of(formula, x, other, shift));
      }
      T* const to = i < packs.whole() ? out + i : last;
      if constexpr (sizeof(T) == 2 && F::kBrackets) {
        const auto value = packs.template values<Floats>(i);
        if (store_if_clear(formula.estimate(value, narrowed(power), in_floats.summary), to)) return;
      }
      Outputs<V> both = formula.map(Term<V>{x, other, shift, power}, members.summary);
      if constexpr (std::is_same_v<T, double>) {
        if (second != nullptr) {
          store(both.second, second + i);
          return store(both.first, to);
        }
      }
      if constexpr (F::kBrackets) {
        has_mark |= settle(both, to);
      } else {
        store_rounded(both.first, to);
      }
    });
  }
  std::copy_n(last, block.extents.size() - packs.whole(), out + packs.whole());
  return has_mark;
}

template <class F, class T>
constexpr void add_kernels(MapStage& stage) {
  constexpr auto kType = static_cast<size_t>(core::kDType<T>);
  stage.raise[kType] = raise<F, T>;
  stage.add[kType] = add<F, T>;
  stage.map[kType] = map<F, T>;
}

// Nearly all the work is in the first stage, so only that reads the narrow types in place.
template <class F, bool kIsFirstNarrow>
constexpr MapStage stage_of() {
  MapStage stage{F::kStage,
                 F::kTotals,
                 F::kBrackets,
                 F::kKeepsPowers && !F::kTakesFloatLanes,
                 F::kMapsOnlyPowers,
                 construct<F>,
                 {},
                 {},
                 summarise<F>,
                 {}};
  add_kernels<F, double>(stage);
  if constexpr (kIsFirstNarrow) {
    add_kernels<F, float16>(stage);
    add_kernels<F, bfloat16>(stage);
    add_kernels<F, float>(stage);
  }
  return stage;
}

template <bool kIsNarrow, class First, class... Later>
std::span<const MapStage> table_of(Stages<First, Later...> /*stages*/) {
  static constexpr MapStage kAll[] = {stage_of<First, kIsNarrow>(), stage_of<Later, false>()...};
  return kAll;
}

template <class Op>
std::span<const MapStage> stages_for([[maybe_unused]] Mode mode, [[maybe_unused]] bool is_wide) {
  if constexpr (requires { typename MapFormulas<Op>::Narrow; }) {
    using Own = MapFormulas<Op>;
    if constexpr (requires { typename Own::FastWide; }) {
      if (mode == Mode::fast && is_wide) return table_of<false>(typename Own::FastWide());
      if (mode == Mode::fast) return table_of<true>(typename Own::FastNarrow());
    }
    return is_wide ? table_of<false>(typename Own::Wide()) : table_of<true>(typename Own::Narrow());
  }
  return {};
}

std::span<const MapStage> stages(const core::Signature& op, Mode mode, bool is_wide) {
  return ops::visit(op, [&]<class Op>(Op) { return stages_for<Op>(mode, is_wide); });
}

}  // namespace
}  // namespace logaddexp::cpu::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::span<const logaddexp::cpu::rows::MapStage> logaddexp::cpu::rows::map_stages_of(
    const core::Signature& op, Isa isa, Mode mode, bool is_wide) {
  static constexpr decltype(&HWY_STATIC_DISPATCH(stages)) kByIsa[] = LOGADDEXP_BY_ISA(stages);
  return kByIsa[static_cast<size_t>(isa)](op, mode, is_wide);
}
#endif
