// The operations of math/scalar.h on a few Highway vectors at once.
//
// The formulas are chains of dependent operations. Issuing each operation for several vectors
// before the next one fills pipelines that a single chain would leave idle.
#if defined(LOGADDEXP_CPU_SIMD_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_SIMD_LANES_INL_H
#undef LOGADDEXP_CPU_SIMD_LANES_INL_H
#else
#define LOGADDEXP_CPU_SIMD_LANES_INL_H
#endif

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cpu/simd/highway.h"
#include "math/format.h"
#include "math/target.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::LOGADDEXP_TARGET {

// A loop's V is a Pack or a single lane, so that one loop serves vectors, the elements left over,
// and targets without vectors.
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
    *to = math::demote<T>(lane);
  }
}

HWY_INLINE float narrowed(double lane) { return static_cast<float>(lane); }

HWY_INLINE bool none_equal(uint32_t a, uint32_t b) { return a != b; }

template <math::Scalar V>
HWY_INLINE V largest_lane(V lane) {
  return lane;
}

template <math::Scalar V>
HWY_INLINE V sum_of_lanes(V lane) {
  return lane;
}

#if !LOGADDEXP_VECTORS

template <class Lane, size_t kVectors = 2>
using Lanes = Lane;

#else

namespace hn = hwy::HWY_NAMESPACE;

template <class T, size_t kVectors>
struct Pack {
  using Lane = T;
  using Tag = hn::ScalableTag<T>;
  // Not hn::MaxLanes, which GCC 13 can find "used before its definition" here.
  static constexpr size_t kVectorLanes = sizeof(hn::Vec<Tag>) / sizeof(T);
  static constexpr size_t kLanes = kVectors * kVectorLanes;

  Pack() = default;
  template <math::Scalar Number>
  HWY_INLINE explicit Pack(Number value) {

#pragma GCC unroll 8  // or zeros become a call of memset
    for (size_t i = 0; i < kVectors; ++i) vectors[i] = hn::Set(Tag(), static_cast<T>(value));
  }

  // Vector by vector: GCC would copy the whole struct in 16-byte pieces, through memory.
  Pack(const Pack& other) { *this = other; }
  Pack& operator=(const Pack& other) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kVectors; ++i) vectors[i] = other.vectors[i];
    return *this;
  }

  hn::Vec<Tag> vectors[kVectors];
};

template <class Lane, size_t kVectors = 2>
using Lanes = Pack<Lane, kVectors>;

// The body of a function that returns `expression` for each vector i. A macro, because lambdas do
// not take the target's attributes in every compiler.
#define LOGADDEXP_EACH(Lane, expression)                                                   \
  Pack<Lane, n> result;                                                                    \
  [[maybe_unused]] const typename Pack<Lane, n>::Tag tag;                                  \
  _Pragma("GCC unroll 8") for (size_t i = 0; i < n; ++i) result.vectors[i] = (expression); \
  return result

#define LOGADDEXP_BINARY(name, Operation)                                \
  template <class T, size_t n>                                           \
  HWY_INLINE Pack<T, n> name(const Pack<T, n>& a, const Pack<T, n>& b) { \
    LOGADDEXP_EACH(T, Operation(a.vectors[i], b.vectors[i]));            \
  }

// Highway leaves open what Min and Max make of NaN. On x86 they are the instructions we want.
template <class Vector>
HWY_INLINE Vector greater_vector(Vector a, Vector b) {
  return HWY_ARCH_X86 ? hn::Max(a, b) : hn::IfThenElse(hn::Lt(b, a), a, b);
}
template <class Vector>
HWY_INLINE Vector lesser_vector(Vector a, Vector b) {
  return HWY_ARCH_X86 ? hn::Min(a, b) : hn::IfThenElse(hn::Lt(a, b), a, b);
}

LOGADDEXP_BINARY(operator+, hn::Add)
LOGADDEXP_BINARY(operator-, hn::Sub)
LOGADDEXP_BINARY(operator*, hn::Mul)
LOGADDEXP_BINARY(operator/, hn::Div)
LOGADDEXP_BINARY(operator&, hn::And)
LOGADDEXP_BINARY(operator|, hn::Or)
LOGADDEXP_BINARY(operator^, hn::Xor)
LOGADDEXP_BINARY(greater, greater_vector)
LOGADDEXP_BINARY(lesser, lesser_vector)

template <class T, size_t n>
HWY_INLINE Pack<T, n> operator-(const Pack<T, n>& a) {
  LOGADDEXP_EACH(T, hn::Neg(a.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> magnitude(const Pack<T, n>& a) {
  LOGADDEXP_EACH(T, hn::Abs(a.vectors[i]));
}

// On AMD's cores a comparison or a choice of floats competes with multiplication, and integer
// operations do not. So AVX2 takes the least of the highest 32 bits.
template <class T, size_t n>
HWY_INLINE Pack<T, n> capped_magnitude(const Pack<T, n>& a, double cap) {
  if constexpr (HWY_TARGET == HWY_AVX2) {
    const hn::ScalableTag<uint32_t> words;
    const auto bits = math::to_bits(static_cast<T>(cap)) | (sizeof(T) == 8 ? ~0U : 0U);
    const auto most = hn::BitCast(words, hn::Set(hn::ScalableTag<hwy::MakeUnsigned<T> >(), bits));
    LOGADDEXP_EACH(T, hn::BitCast(tag, hn::Min(hn::BitCast(words, hn::Abs(a.vectors[i])), most)));
  } else {
    return lesser(magnitude(a), Pack<T, n>(cap));
  }
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> mul_add(const Pack<T, n>& a, const Pack<T, n>& b, const Pack<T, n>& c) {
  LOGADDEXP_EACH(T, hn::MulAdd(a.vectors[i], b.vectors[i], c.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> mul_sub(const Pack<T, n>& a, const Pack<T, n>& b, const Pack<T, n>& c) {
  LOGADDEXP_EACH(T, hn::MulSub(a.vectors[i], b.vectors[i], c.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> neg_mul_add(const Pack<T, n>& a, const Pack<T, n>& b, const Pack<T, n>& c) {
  LOGADDEXP_EACH(T, hn::NegMulAdd(a.vectors[i], b.vectors[i], c.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> if_less(const Pack<T, n>& a, const Pack<T, n>& b, const Pack<T, n>& yes,
                              const Pack<T, n>& no) {
  LOGADDEXP_EACH(T,
                 hn::IfThenElse(hn::Lt(a.vectors[i], b.vectors[i]), yes.vectors[i], no.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> if_less_or_zero(const Pack<T, n>& a, const Pack<T, n>& b,
                                      const Pack<T, n>& yes) {
  LOGADDEXP_EACH(T, hn::IfThenElseZero(hn::Lt(a.vectors[i], b.vectors[i]), yes.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> if_equal(const Pack<T, n>& a, const Pack<T, n>& b, const Pack<T, n>& yes,
                               const Pack<T, n>& no) {
  LOGADDEXP_EACH(T,
                 hn::IfThenElse(hn::Eq(a.vectors[i], b.vectors[i]), yes.vectors[i], no.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> if_equal_or_zero(const Pack<T, n>& a, const Pack<T, n>& b,
                                       const Pack<T, n>& yes) {
  LOGADDEXP_EACH(T, hn::IfThenElseZero(hn::Eq(a.vectors[i], b.vectors[i]), yes.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> unless_equal(const Pack<T, n>& a, const Pack<T, n>& b,
                                   const Pack<T, n>& otherwise) {
  LOGADDEXP_EACH(T, hn::IfThenZeroElse(hn::Eq(a.vectors[i], b.vectors[i]), otherwise.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> unless_zero(const Pack<T, n>& a, const Pack<T, n>& otherwise) {
  LOGADDEXP_EACH(T, hn::IfThenZeroElse(hn::Eq(a.vectors[i], hn::Zero(tag)), otherwise.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE Pack<T, n> nan_or(const Pack<T, n>& a, const Pack<T, n>& otherwise) {
  if constexpr (HWY_TARGET == HWY_AVX2) {  // for the reason of capped_magnitude()
    LOGADDEXP_EACH(
        T, hn::Or(hn::IfThenElseZero(hn::IsNaN(a.vectors[i]), a.vectors[i]), otherwise.vectors[i]));
  } else {
    LOGADDEXP_EACH(T, hn::IfThenElse(hn::IsNaN(a.vectors[i]), a.vectors[i], otherwise.vectors[i]));
  }
}

template <class T, size_t n>
HWY_INLINE auto to_bits(const Pack<T, n>& a) {
  LOGADDEXP_EACH(hwy::MakeUnsigned<T>, hn::BitCast(tag, a.vectors[i]));
}

template <class T, size_t n>
HWY_INLINE auto from_bits(const Pack<T, n>& a) {
  LOGADDEXP_EACH(hwy::MakeFloat<T>, hn::BitCast(tag, a.vectors[i]));
}

template <int kCount, class T, size_t n>
HWY_INLINE Pack<T, n> shift_left(const Pack<T, n>& a) {
  LOGADDEXP_EACH(T, hn::ShiftLeft<kCount>(a.vectors[i]));
}

template <int kCount, class T, size_t n>
HWY_INLINE Pack<T, n> shift_right(const Pack<T, n>& a) {
  LOGADDEXP_EACH(T, hn::ShiftRight<kCount>(a.vectors[i]));
}

// The pairs at every second index. Plain loads beat the gather instructions on most processors.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_pairs(Tag tag, const double* table, const volatile uint64_t* index) {
  constexpr size_t kLanes = hn::MaxLanes(Tag());
  if constexpr (kLanes == 2) {
    return hn::LoadU(tag, table + 2 * *index);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_pairs(half, table, index + kLanes / 2),
                       load_pairs(half, table, index));
  }
}

// The indices should come from an earlier step, and so be in memory. Unless they are volatile, GCC
// loads them as a vector and takes that apart, which costs a formula 10%.
template <size_t n>
HWY_INLINE void look_up_pair(const double* table, const Pack<uint64_t, n>& index,
                             Pack<double, n>& first, Pack<double, n>& second) {
  const hn::ScalableTag<double> tag;
#pragma GCC unroll 8
  for (size_t i = 0; i < n; ++i) {
    const auto* indices = reinterpret_cast<const volatile uint64_t*>(&index.vectors[i]);
    const auto even = load_pairs(tag, table, indices);
    const auto odd = load_pairs(tag, table, indices + 1);
    first.vectors[i] = hn::InterleaveLower(tag, even, odd);
    second.vectors[i] = hn::InterleaveUpper(tag, even, odd);
  }
}

template <class T, size_t n>
HWY_INLINE bool all_equal(const Pack<T, n>& a, const Pack<T, n>& b) {
  auto same = hn::Eq(a.vectors[0], b.vectors[0]);
  for (size_t i = 1; i < n; ++i) same = hn::And(same, hn::Eq(a.vectors[i], b.vectors[i]));
  return hn::AllTrue(typename Pack<T, n>::Tag(), same);
}

template <class T, size_t n>
HWY_INLINE bool none_equal(const Pack<T, n>& a, const Pack<T, n>& b) {
  auto same = hn::Eq(a.vectors[0], b.vectors[0]);
  for (size_t i = 1; i < n; ++i) same = hn::Or(same, hn::Eq(a.vectors[i], b.vectors[i]));
  return hn::AllFalse(typename Pack<T, n>::Tag(), same);
}

// No lane is NaN.
template <class T, size_t n>
HWY_INLINE T largest_lane(const Pack<T, n>& a) {
  auto largest = a.vectors[0];
  for (size_t i = 1; i < n; ++i) largest = hn::Max(largest, a.vectors[i]);
  return hn::GetLane(hn::MaxOfLanes(typename Pack<T, n>::Tag(), largest));
}

template <class T, size_t n>
HWY_INLINE T sum_of_lanes(const Pack<T, n>& a) {
  auto sum = a.vectors[0];
  for (size_t i = 1; i < n; ++i) sum = hn::Add(sum, a.vectors[i]);
  return hn::GetLane(hn::SumOfLanes(typename Pack<T, n>::Tag(), sum));
}

#if LOGADDEXP_REGISTER_TABLES  // Highway 1.0.3 has none of these

template <int kBits, size_t n>
HWY_INLINE Pack<float, n> round_to_bits(const Pack<float, n>& a) {
  constexpr int kControl = kBits << 4 | _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
  LOGADDEXP_EACH(float, hn::Vec512<float>{_mm512_roundscale_ps(a.vectors[i].raw, kControl)});
}

template <size_t n>
HWY_INLINE Pack<float, n> look_up(const float (&table)[32], const Pack<uint32_t, n>& index) {
  LOGADDEXP_EACH(
      float, hn::Vec512<float>{_mm512_permutex2var_ps(
                 hn::Load(tag, table).raw, index.vectors[i].raw, hn::Load(tag, table + 16).raw)});
}

template <size_t n>
HWY_INLINE Pack<double, n> look_up(const double (&table)[16], const Pack<uint64_t, n>& index) {
  LOGADDEXP_EACH(
      double, hn::Vec512<double>{_mm512_permutex2var_pd(
                  hn::Load(tag, table).raw, index.vectors[i].raw, hn::Load(tag, table + 8).raw)});
}

template <size_t n>
HWY_INLINE Pack<double, n> times_power_of_two(const Pack<double, n>& a, const Pack<double, n>& b) {
  LOGADDEXP_EACH(double, hn::Vec512<double>{_mm512_scalef_pd(a.vectors[i].raw, b.vectors[i].raw)});
}

template <size_t n>
HWY_INLINE Pack<double, n> exponent_of(const Pack<double, n>& a) {
  LOGADDEXP_EACH(double, hn::Vec512<double>{_mm512_getexp_pd(a.vectors[i].raw)});
}

template <size_t n>
HWY_INLINE Pack<double, n> mantissa_of(const Pack<double, n>& a) {
  LOGADDEXP_EACH(double, hn::Vec512<double>{_mm512_getmant_pd(a.vectors[i].raw, _MM_MANT_NORM_1_2,
                                                              _MM_MANT_SIGN_nan)});
}

#endif

// One vector of elements, widened like math::widen.
template <class Tag, class T>
HWY_INLINE hn::Vec<Tag> load_vector(Tag tag, const T* from) {
  if constexpr (std::is_same_v<T, hn::TFromD<Tag> >) {
    return hn::LoadU(tag, from);
  } else if constexpr (std::is_same_v<hn::TFromD<Tag>, double>) {
    return hn::PromoteTo(tag, load_vector(hn::Rebind<float, Tag>(), from));
  } else {
    const auto bits = hn::LoadU(hn::Rebind<uint16_t, Tag>(), &from->bits);
    if constexpr (std::is_same_v<T, float16>) {
      return hn::PromoteTo(tag, hn::BitCast(hn::Rebind<hwy::float16_t, Tag>(), bits));
    } else {
      return hn::BitCast(tag, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<Tag>(), bits)));
    }
  }
}

template <class V, class T, size_t n = V::kLanes / V::kVectorLanes>
HWY_INLINE V load(const T* from) {
  LOGADDEXP_EACH(typename V::Lane, load_vector(tag, from + i * V::kVectorLanes));
}

// To nearest.
template <size_t kDoubles, size_t n = kDoubles / 2>
HWY_INLINE Pack<float, n> narrowed(const Pack<double, kDoubles>& a) {
  const hn::Half<hn::ScalableTag<float> > half;
  LOGADDEXP_EACH(float, hn::Combine(tag, hn::DemoteTo(half, a.vectors[2 * i + 1]),
                                    hn::DemoteTo(half, a.vectors[2 * i])));
}

// The bits of a pack of V, as elements of a narrower T, fit in one vector.
template <class T, class V>
using BitsTag = hn::FixedTag<typename math::Format<T>::Bits, V::kLanes>;

// Like math::demote.
template <class T, class Lane>
HWY_INLINE auto demoted_bits(const Pack<Lane, 2>& pack) {
  const BitsTag<T, Pack<Lane, 2> > tag;
  [[maybe_unused]] const auto& [low, high] = pack.vectors;
  if constexpr (std::is_same_v<Lane, double>) {
    const auto both = narrowed(pack).vectors[0];
    if constexpr (std::is_same_v<T, float>) {
      return hn::BitCast(tag, both);
    } else {
      Pack<float, 2> twice;
      twice.vectors[0] = twice.vectors[1] = both;
      return hn::LowerHalf(tag, demoted_bits<T>(twice));
    }
  } else if constexpr (std::is_same_v<T, float16>) {
    const hn::Half<decltype(tag)> half;
    const hn::Rebind<hwy::float16_t, decltype(half)> halves;
    return hn::Combine(tag, hn::BitCast(half, hn::DemoteTo(halves, high)),
                       hn::BitCast(half, hn::DemoteTo(halves, low)));
  } else {
    return hn::ConcatOdd(tag, hn::BitCast(tag, high), hn::BitCast(tag, low));
  }
}

template <class Lane, size_t n, class T>
HWY_INLINE void store(const Pack<Lane, n>& pack, T* to) {
  using V = Pack<Lane, n>;
  if constexpr (std::is_same_v<T, Lane>) {
#pragma GCC unroll 8
    for (size_t i = 0; i < n; ++i) {
      hn::StoreU(pack.vectors[i], typename V::Tag(), to + i * V::kVectorLanes);
    }
  } else if constexpr (n == 4) {
    Pack<Lane, 2> half;
#pragma GCC unroll 2
    for (size_t i = 0; i < n; i += 2) {
      half.vectors[0] = pack.vectors[i];
      half.vectors[1] = pack.vectors[i + 1];
      store(half, to + i * V::kVectorLanes);
    }
  } else {
    const BitsTag<T, V> tag;
    hn::StoreU(demoted_bits<T>(pack), tag, reinterpret_cast<hn::TFromD<decltype(tag)>*>(to));
  }
}

// A bit for each lane. AVX-512 has that in a register already.
template <class Tag>
HWY_INLINE uint64_t bits_of([[maybe_unused]] Tag tag, hn::Mask<Tag> mask) {
#if HWY_TARGET == HWY_AVX3
  return mask.raw;
#else
  uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
#endif
}

// Anything for 0, where std::countr_zero would spend a branch.
HWY_INLINE int64_t lowest_bit(uint64_t bits) {
#if HWY_ARCH_X86
  return static_cast<int64_t>(_tzcnt_u64(bits));
#else
  return std::countr_zero(bits);
#endif
}

#undef LOGADDEXP_BINARY
#undef LOGADDEXP_EACH

#endif  // LOGADDEXP_VECTORS

}  // namespace logaddexp::cpu::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
