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
#include "math/bracket-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::LOGADDEXP_TARGET {

#if LOGADDEXP_VECTORS

// The i-th vector of a pack's elements as T. They are bits, so that NaN can equal NaN and -0
// differs from +0. But a shortcut in T's own lanes relies on their staying numbers.
template <class T, class Lane, size_t n>
HWY_INLINE auto result_vector(const Pack<Lane, n>& pack, size_t i) {
  if constexpr (std::is_same_v<T, double>) {
    return to_bits(pack).vectors[i];
  } else if constexpr (std::is_same_v<T, Lane>) {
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
    constexpr size_t kVectors = V::kLanes / kLanes;
#pragma GCC unroll 4
    for (size_t i = 0; i < kVectors; ++i) {
      const auto results = result_vector<T>(ends.first, i);
      const auto same = hn::Eq(results, result_vector<T>(ends.second, i));
      if constexpr (kAtOnce == 0) {
        if (HWY_LIKELY(hn::AllTrue(kTag, same))) {
          hn::StoreU(results, kTag, to + i * kLanes);
          continue;
        }
        hn::StoreU(hn::IfThenElse(same, results, hn::LoadU(kTag, to + i * kLanes)), kTag,
                   to + i * kLanes);
        list(bits_of(kTag, hn::Not(same)), start + i * kLanes);
      } else {
        hn::BlendedStore(results, same, kTag, to + i * kLanes);
        certain |= bits_of(kTag, same) << i * kLanes;
      }
    }
    if constexpr (kAtOnce != 0) list(certain ^ (~uint64_t{0} >> (64 - V::kLanes)), start);
  }

  HWY_INLINE void list(uint64_t hard, int64_t start) {
    uint16_t* next = end;
    end += std::popcount(hard);
    do {
      constexpr size_t kCount = std::max<size_t>(kAtOnce, 1);
#pragma GCC unroll 8
      for (size_t i = 0; i < kCount; ++i) {
        *next++ = static_cast<uint16_t>(start + lowest_bit(hard));
        hard &= hard - 1;
      }
    } while (HWY_UNLIKELY(hard != 0));
  }

  T* out;
  uint16_t* end;  // of the list, which has room for kAtOnce more than there are pairs
};

#endif  // LOGADDEXP_VECTORS

}  // namespace logaddexp::cpu::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
