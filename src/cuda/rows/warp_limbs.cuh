// An integer of 2,048 bits, of which each thread of a warp holds one limb. So the longest numbers
// take no more of a thread's stack than the shortest. All 32 threads make each call together.
#pragma once

#include "cuda/team.cuh"
#include "math/limbs.h"

namespace logaddexp::cuda {

// It has the interface of math::Limbs.
class WarpLimbs {
 public:
  WarpLimbs() = default;
  LOGADDEXP_INLINE WarpLimbs(const math::Limbs<kWarp>& all) : own_(all.at[lane()]) {}

  LOGADDEXP_INLINE uint64_t top() const { return limb(kWarp - 1); }
  LOGADDEXP_INLINE uint64_t bottom() const { return limb(0); }
  LOGADDEXP_INLINE void set_bits_of_top(uint64_t bits) { own_ |= lane() == kWarp - 1 ? bits : 0; }
  LOGADDEXP_INLINE void set_bits_of_bottom(uint64_t bits) { own_ |= lane() == 0 ? bits : 0; }

  // The high half. After each limb of this factor, the partial product moves down by a lane.
  template <int kDropped>
  LOGADDEXP_INLINE WarpLimbs times(const WarpLimbs& b) const {
    static_assert(kDropped == kWarp);
    WarpLimbs sum{};
    WarpLimbs carries{};
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < kWarp; ++i) {
      const Wide column = Wide{__shfl_sync(kAll, own_, i)} * b.own_ + sum.own_ + carries.own_;
      sum.own_ = WarpLimbs(static_cast<uint64_t>(column)).limb(lane() + 1);
      carries.own_ = static_cast<uint64_t>(column >> 64);
    }
    return sum + carries;
  }

  LOGADDEXP_INLINE friend WarpLimbs operator+(const WarpLimbs& a, const WarpLimbs& b) {
    const uint64_t sum = a.own_ + b.own_;
    return WarpLimbs(sum + carry_in(sum < a.own_, sum == UINT64_MAX));
  }

  LOGADDEXP_INLINE friend WarpLimbs operator-(const WarpLimbs& a, const WarpLimbs& b) {
    return WarpLimbs(a.own_ - b.own_ - carry_in(a.own_ < b.own_, a.own_ == b.own_));
  }

  LOGADDEXP_INLINE WarpLimbs divided(uint64_t divisor, uint64_t& remainder) const {
    WarpLimbs quotient{};
    remainder = 0;
    LOGADDEXP_NO_UNROLL
    for (int i = kWarp - 1; i >= 0; --i) {
      const uint64_t digit = math::divide_limb(limb(i), divisor, remainder);
      if (i == lane()) quotient.own_ = digit;
    }
    return quotient;
  }

  LOGADDEXP_INLINE friend bool operator<(const WarpLimbs& a, const WarpLimbs& b) {
    return __ballot_sync(kAll, a.own_ < b.own_) > __ballot_sync(kAll, a.own_ > b.own_);
  }

  LOGADDEXP_INLINE WarpLimbs shifted(int count) const {
    const int from = lane() - (count >> 6);
    const uint64_t upper = limb(from);
    return WarpLimbs(upper << (count & 63) | limb(from - 1) >> 1 >> (~count & 63));
  }

  LOGADDEXP_INLINE bool has_bits_below(int count) const {
    const int own = count - 64 * lane();
    return __any_sync(kAll, own > 0 && (own < 64 ? own_ << (64 - own) : own_) != 0);
  }

  LOGADDEXP_INLINE int leading_zeros() const {
    const int empty = __clz(__ballot_sync(kAll, own_ != 0));
    return 64 * empty + __clzll(limb(kWarp - 1 - empty)) % 64;
  }

 private:
  using Wide = unsigned __int128;
  static constexpr uint32_t kAll = ~0U;

  LOGADDEXP_INLINE explicit WarpLimbs(uint64_t own) : own_(own) {}

  LOGADDEXP_INLINE static int lane() { return threadIdx.x % kWarp; }

  // 0 beyond either end.
  LOGADDEXP_INLINE uint64_t limb(int i) const {
    const uint64_t found = __shfl_sync(kAll, own_, i & (kWarp - 1));
    return static_cast<uint32_t>(i) < kWarp ? found : 0;
  }

  // One addition of bit masks takes each carry through the lanes that pass it on.
  LOGADDEXP_INLINE static uint32_t carry_in(bool starts_one, bool passes_one_on) {
    const uint32_t passing = __ballot_sync(kAll, passes_one_on);
    return (((__ballot_sync(kAll, starts_one) << 1) + passing) ^ passing) >> lane() & 1;
  }

  uint64_t own_;
};

}  // namespace logaddexp::cuda

template <>
struct logaddexp::math::Storage<logaddexp::cuda::kWarp> {
  using Type = cuda::WarpLimbs;
};
