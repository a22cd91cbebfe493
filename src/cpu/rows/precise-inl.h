// The kernels of the stage in three doubles. Its sums keep their exponent in place of a shift.
#if defined(LOGADDEXP_CPU_ROWS_PRECISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ROWS_PRECISE_INL_H
#undef LOGADDEXP_CPU_ROWS_PRECISE_INL_H
#else
#define LOGADDEXP_CPU_ROWS_PRECISE_INL_H
#endif

#include <algorithm>
#include <array>

#include "cpu/rows/lanes-inl.h"
#include "ops/rows/precise-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::rows::LOGADDEXP_TARGET {

namespace precise {

using Pair = Lanes<double, 2>;

template <class V>
HWY_INLINE PreciseSum<V> load_sum(PerRow sums) {
  return {load<V>(sums.member(0)),
          load<V>(sums.member(1)),
          {load<V>(sums.member(2)), load<V>(sums.member(3)), load<V>(sums.member(5))},
          load<V>(sums.member(4))};
}

template <class V>
HWY_INLINE void store_sum(const PreciseSum<V>& sum, PerRow sums) {
  store(sum.exponent, sums.member(0));
  store(sum.lead, sums.member(1));
  store(sum.rest.high, sums.member(2));
  store(sum.rest.middle, sums.member(3));
  store(sum.size, sums.member(4));
  store(sum.rest.low, sums.member(5));
}

inline HWY_FLATTEN HWY_NOINLINE void merge(Sums into, Sums from, int64_t lanes, const Setting&) {
  each<Pair>(lanes, [&]<class V>(int64_t i) HWY_ATTR {
    store_sum(Precise::merge(load_sum<V>(into.from(i)), load_sum<V>(from.from(i))), into.from(i));
  });
}

// Adds each `step`-th pack to the sums of one pack of lanes.
inline HWY_FLATTEN HWY_NOINLINE void add_packs(const double* values, const double* others,
                                               int64_t size, int64_t step, Sums sums,
                                               const Setting& setting) {
  const ops::row::Radix radix = setting.radix;
  const bool is_weighted = setting.is_weighted;
  PreciseSum<Pair> sum = load_sum<Pair>(sums);
  for (int64_t i = 0; i < size; i += step) {
    Pair x = load<Pair>(values + i);
    Pair other = others == nullptr ? Pair(0) : load<Pair>(others + i);
    sum = Precise::add(sum, is_weighted ? Precise::weighted_term(x, other, sum.exponent, radix)
                                        : Precise::term(x, other, sum.exponent, radix));
  }
  store_sum(sum, sums);
}

// Room for the sums of one pack.
struct PackOfSums {
  HWY_INLINE explicit PackOfSums(Pair exponent) { store_sum(Precise::empty(exponent), sums()); }
  Sums sums() { return {members, kLanesOf<Pair>}; }

  double members[Sums::kMembers * kLanesOf<Pair>];
};

HWY_INLINE void hand_in(Sums own, int64_t lanes, Sums sums, const Target& target) {
  target.is_first ? sums.copy(own, lanes) : merge(sums, own, lanes, target.setting);
}

HWY_INLINE Pair largest_of(const double* values, int64_t size, int64_t step) {
  Pair largest(-kInfinity);
  for (int64_t i = 0; i < size; i += step) largest = greater(load<Pair>(values + i), largest);
  return largest;
}

// Without weights, the others are null or what the values lost in rounding.
inline HWY_FLATTEN void add_run(const void* given, const double* others, int64_t size,
                                const Target& target) {
  constexpr int64_t kLanes = kLanesOf<Pair>;
  const auto* const values = static_cast<const double*>(given);
  const int64_t whole = size - size % kLanes;
  const Tail<double, kLanes> last(values + whole, size - whole, -kInfinity);
  const Tail<double, kLanes> last_others(others ? others + whole : nullptr,
                                         others ? size - whole : 0, 0);
  Pair packs = largest_of(values, whole, kLanes);
  if (whole < size) packs = greater(load<Pair>(last.elements), packs);
  const double largest = largest_lane(packs);
  PackOfSums pack(Pair(Precise::exponent_for(largest, target.setting.radix)));
  add_packs(values, others, whole, kLanes, pack.sums(), target.setting);
  if (whole < size)
    add_packs(last.elements, others ? last_others.elements : nullptr, size - whole, kLanes,
              pack.sums(), target.setting);
  PreciseSum<double> sum = load_sum<double>(pack.sums());
  for (int64_t i = 1; i < std::min(kLanes, size); ++i)
    sum = Precise::add(sum, load_sum<double>(pack.sums().from(i)));
  store_sum(sum, pack.sums());
  hand_in(pack.sums(), 1, target.sums, target);
}

inline HWY_FLATTEN void add_panel(const double* values, const double* others, Extents extents,
                                  const Target& target) {
  for (int64_t lane = 0; lane < extents.width; lane += kLanesOf<Pair>) {
    const int64_t size = extents.size() - lane;
    PackOfSums pack(Precise::exponent_for(largest_of(values + lane, size, extents.width),
                                          target.setting.radix));
    add_packs(values + lane, others ? others + lane : nullptr, size, extents.width, pack.sums(),
              target.setting);
    hand_in(pack.sums(), kLanesOf<Pair>, target.sums.from(lane), target);
  }
}

inline HWY_FLATTEN HWY_NOINLINE void bracket(Sums sums, int64_t lanes, const Setting& shared,
                                             double* first, double* second, double* signs) {
  const Setting setting = shared;
  each<Pair>(lanes, [&]<class V>(int64_t i) HWY_ATTR {
    V sign;
    Bracket<V> ends = Precise::bracket(load_sum<V>(sums.from(i)), setting, sign);
    store(ends.first, first + i);
    store(ends.second, second + i);
    store(sign, signs + i);
  });
}

// The terms, and then the sum after each, pass through the panel `shifts` and on into `low`.
inline HWY_FLATTEN void scan(const ScanPanels& panels, Extents extents, Sums sums,
                             const Setting& setting) {
  const ops::row::Radix radix = setting.radix;
  const int64_t size = extents.size();
  const Sums steps(panels.shifts, kScanPanelSize);
  each<Pair>(extents.width, [&]<class V>(int64_t lane) HWY_ATTR {
    V largest(-kInfinity);
    for (int64_t i = lane; i < size; i += extents.width)
      largest = greater(load<V>(panels.values + i), largest);
    PreciseSum<V> sum = load_sum<V>(sums.from(lane));
    V exponent = greater(sum.exponent, Precise::exponent_for(largest, radix));
    store_sum(Precise::moved(sum, exponent), sums.from(lane));
    for (int64_t i = lane; i < size; i += extents.width) store(exponent, steps.member(0) + i);
  });
  each<Pair>(size, [&]<class V>(int64_t i) HWY_ATTR {
    store_sum(Precise::term(load<V>(panels.values + i), V(0), load<V>(steps.member(0) + i), radix),
              steps.from(i));
  });
  each<Pair>(extents.width, [&]<class V>(int64_t lane) HWY_ATTR {
    PreciseSum<V> sum = load_sum<V>(sums.from(lane));
    for (int64_t i = lane; i < size;) {
      for (const int64_t end = std::min(size, i + ops::row::kScanDepth * extents.width); i < end;
           i += extents.width) {
        sum = Precise::add(sum, load_sum<V>(steps.from(i)));
        store_sum(sum, steps.from(i));
      }
      sum.rest = renormalised(sum.rest);
    }
    store_sum(sum, sums.from(lane));
  });
  bracket(steps, size, setting, panels.values, panels.high, steps.member(0));
}

// Each value's own power of e, for a line that is padded. It is NaN beyond 2^16 in magnitude.
inline HWY_FLATTEN void split_powers(const double* values, int64_t size, double* high, double* low,
                                     double* exponents) {
  for (int64_t i = 0; i < size; i += kLanesOf<Pair>) {
    Pair x = load<Pair>(values + i);
    Pair exponent =
        mul_add(x, Pair(ops::row::Log2OfE::kHigh), Pair(kRounder<double>)) - Pair(kRounder<double>);
    Split<Pair> power = condensed(Precise::term(x, Pair(0), exponent, kNatural, Pair(1)).rest);
    Pair down = if_less(magnitude(x), Pair(0x1p16), Pair(1 / Precise::kScale), Pair(kNaN));
    store(power.high * down, high + i);
    store(power.low * down, low + i);
    store(if_less_or_zero(magnitude(x), Pair(0x1p16), exponent), exponents + i);
  }
}

}  // namespace precise

}  // namespace logaddexp::cpu::rows::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
