// The one loop that takes operands through a formula.
#if defined(LOGADDEXP_CPU_ENGINE_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ENGINE_BLOCK_INL_H
#undef LOGADDEXP_CPU_ENGINE_BLOCK_INL_H
#else
#define LOGADDEXP_CPU_ENGINE_BLOCK_INL_H
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "cpu/engine/kernel.h"
#include "cpu/simd/lanes-inl.h"
#include "math/formula-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::LOGADDEXP_TARGET {

// The most packs that go through a formula's steps together: enough to hide the start of each loop.
constexpr int64_t kBlockPacks = 16;

// Their state has to stay in the L1 cache. With no steps to keep apart, it stays in registers.
template <class Formula>
constexpr int64_t kPacksOf = Formula::kSteps == 0
                                 ? 1
                                 : std::min<int64_t>(kBlockPacks,
                                                     size_t{8 << 10} / sizeof(Formula));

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

template <class V, class T>
HWY_INLINE V load_ahead(const T* pack) {
  prefetch_ahead<V>(pack);
  return load<V>(pack);
}

template <class V, class T>
HWY_INLINE void store_ahead(const V& values, T* pack) {
  prefetch_ahead<V>(pack);
  store(values, pack);
}

// Room for a pack of a repeated input, which can then be loaded like any other.
template <class T>
class Repeats {
 public:
  HWY_INLINE Input<T> loadable(Input<T> input) {
    if (input.step != 0) return input;
    std::fill_n(pack_, kWidestPack, *input.first);
    return {pack_, 0};
  }

 private:
  static constexpr size_t kWidestPack = 2 * kLanesOf<Lanes<float>>;
  HWY_ALIGN T pack_[kWidestPack];
};

// Calls sink(i, result) for the pack at each i below `size`, a multiple of the lanes. A block of
// inputs may have been read by then, but no later one.
template <class Formula, class V, class X, class Y, class Sink>
HWY_INLINE void evaluate_packs(Input<X> x, Input<Y> y, int64_t size, Sink& sink) {
  constexpr int64_t kLanes = kLanesOf<V>;
  constexpr int64_t kPacks = kPacksOf<Formula>;
  for (int64_t start = 0; start < size; start += kPacks * kLanes) {
    const int64_t packs = kPacks == 1 ? 1 : std::min(kPacks, (size - start) / kLanes);
    Formula formulas[kPacks];
    for (int64_t i = 0; i < packs; ++i, x = x.from(kLanes), y = y.from(kLanes)) {
      formulas[i].start(load_ahead<V>(x.first), load_ahead<V>(y.first));
    }
    math::LOGADDEXP_TARGET::take_steps(formulas, packs);
    for (int64_t i = 0; i < packs; ++i) sink(start + i * kLanes, formulas[i].finish());
  }
}

// Any size: whole packs, and then single lanes. The sink is given each part by its from().
template <template <class> class Formula, class Lane, class X, class Y, class Sink>
HWY_INLINE void evaluate_all(Input<X> x, Input<Y> y, int64_t size, Sink sink) {
  using V = Lanes<Lane>;
  const int64_t whole = size - size % kLanesOf<V>;
  evaluate_packs<Formula<V>, V>(x, y, whole, sink);
  if (whole == size) return;
  sink = sink.from(whole);
  evaluate_packs<Formula<Lane>, Lane>(x.from(whole), y.from(whole), size - whole, sink);
}

// The sink for plain results.
template <class T>
struct Store {
  template <class V>
  HWY_INLINE void operator()(int64_t i, const V& results) const {
    store_ahead(results, out + i);
  }
  HWY_INLINE Store from(int64_t i) const { return {out + i}; }

  T* out;
};

}  // namespace logaddexp::cpu::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
