// The vector part of a reduction: each value's power, relative to the largest. Included once per
// target.

namespace logaddexp::cpu::HWY_NAMESPACE {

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

// From element `start` on, as many whole V as fit. Returns where it stopped.
template <class V, Base kBase, class T>
HWY_INLINE int64_t power_packs(const T* values, int64_t start, int64_t size, double largest,
                               double* out) {
  constexpr int64_t kPack = kLanesOf<V>;
  while (size - start >= kPack) {
    const auto packs = std::min(kBlockPacks, static_cast<size_t>((size - start) / kPack));
    arithmetic::Power<kBase, V> formulas[kBlockPacks];
    for (size_t i = 0; i < packs; ++i) {
      formulas[i].start(load<V>(values + start + i * kPack), V(largest));
    }
    arithmetic::take_steps(formulas, packs);
    for (size_t i = 0; i < packs; ++i, start += kPack) store(formulas[i].finish(), out + start);
  }
  return start;
}

template <class T, Base kBase>
HWY_FLATTEN double powers(const T* values, int64_t size, double* out) {
  const double largest = largest_of(values, size);
  const int64_t done = power_packs<Lanes<double>, kBase>(values, 0, size, largest, out);
  power_packs<double, kBase>(values, done, size, largest, out);
  return largest;
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
