// The kernels of a scan, and of its derivatives. Only short chains run from step to step, with rows
// in the lanes if there are several. The powers and logarithms between them see a flat array.
#if defined(LOGADDEXP_CPU_ROWS_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ROWS_SCAN_INL_H
#undef LOGADDEXP_CPU_ROWS_SCAN_INL_H
#else
#define LOGADDEXP_CPU_ROWS_SCAN_INL_H
#endif

#include <algorithm>

#include "cpu/rows/lanes-inl.h"
#include "ops/logcumsumexp/formulas-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::rows::LOGADDEXP_TARGET {

// Writes the shifts before and after each step, and advances `current`.
HWY_INLINE void find_shifts(const double* values, Extents extents, double* current,
                            double* shifts) {
  each<Wide>(extents.width, [&]<class V>(int64_t lane) HWY_ATTR {
    V shift = load<V>(current + lane);
    store(shift, shifts + lane);
    for (int64_t i = lane; i < extents.size();) {
      if constexpr (math::Scalar<V> && !math::Scalar<Wide>) {  // a single row's shift seldom moves
        for (; i + kLanesOf<Wide> <= extents.steps; i += kLanesOf<Wide>) {
          if (!all_equal(next_shift(Wide(shift), load<Wide>(values + i)), Wide(shift))) break;
          store(Wide(shift), shifts + i + 1);
        }
      }
      for (const int64_t end = std::min(extents.size(), i + kLanesOf<Wide> * extents.width);
           i < end; i += extents.width) {
        shift = next_shift(shift, load<V>(values + i));
        store(shift, shifts + i + extents.width);
      }
    }
    store(shift, current + lane);
  });
}

// kScanDepth steps of a single row whose shift stays. Each power becomes the rest after it.
template <bool kIsSplit>
HWY_INLINE Split<double> add_in_place(Split<double> rest, double* high, double* low) {
  double added = 0;  // apart from the rest, so that it need not wait for the steps before
#pragma GCC unroll 16
  for (int64_t i = 0; i < ops::row::kScanDepth; ++i) {
    if constexpr (kIsSplit) {
      rest = plus(rest, Split<double>{high[i], low[i]});
      high[i] = rest.high;
      low[i] = rest.low;
    } else {
      added += high[i];
      high[i] = rest.high + added;
    }
  }
  return two_sum(rest.high, rest.low + added);
}

template <class Stage>
HWY_FLATTEN void scan(const ScanPanels& shared, Extents extents, Sums sums,
                      const Setting& shared_setting) {
  constexpr bool kIsSplit = std::is_same_v<Stage, DoubleDouble>;
  const ScanPanels panels = shared;  // or each store would make the compiler load them again
  const Setting setting = shared_setting;
  const double* const before = panels.shifts;
  const double* const after = panels.shifts + extents.width;
  const int64_t size = extents.size();
  find_shifts(panels.values, extents, sums.member(0), panels.shifts);

  each<Wide>(size, [&]<class V>(int64_t i) HWY_ATTR {
    V shift = load<V>(after + i);
    V lower = lower_of_step(load<V>(panels.values + i), load<V>(before + i), shift);
    Split<V> power = as_split(tied_power<Stage>(lower, shift, setting.radix));
    store(power.high, panels.high + i);
    if constexpr (kIsSplit) store(power.low, panels.low + i);
  });

  each<Lanes<double>>(extents.width, [&]<class V>(int64_t lane) HWY_ATTR {
    Sum<V> sum = load_sum<V>(sums.from(lane));
    Split<V> rest = plus(sum.rest, as_split(sum.lead - V(1)));
    for (int64_t i = lane; i < size;) {
      if constexpr (math::Scalar<V>) {
        constexpr int64_t kDepth = ops::row::kScanDepth;
        if (extents.width == 1 && i + kDepth <= size && before[i] == before[i + kDepth]) {
          rest = add_in_place<kIsSplit>(rest, panels.high + i, panels.low + i);
          i += kDepth;
          continue;
        }
      }
      for (const int64_t end = std::min(size, i + ops::row::kScanDepth * extents.width); i < end;
           i += extents.width) {
        if constexpr (kIsSplit) {
          rest = advance(rest, Split<V>{load<V>(panels.high + i), load<V>(panels.low + i)},
                         load<V>(before + i), load<V>(after + i));
          store(rest.high, panels.high + i);
          store(rest.low, panels.low + i);
        } else {
          rest = advance(rest, load<V>(panels.high + i), load<V>(before + i), load<V>(after + i));
          store(rest.high + rest.low, panels.high + i);
        }
      }
      rest = two_sum(rest.high, rest.low);
    }
    store_sum(Sum<V>{sum.shift, V(1), rest, rest.high}, sums.from(lane));
  });

  each<Wide>(size, [&]<class V>(int64_t i) HWY_ATTR {
    Split<V> rest = as_split(load<V>(panels.high + i));
    if constexpr (kIsSplit) rest = fast_two_sum(rest.high, load<V>(panels.low + i));
    Bracket<V> ends = Stage::bracket(Sum<V>{load<V>(after + i), V(1), rest, rest.high}, setting);
    if constexpr (kIsSplit) ends = above(load<V>(after + i), ends);
    store(ends.first, panels.values + i);
    store(ends.second, panels.high + i);
  });
}

inline HWY_FLATTEN void keep_settled(const double* results, double* first, double* second,
                                     int64_t size) {
  each<Wide>(size, [&]<class V>(int64_t i) HWY_ATTR {
    V result = load<V>(results + i);
    store(if_equal(result, result, result, load<V>(first + i)), first + i);
    store(if_equal(result, result, result, load<V>(second + i)), second + i);
  });
}

inline HWY_FLATTEN void sweep(const SweepPanels& shared, Extents extents, double* shifts,
                              double* sums, bool is_precise) {
  const SweepPanels panels = shared;
  find_shifts(panels.values, extents, shifts, panels.shifts);
  each<Wide>(extents.size(), [&]<class V>(int64_t i) HWY_ATTR {
    V value = load<V>(panels.values + i);
    V before = load<V>(panels.shifts + i);
    V after = load<V>(panels.shifts + i + extents.width);
    ScanStep<V> step =
        is_precise ? scan_step<true>(value, before, after) : scan_step<false>(value, before, after);
    store(step.kept, panels.kept + i);
    store(step.added, panels.added + i);
  });
  each<Wide>(extents.width, [&]<class V>(int64_t lane) HWY_ATTR {
    V sum = load<V>(sums + lane);
    for (int64_t i = lane; i < extents.size(); i += extents.width) {
      sum = mul_add(sum, load<V>(panels.kept + i), load<V>(panels.added + i));
      store(sum, panels.values + i);
    }
    store(sum, sums + lane);
  });
}

template <bool kBackward>
HWY_FLATTEN void multiply(const SweepPanels& shared, Extents extents, double* vector,
                          double* carries) {
  const SweepPanels panels = shared;
  each<Wide>(extents.width, [&]<class V>(int64_t lane) HWY_ATTR {
    V carry = load<V>(carries + lane);
    for (int64_t k = 0; k < extents.steps; ++k) {
      const int64_t i = (kBackward ? extents.steps - 1 - k : k) * extents.width + lane;
      ScanStep<V> step{load<V>(panels.kept + i), load<V>(panels.added + i)};
      V own = load<V>(vector + i);
      V sum = load<V>(panels.values + i);
      store(kBackward ? pull_back(carry, own, step, sum) : push_forward(carry, own, step, sum),
            vector + i);
    }
    store(carry, carries + lane);
  });
}

inline HWY_FLATTEN bool has_large(const double* vector, int64_t size) {
  Wide packs(0);
  double rest = 0;
  int64_t i = 0;
  for (; i + kLanesOf<Wide> <= size; i += kLanesOf<Wide>)
    packs = greater(magnitude(load<Wide>(vector + i)), packs);
  for (; i < size; ++i) rest = greater(magnitude(vector[i]), rest);
  return greater(largest_lane(packs), rest) >= Parts::kLeastLarge;
}

}  // namespace logaddexp::cpu::rows::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
