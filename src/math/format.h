// Constants of the floating-point formats, and scalar conversions between them.
#pragma once

#include <cstdint>

#include "core/dtype.h"
#include "math/scalar.h"

namespace logaddexp::math {

using core::Format;

template <class Real>
constexpr Real power_of_two(int exponent) {
  Real power = 1;
  for (; exponent > 0; --exponent) power *= 2;
  for (; exponent < 0; ++exponent) power /= 2;
  return power;
}

template <class Real, int kExponent>
constexpr Real kPowerOfTwo = power_of_two<Real>(kExponent);

// The relative error of one rounding, which the error bounds call u.
template <class Real>
constexpr double kUnit = kPowerOfTwo<double, -Format<Real>::kPrecision>;

template <class Real>
constexpr int kExponentBias = 1 - Format<Real>::kMinExponent;

LOGADDEXP_INLINE uint16_t to_bits(float16 a) { return a.bits; }
LOGADDEXP_INLINE uint16_t to_bits(bfloat16 a) { return a.bits; }

// Exact, like every widening.
LOGADDEXP_INLINE double widen(double a) { return a; }
LOGADDEXP_INLINE float widen(float a) { return a; }
LOGADDEXP_INLINE float widen(bfloat16 a) { return from_bits(uint32_t{a.bits} << 16); }
LOGADDEXP_INLINE float widen(float16 a) {
#ifdef __CUDA_ARCH__
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(a.bits));
  return wide;
#else
  const uint32_t sign = (a.bits & 0x8000U) << 16;
  const uint32_t rest = a.bits & 0x7fffU;
  if (rest < 0x0400) {
    return from_bits(sign | to_bits(static_cast<float>(static_cast<int>(rest)) * 0x1p-24F));
  }
  const uint32_t added_bias = rest < 0x7c00 ? 127 - 15 : 255 - 31;
  return from_bits(sign | ((rest << 13) + (added_bias << 23)));
#endif
}

template <class T>
using Widened = decltype(widen(T{}));

// What the hardware's conversion does: to nearest, ties to even, except that bfloat16 is cut off.
// Callers allow for that first.
template <class T>
LOGADDEXP_INLINE T demote(float a);

template <>
LOGADDEXP_INLINE float demote<float>(float a) {
  return a;
}

template <>
LOGADDEXP_INLINE bfloat16 demote<bfloat16>(float a) {
  return {static_cast<uint16_t>(to_bits(a) >> 16)};
}

// bits / 2^count, to nearest, ties to even.
LOGADDEXP_INLINE uint32_t shift_rounding(uint32_t bits, uint32_t count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

// In integers, like the next one, so that the caller's rounding mode plays no part.
template <>
LOGADDEXP_INLINE float16 demote<float16>(float a) {
#ifdef __CUDA_ARCH__
  float16 rounded;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(rounded.bits) : "f"(a));
  return rounded;
#else
  const uint32_t size = to_bits(a) & 0x7fffffff;
  uint32_t rest = 0;
  if (size > 0x7f800000) {
    rest = 0x7e00 | (size >> 13 & 0x3ff);  // NaN, with its payload
  } else if (size >= to_bits(0x1p16F)) {
    rest = 0x7c00;
  } else if (size >= to_bits(0x1p-14F)) {
    rest = shift_rounding(size - ((127U - 15) << 23), 13);
  } else if (size >= to_bits(0x1p-25F)) {
    rest = shift_rounding((size & 0x7fffff) | 0x800000, 126 - (size >> 23));
  }
  return {static_cast<uint16_t>((to_bits(a) >> 16 & 0x8000) | rest)};
#endif
}

LOGADDEXP_INLINE bfloat16 nearest_bfloat16(float a) {
  const uint32_t bits = to_bits(a);
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return {static_cast<uint16_t>(is_nan ? bits >> 16 | 0x40 : shift_rounding(bits, 16))};
}

template <class T>
LOGADDEXP_INLINE T nearest(Widened<T> a) {
  if constexpr (std::is_same_v<T, bfloat16>) {
    return nearest_bfloat16(a);
  } else if constexpr (std::is_same_v<T, float16>) {
    return demote<T>(a);
  } else {
    return a;
  }
}

// To nearest. The 16-bit types go by way of float, which adds 2^-14 ULP at most.
template <class T>
LOGADDEXP_INLINE T round_from_double(double a) {
  return nearest<T>(static_cast<Widened<T>>(a));
}

}  // namespace logaddexp::math
