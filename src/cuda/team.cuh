// The threads of a block that share one row or one sum. Its size is a value, so that one kernel
// serves rows of every length. Every thread of the block calls the functions that
// exchange values together.
#pragma once

#include <cub/util_ptx.cuh>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "math/scalar.h"

namespace logaddexp::cuda {

inline constexpr uint32_t kWarp = 32;
inline constexpr uint32_t kTeamThreads = 128;  // in a block of teams

template <class T>
struct Scanned {
  T before;
  T total;
};

// A thread's place among those that share a list. Their count is a power of two.
struct Sharers {
  uint32_t own;
  uint32_t count;
};

class Team {
 public:
  // Of at least `threads`, up to a block. Neighbouring threads go the way of memory. So they are in
  // one team if that runs along the rows, and otherwise they take up to 32 neighbouring `rows`.
  static Team of(int64_t threads, int64_t rows, bool runs_along) {
    const auto bits_for = [](int64_t count, int64_t most) -> uint32_t {
      return std::bit_width(static_cast<uint64_t>(std::clamp<int64_t>(count, 1, most) - 1));
    };
    if (runs_along) return {bits_for(threads, kTeamThreads), 0};
    const uint32_t size_bits = bits_for(threads, kTeamThreads >> bits_for(rows, kWarp));
    return {size_bits, size_bits == 0 ? 0 : kBits - size_bits};
  }

  __device__ static Team of_threads() { return {kBits, 0}; }
  __device__ static Team of_warps() { return {kBits - 5, 5}; }  // whose threads all do the same

  __host__ __device__ uint32_t size() const { return 1U << size_bits_; }
  __host__ __device__ uint32_t per_block() const { return kTeamThreads >> size_bits_; }
  __host__ __device__ int64_t blocks_for(int64_t rows) const {
    return (rows + per_block() - 1) >> (kBits - size_bits_);
  }

  LOGADDEXP_INLINE uint32_t lane() const { return threadIdx.x >> step_bits_ & (size() - 1); }

  LOGADDEXP_INLINE Sharers sharers() const { return {lane(), size()}; }

  // The number of this team, counting those of the blocks before it.
  LOGADDEXP_INLINE int64_t number(int64_t block) const {
    return block * per_block() +
           ((step_bits_ == 0 ? threadIdx.x >> size_bits_ : threadIdx.x) & (per_block() - 1));
  }

  // The value of another lane. Its number and this one's are alike from the bit `limit` up.
  template <class T>
  LOGADDEXP_INLINE T from(const T& value, uint32_t other, uint32_t limit) const {
    const uint32_t thread = threadIdx.x ^ (other ^ lane()) << step_bits_;
    if (limit << step_bits_ <= kWarp) return cub::ShuffleIndex<kWarp>(value, thread % kWarp, ~0U);
    __shared__ cub::Uninitialized<T[kTeamThreads]> values;
    __syncthreads();
    values.Alias()[threadIdx.x] = value;
    __syncthreads();
    return values.Alias()[thread];
  }

  // In a fixed order. Every lane gets the same bits if `join` commutes.
  template <class T, class Join>
  LOGADDEXP_INLINE T reduce(T value, const Join& join, uint32_t first_bit = 1) const {
    LOGADDEXP_NO_UNROLL
    for (uint32_t bit = first_bit; bit < size(); bit *= 2)
      value = join(value, from(value, lane() ^ bit, 2 * bit));
    return value;
  }

  LOGADDEXP_INLINE bool any(bool value) const {
    return reduce(int{value}, [](int a, int b) { return a | b; }) != 0;
  }

  // Each tile needs this, so the rounds within a warp are unrolled.
  template <class Real>
  LOGADDEXP_INLINE Real largest(Real value) const {
    const auto larger = [](Real a, Real b) { return std::fmax(a, b); };
    const bool has_warps = step_bits_ == 0 && size() >= kWarp;
    if (has_warps) {
#pragma unroll
      for (uint32_t bit = 1; bit < kWarp; bit *= 2)
        value = larger(value, __shfl_xor_sync(~0U, value, bit));
    }
    return reduce(value, larger, has_warps ? kWarp : 1);
  }

  // Joins `start` and then the lanes' values, in their order or its reverse (Sklansky's network).
  template <class T, class Join>
  LOGADDEXP_INLINE Scanned<T> scan(const T& start, T value, const Join& join,
                                   bool is_reversed = false) const {
    const uint32_t flip = is_reversed ? size() - 1 : 0;
    const uint32_t place = lane() ^ flip;
    LOGADDEXP_NO_UNROLL
    for (uint32_t bit = 1; bit <= size(); bit *= 2) {
      const bool is_last = bit == size();
      const T earlier = is_last ? start : from(value, ((place | (bit - 1)) & ~bit) ^ flip, 2 * bit);
      if (is_last || (place & bit) != 0) value = join(earlier, value);
    }
    const T previous = from(value, ((place - 1) & (size() - 1)) ^ flip, size());
    return {place == 0 ? start : previous, from(value, (size() - 1) ^ flip, size())};
  }

  // Before a write to what the other threads of a warp have just read.
  LOGADDEXP_INLINE void converge() const {
    if (step_bits_ == 5) __syncwarp();
  }

 private:
  static constexpr uint32_t kBits = std::countr_zero(kTeamThreads);

  __host__ __device__ Team(uint32_t size_bits, uint32_t step_bits)
      : size_bits_(size_bits), step_bits_(step_bits) {}

  uint32_t size_bits_;
  uint32_t step_bits_;  // between a team's threads
};

}  // namespace logaddexp::cuda
