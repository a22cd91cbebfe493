// The four floating-point formats, and scalar conversions between them.
#pragma once

#include <cstdint>

#include "logaddexp/types.h"
#include "math/scalar.h"

namespace logaddexp::math {

template <class BitsType, int kPrecisionBits, int kSmallestNormalExponent>
struct Layout {
  using Bits = BitsType;
  static constexpr int kPrecision = kPrecisionBits;  // the hidden bit included
  static constexpr int kMinExponent = kSmallestNormalExponent;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
};

template <class T>
struct Format;
template <>
struct Format<float16> : Layout<uint16_t, 11, -14> {};
template <>
struct Format<bfloat16> : Layout<uint16_t, 8, -126> {};
template <>
struct Format<float> : Layout<uint32_t, 24, -126> {};
template <>
struct Format<double> : Layout<uint64_t, 53, -1022> {};

template <class Real>
constexpr Real power_of_two(int exponent) {
  Real power = 1;
  for (; exponent > 0; --exponent) power *= 2;
  for (; exponent < 0; ++exponent) power /= 2;
  return power;
}

template <class Real, int kExponent>
constexpr Real kPowerOfTwo = power_of_two<Real>(kExponent);

LOGADDEXP_INLINE uint16_t to_bits(float16 a) { return a.bits; }
LOGADDEXP_INLINE uint16_t to_bits(bfloat16 a) { return a.bits; }

// Exact, like every widening.
LOGADDEXP_INLINE float widen(float a) { return a; }
LOGADDEXP_INLINE float widen(bfloat16 a) { return from_bits(uint32_t{a.bits} << 16); }
LOGADDEXP_INLINE float widen(float16 a) {
  const uint32_t sign = (a.bits & 0x8000U) << 16;
  const uint32_t rest = a.bits & 0x7fffU;
  if (rest < 0x0400) {
    return from_bits(sign | to_bits(static_cast<float>(static_cast<int>(rest)) * 0x1p-24F));
  }
  const uint32_t added_bias = rest < 0x7c00 ? 127 - 15 : 255 - 31;
  return from_bits(sign | ((rest << 13) + (added_bias << 23)));
}

// To nearest, ties to even, except that bfloat16 is cut off: its callers round first.
template <class T>
T narrow(float a);

template <>
LOGADDEXP_INLINE float narrow<float>(float a) {
  return a;
}

template <>
LOGADDEXP_INLINE bfloat16 narrow<bfloat16>(float a) {
  return {static_cast<uint16_t>(to_bits(a) >> 16)};
}

template <>
LOGADDEXP_INLINE float16 narrow<float16>(float a) {
  const float size = magnitude(a);
  const uint32_t bits = to_bits(size);
  uint32_t rest = 0x7e00 | (bits >> 13 & 0x3ff);  // NaN, with its payload
  if (size < 0x1p-14F) {
    rest = to_bits(size + 0.5F) - to_bits(0.5F);  // the last place of 0.5 is a subnormal's, 2^-24
  } else if (size >= 0x1p16F) {
    rest = 0x7c00;
  } else if (size < 0x1p16F) {
    rest = (bits - ((127U - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
  }
  return {static_cast<uint16_t>((to_bits(a) >> 16 & 0x8000) | rest)};
}

}  // namespace logaddexp::math
