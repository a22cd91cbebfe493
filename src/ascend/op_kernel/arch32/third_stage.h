// The last stage, for one pair on the scalar unit. It uses integers only, so floats are their bits.
#ifndef LOGADDEXP_ARCH32_THIRD_STAGE_H
#define LOGADDEXP_ARCH32_THIRD_STAGE_H

#include "constants.h"
#include "fixed_point.h"

namespace logaddexp {
namespace ascend {

constexpr uint32_t kMinusOne = 0xbf800000U;

__aicore__ inline FixedPoint ln_2(int32_t length) {
  FixedPoint constant(length, 0);
  for (int32_t i = 0; i < length; ++i) constant.limbs[i] = ln2_limb(i);
  return constant;
}

__aicore__ inline FixedPoint log2_e(int32_t length) {
  FixedPoint constant(length, 0);
  for (int32_t i = 0; i < length; ++i) constant.limbs[i] = log2e_limb(i);
  return constant;
}

// (a - b) 2^scale, which is not negative. The operands may wrap, so long as the difference fits.
__aicore__ inline FixedPoint difference(int32_t length, uint32_t a, uint32_t b, int32_t scale) {
  FixedPoint result = FixedPoint::from_float(length, a, scale);
  result.add(FixedPoint::from_float(length, b, scale), true);
  return result;
}

// 1 - z / first + z^2 / (first (first + 1)) - ..., with z = size or -size, and size < 0.75.
__aicore__ inline FixedPoint alternating_series(const FixedPoint& size, bool is_negative,
                                                uint32_t first) {
  FixedPoint sum(size.length, 1);
  FixedPoint term = sum;
  for (uint32_t n = 0; !term.is_zero(); ++n) {
    term.multiply(size);
    term.divide(first + n);
    sum.add(term, !is_negative && n % 2 == 0);
  }
  return sum;
}

// mantissa 2^-exponent.
struct Excess {
  FixedPoint mantissa;
  int32_t exponent;
};

// base^(smaller - c) - (1 - base^(larger - c)), for a c next to the result. It has the sign of
// result - c. Both parts are about the term, and are scaled to about 1. Then the error is under 2^8
// of the last bit.
template <Base kBase>
__aicore__ inline Excess excess_with(int32_t length, uint32_t c, uint32_t larger,
                                     uint32_t smaller) {
  // The first part is 2^-k e^-f, with |f| < 0.35.
  FixedPoint f = difference(length, c, smaller, 0);
  if constexpr (kBase == Base::e) f.multiply(log2_e(length));
  const uint32_t k = f.limbs[0] + (f.limbs[1] >> 31);
  f.limbs[0] -= k;
  const bool is_negative = f.drop_sign();
  f.multiply(ln_2(length));
  Excess excess{alternating_series(f, is_negative, 1), static_cast<int32_t>(k)};

  // The second is a (1 - a / 2 + ...), with a = (c - larger) ln(base).
  FixedPoint scaled = difference(length, c, larger, excess.exponent);
  if constexpr (kBase == Base::two) scaled.multiply(ln_2(length));
  FixedPoint a = scaled;
  a.shift_right(excess.exponent);
  scaled.multiply(alternating_series(a, false, 2));
  excess.mantissa.add(scaled, true);
  return excess;
}

// To `right_bits` bits: from 64 if those do, or else from 128, which leave an error under 2^-119 of
// the term. No pair of floats is known to come near that.
template <Base kBase>
__aicore__ inline Excess excess_over(uint32_t c, uint32_t x, uint32_t y, int32_t right_bits) {
  const bool is_x_larger =
      (x & y) >= FixedPoint::kSign ? x < y : static_cast<int32_t>(x) > static_cast<int32_t>(y);
  for (int32_t length = 3;; length = FixedPoint::kMostLimbs) {
    const Excess excess = excess_with<kBase>(length, c, is_x_larger ? x : y, is_x_larger ? y : x);
    FixedPoint size = excess.mantissa;
    size.drop_sign();
    if (length == FixedPoint::kMostLimbs || size.leading_place() <= 64 - 8 - right_bits)
      return excess;
  }
}

// For a result under 2^-26, which is then its own excess over 0.
template <Base kBase>
__aicore__ inline uint32_t decide_float32(uint32_t x, uint32_t y) {
  if (kBase == Base::two && x == kMinusOne && y == kMinusOne) return 0;
  Excess excess = excess_over<kBase>(0, x, y, 15);
  FixedPoint& mantissa = excess.mantissa;
  const bool is_negative = mantissa.drop_sign();
  if constexpr (kBase == Base::two) mantissa.multiply(log2_e(mantissa.length));
  return mantissa.to_float(excess.exponent) | (is_negative ? FixedPoint::kSign : 0);
}

// A float that rounds to the 16-bit result, which is next to the number of kBits bits that is
// nearest to `near`.
template <Base kBase, int kBits>
__aicore__ inline uint32_t decide_16_bits(uint32_t x, uint32_t y, uint32_t near) {
  constexpr uint32_t kSpacing = 1U << (24 - kBits);
  const uint32_t grid = (near + kSpacing / 2) / kSpacing * kSpacing;
  // x + 1, the only result that can be a tie, or 0.
  if (kBase == Base::two && x == y) return x == kMinusOne ? 0 : grid;
  // The result is above either operand, however small the term.
  const bool is_operand = grid << 1 == 0 ? x << 1 == 0 || y << 1 == 0 : x == grid || y == grid;
  const bool is_below = !is_operand && excess_over<kBase>(grid, x, y, 1).mantissa.is_negative();
  if (grid << 1 == 0) return is_below ? FixedPoint::kSign : 0;
  return is_below == (grid >= FixedPoint::kSign) ? grid + 1 : grid - 1;
}

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_THIRD_STAGE_H
