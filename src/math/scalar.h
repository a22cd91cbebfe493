// The operations that the arithmetic in this folder is written in, for a single lane.
// src/cpu/lanes-inl.h has the same ones for vectors, so one formula gives the same bits in both.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define LOGADDEXP_INLINE __device__ __forceinline__
#define LOGADDEXP_RARE inline __device__ __noinline__
#else
#define LOGADDEXP_INLINE inline __attribute__((always_inline))
#define LOGADDEXP_RARE inline __attribute__((noinline))
#endif

namespace logaddexp::math {

template <class V>
struct LaneOf {
  using Type = typename V::Lane;
};
template <class V>
requires std::is_arithmetic_v<V>
struct LaneOf<V> {
  using Type = V;
};
template <class V>
using Lane = typename LaneOf<V>::Type;

LOGADDEXP_INLINE uint32_t to_bits(float a) { return __builtin_bit_cast(uint32_t, a); }
LOGADDEXP_INLINE uint64_t to_bits(double a) { return __builtin_bit_cast(uint64_t, a); }
LOGADDEXP_INLINE float from_bits(uint32_t a) { return __builtin_bit_cast(float, a); }
LOGADDEXP_INLINE double from_bits(uint64_t a) { return __builtin_bit_cast(double, a); }

template <int kCount, class Bits>
LOGADDEXP_INLINE Bits shift_left(Bits a) {
  return a << kCount;
}

template <int kCount, class Bits>
LOGADDEXP_INLINE Bits shift_right(Bits a) {
  return a >> kCount;
}

// The nearest multiple of 2^-kBits.
template <int kBits>
LOGADDEXP_INLINE float round_to_bits(float a) {
  return static_cast<float>(std::nearbyint(static_cast<double>(a) * (1 << kBits)) / (1 << kBits));
}

LOGADDEXP_INLINE float look_up(const float (&table)[32], uint32_t index) {
  return table[index % 32];
}

// a * b + c, a * b - c and c - a * b, rounded once. The error bounds depend on that.
LOGADDEXP_INLINE float mul_add(float a, float b, float c) { return std::fma(a, b, c); }
LOGADDEXP_INLINE double mul_add(double a, double b, double c) { return std::fma(a, b, c); }
LOGADDEXP_INLINE double mul_sub(double a, double b, double c) { return mul_add(a, b, -c); }
LOGADDEXP_INLINE float neg_mul_add(float a, float b, float c) { return mul_add(-a, b, c); }
LOGADDEXP_INLINE double neg_mul_add(double a, double b, double c) { return mul_add(-a, b, c); }

LOGADDEXP_INLINE float magnitude(float a) { return std::abs(a); }
LOGADDEXP_INLINE double magnitude(double a) { return std::abs(a); }

template <class T>
concept Scalar = std::is_arithmetic_v<T>;

// These two return `b` if either operand is NaN.
template <Scalar T>
LOGADDEXP_INLINE T greater(T a, T b) {
  return a > b ? a : b;
}
template <Scalar T>
LOGADDEXP_INLINE T lesser(T a, T b) {
  return a < b ? a : b;
}

template <Scalar T>
LOGADDEXP_INLINE T if_less(T a, T b, T yes, T no) {
  return a < b ? yes : no;
}
template <Scalar T>
LOGADDEXP_INLINE T if_less_or_zero(T a, T b, T yes) {
  return a < b ? yes : T{0};
}
template <Scalar T>
LOGADDEXP_INLINE T nan_or(T a, T otherwise) {
  return std::isnan(a) ? a : otherwise;
}

}  // namespace logaddexp::math
