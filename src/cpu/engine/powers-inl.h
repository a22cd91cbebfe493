// The vector part of folding a sequence: each value's power, relative to the largest.
#if defined(LOGADDEXP_CPU_ENGINE_POWERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ENGINE_POWERS_INL_H
#undef LOGADDEXP_CPU_ENGINE_POWERS_INL_H
#else
#define LOGADDEXP_CPU_ENGINE_POWERS_INL_H
#endif

#include <cstdint>
#include <limits>

#include "cpu/engine/block-inl.h"
#include "ops/pairwise-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::LOGADDEXP_TARGET {

// Ignores NaN.
template <class T>
HWY_INLINE double largest_of(const T* values, int64_t size) {
  using Real = math::Widened<T>;
  using V = Lanes<Real>;
  using math::greater;
  Real largest = -std::numeric_limits<Real>::infinity();
  V by_lane(largest);
  int64_t i = 0;
  for (; i + kLanesOf<V> <= size; i += kLanesOf<V>) by_lane = greater(load<V>(values + i), by_lane);
  for (; i < size; ++i) largest = greater(load<Real>(values + i), largest);
  Real lanes[kLanesOf<V>];
  store(by_lane, lanes);
  for (const Real lane : lanes) largest = greater(lane, largest);
  return largest;
}

template <class Op, class T>
HWY_FLATTEN double powers(const T* values, int64_t size, double* out) {
  const double largest = largest_of(values, size);
  Repeats<double> repeats;
  evaluate_all<ops::LOGADDEXP_TARGET::Formulas<Op>::template Power, double>(
      Input<T>{values, 1}, repeats.loadable({&largest, 0}), size, Store<double>{out});
  return largest;
}

}  // namespace logaddexp::cpu::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
