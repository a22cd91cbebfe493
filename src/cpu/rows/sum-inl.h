// The kernels of a sum.
#if defined(LOGADDEXP_CPU_ROWS_SUM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ROWS_SUM_INL_H
#undef LOGADDEXP_CPU_ROWS_SUM_INL_H
#else
#define LOGADDEXP_CPU_ROWS_SUM_INL_H
#endif

#include <algorithm>
#include <array>

#include "cpu/rows/lanes-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::rows::LOGADDEXP_TARGET {

template <class Stage, class V>
HWY_INLINE void hand_in(Sum<V> sum, Sums sums, const Target& target) {
  if (!target.is_first) sum = merge<Stage>(load_sum<V>(sums), sum, target.setting);
  store_sum(sum, sums);
}

// One pass finds the largest value. The second, which takes its time, also fetches the next run.
template <class Stage, class Into, class Real, class T, bool kWeighted>
HWY_INLINE void add_terms(const T* values, const double* weights, int64_t size,
                          const Target& target) {
  using V = Lanes<Real, 4>;
  using Narrow = Lanes<math::Widened<T>, 4>;
  const int64_t whole = size - size % kLanesOf<Narrow>;
  const Tail<T, kLanesOf<Narrow>> tail(values + whole, size - whole,
                                       math::round_from_double<T>(-kInfinity));
  const Tail<double, kLanesOf<Narrow>> last_weights(kWeighted ? weights + whole : nullptr,
                                                    kWeighted ? size - whole : 0, 0);

  Narrow largest(-kInfinity);
  for (int64_t i = 0; i < whole; i += kLanesOf<Narrow>)
    largest = greater(load<Narrow>(values + i), largest);
  if (whole < size) largest = greater(load<Narrow>(tail.elements), largest);
  const double shift = largest_lane(largest);

  const ops::row::Radix radix = target.setting.radix;
  Terms<Stage, V> terms{V(shift)};
  const auto for_each_pack = [&](const auto& add) HWY_ATTR {
    for (int64_t i = 0; i < whole; i += kLanesOf<V>) {
      for (size_t line = 0; line < kLanesOf<V> * sizeof(T); line += 64) {
        __builtin_prefetch(
            reinterpret_cast<const void*>(reinterpret_cast<intptr_t>(values + i + size) + line));
      }
      add(values + i, i);
    }
    for (int64_t i = whole; i < size; i += kLanesOf<V>) add(tail.elements + (i - whole), i);
  };
  const auto with_lead = [&](const T* from, int64_t) HWY_ATTR { terms.add(load<V>(from), radix); };
  if constexpr (kWeighted) {
    for_each_pack([&](const T* from, int64_t i) HWY_ATTR {
      terms.add(load<V>(from),
                load<V>(i < whole ? weights + i : last_weights.elements + (i - whole)), radix);
    });
  } else if constexpr (std::is_same_v<Stage, Rough> || !std::is_same_v<Stage, Into>) {
    // `fast` has no later stage for a result near 0.
    if (std::is_same_v<Stage, Rough> || std::abs(shift) >= 1) {
      for_each_pack([&](const T* from, int64_t)
                        HWY_ATTR { terms.add_to_rest(load<V>(from), radix); });
    } else {
      for_each_pack(with_lead);
    }
  } else {
    for_each_pack(with_lead);
  }
  const double lead = sum_of_lanes(terms.lead);
  hand_in<Into>(
      sum_of<double>(shift, lead, total_of(terms.rest), sum_of_lanes(terms.size), kWeighted),
      target.sums, target);
}

template <class Stage, class T, class Into = Stage, class Real = double>
HWY_FLATTEN void add_run(const void* values, const double* weights, int64_t size,
                         const Target& target) {
  const T* const typed = static_cast<const T*>(values);
  if constexpr (std::is_same_v<T, double> && std::is_same_v<Stage, Into>) {
    if (weights != nullptr)
      return add_terms<Stage, Into, Real, T, true>(typed, weights, size, target);
  }
  add_terms<Stage, Into, Real, T, false>(typed, nullptr, size, target);
}

template <class Stage>
HWY_FLATTEN void add_panel(const double* values, const double* weights, Extents extents,
                           const Target& target) {
  const ops::row::Radix radix = target.setting.radix;
  const int64_t size = extents.size();
  for (int64_t lane = 0; lane < extents.width; lane += kLanesOf<Wide>) {
    Wide largest(-kInfinity);
    for (int64_t i = lane; i < size; i += extents.width)
      largest = greater(load<Wide>(values + i), largest);
    Terms<Stage, Wide> terms(largest);
    if (weights == nullptr) {
      for (int64_t i = lane; i < size; i += extents.width) {
        if constexpr (std::is_same_v<Stage, Rough>) {
          terms.add_to_rest(load<Wide>(values + i), radix);
        } else {
          terms.add(load<Wide>(values + i), radix);
        }
      }
    } else {
      for (int64_t i = lane; i < size; i += extents.width)
        terms.add(load<Wide>(values + i), load<Wide>(weights + i), radix);
    }
    hand_in<Stage>(
        sum_of(largest, terms.lead, as_split(terms.rest), terms.size, weights != nullptr),
        target.sums.from(lane), target);
  }
}

template <class Stage>
HWY_FLATTEN void merge_sums(Sums into, Sums from, int64_t lanes, const Setting& setting) {
  for (int64_t i = 0; i < lanes; ++i)
    hand_in<Stage>(load_sum<double>(from.from(i)), into.from(i), {into, false, setting});
}

template <class Stage>
HWY_FLATTEN void bracket(Sums sums, int64_t lanes, const Setting& shared, double* first,
                         double* second, double* signs) {
  const Setting setting = shared;  // or each store would make the compiler load it again
  each<Wide>(lanes, [&]<class V>(int64_t i) HWY_ATTR {
    Sum<V> sum = load_sum<V>(sums.from(i));
    V sign(1);
    Bracket<V> ends = setting.is_weighted ? weighted_bracket<Stage>(sum, setting, sign)
                                          : above(sum.shift, Stage::bracket(sum, setting));
    store(ends.first, first + i);
    store(ends.second, second + i);
    store(sign, signs + i);
  });
}

template <class Arithmetic, Stage kStage>
HWY_FLATTEN std::array<double, 2> few_terms(const double* values, int64_t size, Base base) {
  using V = Lanes<double, 1>;
  constexpr DType kResult = kStage == Stage::split ? DType::float64 : DType::float32;
  constexpr ops::row::Effort kEffort{kFewTerms, kFewTerms + kLanesOf<V>, 0, 0};
  static constexpr Setting kSettings[] = {setting_of(kStage, Base::e, false, kResult, kEffort),
                                          setting_of(kStage, Base::two, false, kResult, kEffort)};
  const Setting& setting = kSettings[base == Base::two ? 1 : 0];
  V largest(-kInfinity);
  for (int64_t i = 0; i < size; i += kLanesOf<V>) largest = greater(load<V>(values + i), largest);
  const double shift = largest_lane(largest);
  Terms<Arithmetic, V> terms{V(shift)};
  for (int64_t i = 0; i < size; i += kLanesOf<V>) terms.add(load<V>(values + i), setting.radix);
  const Sum<double> sum = sum_of(shift, sum_of_lanes(terms.lead), total_of(terms.rest), 0.0, false);
  const Bracket<double> ends = above(shift, Arithmetic::bracket(sum, setting));
  return {ends.first, ends.second};
}

inline HWY_FLATTEN void add_addends(double* values, double* addends, int64_t size,
                                    bool keeps_lows) {
  each<Wide>(size, [&]<class V>(int64_t i) HWY_ATTR {
    Split<V> sum = two_sum(load<V>(values + i), load<V>(addends + i));
    store(sum.high + V(0), values + i);  // no logarithm is -0
    if (keeps_lows) store(sum.low, addends + i);
  });
}

inline HWY_FLATTEN void drop(double* values, const double* weights, int64_t size) {
  each<Wide>(size, [&]<class V>(int64_t i) HWY_ATTR {
    store(value_unless_dropped(load<V>(values + i), load<V>(weights + i)), values + i);
  });
}

}  // namespace logaddexp::cpu::rows::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
