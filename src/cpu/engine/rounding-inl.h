// Ziv's rounding test on packs.
#if defined(LOGADDEXP_CPU_ENGINE_ROUNDING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ENGINE_ROUNDING_INL_H
#undef LOGADDEXP_CPU_ENGINE_ROUNDING_INL_H
#else
#define LOGADDEXP_CPU_ENGINE_ROUNDING_INL_H
#endif

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cpu/engine/block-inl.h"
#include "math/bisect.h"
#include "math/bracket-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::LOGADDEXP_TARGET {

#if LOGADDEXP_VECTORS

// The i-th vector of a pack's elements as T. Demoted ones are bits, so that NaN can equal NaN and
// -0 differs from +0. The others stay numbers.
template <class T, class Lane, size_t n>
HWY_INLINE auto result_vector(const Pack<Lane, n>& pack, size_t i) {
  if constexpr (std::is_same_v<T, Lane>) {
    return pack.vectors[i];
  } else {
    Pack<Lane, 2> two;
    two.vectors[0] = pack.vectors[2 * i];
    two.vectors[1] = pack.vectors[2 * i + 1];
    return demoted_bits<T>(two);
  }
}

// The sink for the brackets of a stage that has another after it. It writes the results whose ends
// round alike, and lists the positions of the others, the hard cases. Their inputs are thus still
// there if `out` is one of them.
//
// Where most packs have a hard case, a branch on each would be mispredicted. So they are listed
// kAtOnce at a time, whether they exist or not. 0 is for a stage in which they are rare.
template <class T, size_t kAtOnce>
struct WriteCertain {
  template <class V>
  HWY_INLINE void operator()(int64_t start, const math::LOGADDEXP_TARGET::Bracket<V>& ends) {
    constexpr hn::DFromV<decltype(result_vector<T>(ends.first, 0))> kTag;
    constexpr size_t kLanes = hn::MaxLanes(kTag);
    auto* const to = reinterpret_cast<hn::TFromD<decltype(kTag)>*>(out + start);
    prefetch_ahead<V>(out + start);
    uint64_t certain = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < V::kLanes / kLanes; ++i) {
      const auto results = result_vector<T>(ends.first, i);
      const auto same = hn::Eq(results, result_vector<T>(ends.second, i));
      if constexpr (kAtOnce == 0) {
        static_assert(V::kLanes == kLanes);
        if (HWY_LIKELY(hn::AllTrue(kTag, same))) return hn::StoreU(results, kTag, to);
        hn::StoreU(hn::IfThenElse(same, results, hn::LoadU(kTag, to)), kTag, to);
      } else {
        hn::BlendedStore(results, same, kTag, to + i * kLanes);
      }
      certain |= bits_of(kTag, same) << i * kLanes;
    }
    list(certain ^ (~uint64_t{0} >> (64 - V::kLanes)), start);
  }

  HWY_INLINE void list(uint64_t hard, int64_t start) {
    uint16_t* next = end;
    end += std::popcount(hard);
    do {
#pragma GCC unroll 8
      for (size_t i = 0; i < std::max<size_t>(kAtOnce, 1); ++i) {
        *next++ = static_cast<uint16_t>(start + lowest_bit(hard));
        hard &= hard - 1;
      }
    } while (HWY_UNLIKELY(hard != 0));
  }

  T* out;
  uint16_t* end;  // of the list, which has room for kAtOnce more than there are pairs
};

// The sink for the last brackets. It bisects those whose ends differ, while the inputs are intact.
template <class Op, class T>
struct WriteBisected {
  template <class V>
  HWY_INLINE void operator()(int64_t start, const math::LOGADDEXP_TARGET::Bracket<V>& ends) const {
    using Bits = typename math::Format<T>::Bits;
    constexpr BitsTag<T, V> kTag;
    auto results = demoted_bits<T>(ends.first);
    const auto others = demoted_bits<T>(ends.second);
    const auto same = hn::Eq(results, others);
    if (HWY_UNLIKELY(!hn::AllTrue(kTag, same))) {
      HWY_ALIGN T first[V::kLanes];
      HWY_ALIGN T last[V::kLanes];
      hn::Store(results, kTag, reinterpret_cast<Bits*>(first));
      hn::Store(others, kTag, reinterpret_cast<Bits*>(last));
      for (uint64_t hard = bits_of(kTag, hn::Not(same)); hard != 0; hard &= hard - 1) {
        const int64_t i = lowest_bit(hard);
        first[i] = math::bisect<Op>(*run.x.at(start + i), *run.y.at(start + i), first[i], last[i]);
      }
      results = hn::Load(kTag, reinterpret_cast<const Bits*>(first));
    }
    prefetch_ahead<V>(run.out + start);
    hn::StoreU(results, kTag, reinterpret_cast<Bits*>(run.out + start));
  }

  Run<T> run;
};

#endif  // LOGADDEXP_VECTORS

}  // namespace logaddexp::cpu::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
