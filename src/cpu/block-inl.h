// What the kernels' loops share. Included once per target. Their V is a Pack or a single lane, so
// one loop serves vectors, the elements left over, and targets without vectors.

namespace logaddexp::cpu::HWY_NAMESPACE {

namespace arithmetic = math::LOGADDEXP_TARGET;

#if LOGADDEXP_VECTORS
template <class Lane>
using Lanes = Pack<Lane, 2>;
#else
template <class Lane>
using Lanes = Lane;
#endif

template <class V>
constexpr int64_t kLanesOf = sizeof(V) / sizeof(math::Lane<V>);

template <math::Scalar V, class T>
HWY_INLINE V load(const T* from) {
  return math::widen(*from);
}

template <math::Scalar V, class T>
HWY_INLINE void store(V lane, T* to) {
  if constexpr (std::is_same_v<V, T>) {
    *to = lane;
  } else {
    *to = math::narrow<T>(lane);
  }
}

template <class T, size_t kSize>
HWY_INLINE const T* filled(T (&pack)[kSize], T value) {
  std::fill_n(pack, kSize, value);
  return pack;
}

// Packs that go through a formula together: enough to hide the start of each loop, and few enough
// for their state to stay in the L1 cache.
constexpr size_t kBlockPacks = 16;

// Only the first and last loops over a block touch the tensors, which hides them from the
// hardware's prefetcher the rest of the time.
template <class V, class T>
HWY_INLINE void prefetch_ahead(const T* pack) {
  constexpr size_t kBytes = kLanesOf<V> * sizeof(T);
  for (size_t line = 0; line < kBytes; line += 64) {
    const uintptr_t ahead = reinterpret_cast<uintptr_t>(pack) + kBlockPacks * kBytes + line;
    __builtin_prefetch(reinterpret_cast<const void*>(ahead));
  }
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
