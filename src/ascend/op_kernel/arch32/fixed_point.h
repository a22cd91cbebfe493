// Numbers for the scalar unit, with 32 bits before the point and up to 128 after it. The operands
// of an operation have the same length. Sums wrap, and everything else is cut off.
#ifndef LOGADDEXP_ARCH32_FIXED_POINT_H
#define LOGADDEXP_ARCH32_FIXED_POINT_H

#include "basics.h"

namespace logaddexp {
namespace ascend {

struct FixedPoint {
  static constexpr int32_t kMostLimbs = 5;
  static constexpr uint32_t kSign = 0x80000000U;

  __aicore__ inline FixedPoint(int32_t limb_count, uint32_t whole) : length(limb_count) {
    for (int32_t i = 0; i < length; ++i) limbs[i] = i == 0 ? whole : 0;
    LOGADDEXP_COUNT_SCALAR_OPERATIONS(2 * length);
  }

  __aicore__ inline bool is_negative() const { return limbs[0] >= kSign; }

  __aicore__ inline bool is_zero() const {
    uint32_t any = 0;
    for (int32_t i = 0; i < length; ++i) any |= limbs[i];
    LOGADDEXP_COUNT_SCALAR_OPERATIONS(2 * length);
    return any == 0;
  }

  __aicore__ inline void add(const FixedPoint& other, bool is_negated) {
    uint64_t carry = is_negated ? 1 : 0;
    for (int32_t i = length - 1; i >= 0; --i) {
      carry += uint64_t{limbs[i]} + (is_negated ? ~other.limbs[i] : other.limbs[i]);
      limbs[i] = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
    LOGADDEXP_COUNT_SCALAR_OPERATIONS(7 * length);
  }

  __aicore__ inline void negate() {
    const FixedPoint old = *this;
    *this = FixedPoint(length, 0);
    add(old, true);
  }

  // Returns whether it was negative. All that follows is for numbers that are not.
  __aicore__ inline bool drop_sign() {
    const bool was_negative = is_negative();
    if (was_negative) negate();
    return was_negative;
  }

  __aicore__ inline void multiply(const FixedPoint& other) {
    uint32_t product[2 * kMostLimbs];
    for (int32_t i = 0; i < length; ++i) product[length + i] = 0;
    for (int32_t i = length - 1; i >= 0; --i) {
      uint64_t carry = 0;
      for (int32_t j = length - 1; j >= 0; --j) {
        carry += uint64_t{limbs[i]} * other.limbs[j] + product[i + j + 1];
        product[i + j + 1] = static_cast<uint32_t>(carry);
        carry >>= 32;
      }
      product[i] = static_cast<uint32_t>(carry);
    }
    for (int32_t i = 0; i < length; ++i) limbs[i] = product[i + 1];
    LOGADDEXP_COUNT_SCALAR_OPERATIONS((8 * length + 6) * length);
  }

  __aicore__ inline void divide(uint32_t divisor) {
    uint64_t remainder = 0;
    for (int32_t i = 0; i < length; ++i) {
      const uint64_t dividend = remainder << 32 | limbs[i];
      limbs[i] = static_cast<uint32_t>(dividend / divisor);
      remainder = dividend % divisor;
    }
    LOGADDEXP_COUNT_SCALAR_OPERATIONS(7 * length);
  }

  // The 32 bits whose lowest has the weight 2^-place.
  __aicore__ inline uint32_t bits_at(int32_t place) const {
    if (place <= -32) return 0;
    const int32_t last = (place + 31) / 32;
    const uint64_t upper = last >= 1 && last <= length ? limbs[last - 1] : 0;
    const uint64_t lower = last < length ? limbs[last] : 0;
    LOGADDEXP_COUNT_SCALAR_OPERATIONS(12);
    return static_cast<uint32_t>((upper << 32 | lower) >> (32 * last - place));
  }

  // Or left, for a negative count.
  __aicore__ inline void shift_right(int32_t count) {
    const FixedPoint old = *this;
    for (int32_t i = 0; i < length; ++i) limbs[i] = old.bits_at(32 * i - count);
  }

  // The place of the leading bit, or for 0 one that is past the end.
  __aicore__ inline int32_t leading_place() const {
    int32_t place = 0;
    while (place < 32 * length && bits_at(place) == 0) place += 32;
    for (uint32_t bits = bits_at(place); bits > 1; bits >>= 1) --place;
    return place;
  }

  // The float with these bits, times 2^scale.
  __aicore__ static inline FixedPoint from_float(int32_t limb_count, uint32_t bits, int32_t scale) {
    const auto exponent = static_cast<int32_t>(bits >> 23 & 0xff);
    FixedPoint result(limb_count, (bits & 0x7fffff) | (exponent != 0 ? 0x800000 : 0));
    result.shift_right((exponent != 0 ? 150 - exponent : 149) - scale);
    if (bits >= kSign) result.negate();
    return result;
  }

  // The bits of the float nearest to this over 2^scale.
  __aicore__ inline uint32_t to_float(int32_t scale) const {
    if (is_zero()) return 0;
    const int32_t last = least(leading_place() + scale + 23, 149);
    return (static_cast<uint32_t>(149 - last) << 23) + (bits_at(last - scale + 1) + 1) / 2;
  }

  int32_t length;
  uint32_t limbs[kMostLimbs] = {};  // highest first
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_FIXED_POINT_H
