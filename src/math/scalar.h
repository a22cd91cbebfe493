// The operations that the arithmetic in math/ and ops/ is written in, for a single lane.
// cpu/simd/lanes-inl.h has the same ones for vectors, so one formula gives the same bits in both.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define LOGADDEXP_INLINE __device__ __forceinline__
#define LOGADDEXP_RARE inline __device__ __noinline__
#define LOGADDEXP_TABLE static __device__ const
#define LOGADDEXP_ANYWHERE __host__ __device__
#define LOGADDEXP_NO_UNROLL _Pragma("unroll 1")
#else
#define LOGADDEXP_INLINE inline __attribute__((always_inline))
#define LOGADDEXP_RARE inline __attribute__((noinline))
#define LOGADDEXP_TABLE alignas(64) inline constexpr
#define LOGADDEXP_ANYWHERE
#define LOGADDEXP_NO_UNROLL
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

template <class Real, size_t kSize, class Bits>
requires std::is_unsigned_v<Bits> LOGADDEXP_INLINE Real look_up(const Real (&table)[kSize],
                                                                Bits index) {
  return table[index % kSize];
}

// The two doubles at twice the index.
LOGADDEXP_INLINE void look_up_pair(const double* table, uint64_t index, double& first,
                                   double& second) {
  first = table[2 * index];
  second = table[2 * index + 1];
}

// a 2^floor(b), for b above -2000.
LOGADDEXP_INLINE double times_power_of_two(double a, double b) {
  return std::isnan(b) ? b : std::ldexp(a, static_cast<int>(std::floor(b < 2000 ? b : 2000)));
}

// a = mantissa 2^exponent, with the mantissa in [1, 2). For 0 they are 1 and -inf, and the mantissa
// of a negative number is NaN.
LOGADDEXP_INLINE double exponent_of(double a) { return std::logb(a); }
LOGADDEXP_INLINE double mantissa_of(double a) {
  return a > 0 ? std::scalbn(a, -std::ilogb(a)) : a == 0 ? 1 : NAN;
}

// a * b + c, a * b - c and c - a * b, rounded once. The error bounds depend on that.
LOGADDEXP_INLINE float mul_add(float a, float b, float c) { return std::fma(a, b, c); }
LOGADDEXP_INLINE double mul_add(double a, double b, double c) { return std::fma(a, b, c); }
LOGADDEXP_INLINE float mul_sub(float a, float b, float c) { return mul_add(a, b, -c); }
LOGADDEXP_INLINE double mul_sub(double a, double b, double c) { return mul_add(a, b, -c); }
LOGADDEXP_INLINE float neg_mul_add(float a, float b, float c) { return mul_add(-a, b, c); }
LOGADDEXP_INLINE double neg_mul_add(double a, double b, double c) { return mul_add(-a, b, c); }

LOGADDEXP_INLINE float magnitude(float a) { return std::abs(a); }
LOGADDEXP_INLINE double magnitude(double a) { return std::abs(a); }

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

template <class T>
concept Scalar = std::is_arithmetic_v<T>;

template <class T>
requires std::is_arithmetic_v<T> LOGADDEXP_INLINE bool all_equal(T a, T b) { return a == b; }

// These two return `b` if either operand is NaN.
template <Scalar T>
LOGADDEXP_INLINE T greater(T a, T b) {
  return a > b ? a : b;
}
template <Scalar T>
LOGADDEXP_INLINE T lesser(T a, T b) {
  return a < b ? a : b;
}

// The lesser of |a| and the cap, which NaN gives too. Vectors of doubles may exceed the cap by
// 2^-20 of it.
template <Scalar T>
LOGADDEXP_INLINE T capped_magnitude(T a, double cap) {
  return lesser(magnitude(a), static_cast<T>(cap));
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
LOGADDEXP_INLINE T if_equal(T a, T b, T yes, T no) {
  return a == b ? yes : no;
}
template <Scalar T>
LOGADDEXP_INLINE T if_equal_or_zero(T a, T b, T yes) {
  return a == b ? yes : T{0};
}
template <Scalar T>
LOGADDEXP_INLINE T unless_equal(T a, T b, T otherwise) {
  return a == b ? T{0} : otherwise;
}
template <Scalar T>
LOGADDEXP_INLINE T unless_zero(T a, T otherwise) {
  return a == 0 ? T{0} : otherwise;
}
template <Scalar T>
LOGADDEXP_INLINE T nan_or(T a, T otherwise) {
  return std::isnan(a) ? a : otherwise;
}

}  // namespace logaddexp::math
