// What the kernels for rows share: their packs, and sums in memory.
#if defined(LOGADDEXP_CPU_ROWS_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ROWS_LANES_INL_H
#undef LOGADDEXP_CPU_ROWS_LANES_INL_H
#else
#define LOGADDEXP_CPU_ROWS_LANES_INL_H
#endif

#include <algorithm>

#include "cpu/rows/kernels.h"
#include "cpu/simd/lanes-inl.h"
#include "ops/rows/sums-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::rows::LOGADDEXP_TARGET {

using namespace cpu::LOGADDEXP_TARGET;
using namespace ops::row::LOGADDEXP_TARGET;
// For single lanes.
using math::all_equal;
using math::greater;
using math::if_equal;
using math::if_less;
using math::if_less_or_zero;
using math::lesser;
using math::magnitude;
using math::mul_add;
using math::shift_left;
using math::to_bits;
using math::unless_equal;

// A power is one long chain, so it takes four to keep the pipelines full.
using Wide = Lanes<double, 4>;

// Calls body.operator()<V>(i) on packs, and then on the single lanes that are left.
template <class V, class Body>
HWY_INLINE void each(int64_t size, const Body& body) {
  int64_t i = 0;
  for (; i + kLanesOf<V> <= size; i += kLanesOf<V>) body.template operator()<V>(i);
  for (; i < size; ++i) body.template operator()<double>(i);
}

template <class V>
HWY_INLINE Split<double> total_of(const V& rest) {
  return {sum_of_lanes(rest), 0};
}

template <class V>
HWY_INLINE Split<double> total_of(const Split<V>& rest) {
  double highs[kLanesOf<V>];
  store(rest.high, highs);
  Split<double> total{0, sum_of_lanes(rest.low)};
  for (const double high : highs) total = plus(total, as_split(high));
  return total;
}

// Stores these floats as a 16-bit T, unless any is NaN or within 7 ULP of a midpoint of T. So any
// number that they estimate to 6 ULP has been rounded correctly.
template <class T, class V>
HWY_INLINE bool store_if_clear(V floats, T* to) {
  using Bits = decltype(to_bits(floats));
  constexpr int kKept = 32 - (math::Format<float>::kPrecision - math::Format<T>::kPrecision);
  V normal = floats;
  if constexpr (std::is_same_v<T, float16>)  // its subnormals have the steps of its lowest binade
    normal = magnitude(floats) + if_less_or_zero(magnitude(floats), V(0x1p-14), V(0x1p-14));
  const Bits dropped = shift_left<kKept>((to_bits(normal) + Bits(8U)) & Bits(~15U));
  if (!none_equal(dropped, Bits(0x80000000U)) || !all_equal(floats, floats)) [[unlikely]]
    return false;
  store(demotable_end<T>(floats), to);
  return true;
}

// Rounds to nearest. Ties may go either way.
template <class T, class V>
HWY_INLINE void store_rounded(V value, T* to) {
  if constexpr (sizeof(T) == 2 && sizeof(math::Lane<V>) == 8) {
    if (store_if_clear(narrowed(value), to)) return;
  }
  store(demotable_end<T>(value), to);
}

// The last few elements of a run, padded to a pack.
template <class T, int64_t kSize>
struct Tail {
  HWY_INLINE Tail(const T* from, int64_t size, T padding) {
    if (size == 0) return;
    std::fill_n(elements, kSize, padding);
    std::copy_n(from, size, elements);
  }

  T elements[kSize];
};

template <class V>
HWY_INLINE Sum<V> load_sum(Sums sums) {
  return {load<V>(sums.member(0)),
          load<V>(sums.member(1)),
          {load<V>(sums.member(2)), load<V>(sums.member(3))},
          load<V>(sums.member(4))};
}

template <class V>
HWY_INLINE void store_sum(const Sum<V>& sum, Sums sums) {
  store(sum.shift, sums.member(0));
  store(sum.lead, sums.member(1));
  store(sum.rest.high, sums.member(2));
  store(sum.rest.low, sums.member(3));
  store(sum.size, sums.member(4));
}

}  // namespace logaddexp::cpu::rows::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
