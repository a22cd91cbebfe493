// Unsigned integers of several words. Sums wrap.
#pragma once

#include <cstdint>

#include "math/scalar.h"

namespace logaddexp::math {

// One step of a long division, by a number under 2^56.
LOGADDEXP_INLINE constexpr uint64_t divide_limb(uint64_t limb, uint64_t divisor,
                                                uint64_t& remainder) {
#ifdef __CUDA_ARCH__  // where a division of 128 bits goes bit by bit
  uint64_t quotient = 0;
  LOGADDEXP_NO_UNROLL
  for (int shift = 56; shift >= 0; shift -= 8) {
    remainder = remainder << 8 | (limb >> shift & 255);
    quotient = quotient << 8 | remainder / divisor;
    remainder %= divisor;
  }
#else
  __extension__ using Wide = unsigned __int128;
  const auto quotient = static_cast<uint64_t>((Wide{remainder} << 64 | limb) / divisor);
  remainder = limb - quotient * divisor;
#endif
  return quotient;
}

template <int kCount>
struct Limbs {
  __extension__ using Wide = unsigned __int128;

  uint64_t at[kCount];  // lowest first

  LOGADDEXP_INLINE constexpr uint64_t top() const { return at[kCount - 1]; }
  LOGADDEXP_INLINE constexpr uint64_t bottom() const { return at[0]; }
  LOGADDEXP_INLINE constexpr void set_bits_of_top(uint64_t bits) { at[kCount - 1] |= bits; }
  LOGADDEXP_INLINE constexpr void set_bits_of_bottom(uint64_t bits) { at[0] |= bits; }

  LOGADDEXP_INLINE constexpr uint64_t limb(int i) const { return i >= 0 && i < kCount ? at[i] : 0; }

  // The product, less its lowest kDropped limbs.
  template <int kDropped>
  LOGADDEXP_INLINE constexpr Limbs times(const Limbs& b) const {
    uint64_t product[2 * kCount] = {};
    for (int i = 0; i < kCount; ++i) {
      Wide carry = 0;
      for (int j = 0; j < kCount; ++j) {
        carry += Wide{at[i]} * b.at[j] + product[i + j];
        product[i + j] = static_cast<uint64_t>(carry);
        carry >>= 64;
      }
      product[i + kCount] = static_cast<uint64_t>(carry);
    }
    Limbs result{};
    for (int i = 0; i < kCount; ++i) result.at[i] = product[i + kDropped];
    return result;
  }

  LOGADDEXP_INLINE constexpr friend Limbs operator+(Limbs a, const Limbs& b) {
    Wide carry = 0;
    for (int i = 0; i < kCount; ++i, carry >>= 64) {
      carry += Wide{a.at[i]} + b.at[i];
      a.at[i] = static_cast<uint64_t>(carry);
    }
    return a;
  }

  LOGADDEXP_INLINE constexpr friend Limbs operator-(Limbs a, const Limbs& b) {
    uint64_t borrow = 0;
    for (int i = 0; i < kCount; ++i) {
      const Wide difference = Wide{a.at[i]} - b.at[i] - borrow;
      a.at[i] = static_cast<uint64_t>(difference);
      borrow = static_cast<uint64_t>(difference >> 127);
    }
    return a;
  }

  LOGADDEXP_INLINE constexpr Limbs divided(uint64_t divisor, uint64_t& remainder) const {
    Limbs quotient{};
    remainder = 0;
    for (int i = kCount - 1; i >= 0; --i) quotient.at[i] = divide_limb(at[i], divisor, remainder);
    return quotient;
  }

  LOGADDEXP_INLINE constexpr friend bool operator<(const Limbs& a, const Limbs& b) {
    int i = kCount - 1;
    while (i > 0 && a.at[i] == b.at[i]) --i;
    return a.at[i] < b.at[i];
  }

  // Towards the top by `count` bits, or the other way if that is negative.
  LOGADDEXP_INLINE constexpr Limbs shifted(int count) const {
    const int whole = count >> 6;

    Limbs result{};
    for (int i = 0; i < kCount; ++i) {
      result.at[i] = limb(i - whole) << (count & 63) | limb(i - whole - 1) >> 1 >> (~count & 63);
    }
    return result;
  }

  // Whether any of the lowest `count` bits is set.
  LOGADDEXP_INLINE constexpr bool has_bits_below(int count) const {
    uint64_t bits = 0;
    for (int i = 0; i < kCount && count > 0; ++i, count -= 64) {
      bits |= count < 64 ? at[i] << (64 - count) : at[i];
    }
    return bits != 0;
  }

  LOGADDEXP_INLINE int leading_zeros() const {
    int i = kCount - 1;
    while (i >= 0 && at[i] == 0) --i;
    if (i < 0) return 64 * kCount;
#ifdef __CUDA_ARCH__
    return 64 * (kCount - 1 - i) + __clzll(at[i]);
#else
    return 64 * (kCount - 1 - i) + __builtin_clzll(at[i]);
#endif
  }
};

// How a number of that many limbs is held. A GPU spreads its longest over the threads of a warp.
template <int kCount>
struct Storage {
  using Type = Limbs<kCount>;
};

}  // namespace logaddexp::math
