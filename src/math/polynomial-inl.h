// Horner's rule. Coefficients are listed from the constant term up.
#if defined(LOGADDEXP_MATH_POLYNOMIAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_MATH_POLYNOMIAL_INL_H
#undef LOGADDEXP_MATH_POLYNOMIAL_INL_H
#else
#define LOGADDEXP_MATH_POLYNOMIAL_INL_H
#endif

#include <cstddef>

#include "math/format.h"
#include "math/split-inl.h"
#include "math/target.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::math::LOGADDEXP_TARGET {

// 2^kExponent times the sum of kCoefficients[i] (2^kExponentOfX x)^(i - kFirst), from i = kFirst
// up.
template <const auto& kCoefficients, size_t kFirst = 0, int kExponent = 0, int kExponentOfX = 0,
          class V>
LOGADDEXP_INLINE V horner(V x) {
  constexpr auto kCoefficient = kCoefficients[kFirst] * kPowerOfTwo<Lane<V>, kExponent>;
  if constexpr (kFirst + 1 == sizeof(kCoefficients) / sizeof(kCoefficient)) {
    return V(kCoefficient);
  } else {
    return mul_add(horner<kCoefficients, kFirst + 1, kExponent + kExponentOfX, kExponentOfX>(x), x,
                   V(kCoefficient));
  }
}

// Keeps the rounding error of each step whose coefficient has a low part. Such a step's result must
// be within a factor 2 of its coefficient, so that their difference is exact.
//
// What remains is the rounding in the tail, the steps done in plain doubles. For our series, a tail
// that starts at c x^k is off by at most 0.6 ULP of c, times x^k.
template <const auto& kHigh, const auto& kLow, size_t kFirst = 0, class V, class... Low>
LOGADDEXP_INLINE Split<V> split_horner(V x, Low... x_low) {
  constexpr double kCoefficient = kHigh[kFirst];
  constexpr double kCoefficientLow = kLow[kFirst];
  constexpr bool kNextIsTail = kFirst + 1 == sizeof(kLow) / sizeof(double);
  Split<V> inner{x, x};
  if constexpr (kNextIsTail) {
    inner.high = horner<kHigh, kFirst + 1>(x);
  } else {
    inner = split_horner<kHigh, kLow, kFirst + 1>(x, x_low...);
  }
  V high = mul_add(inner.high, x, V(kCoefficient));
  V low = mul_add(inner.high, x, V(kCoefficient) - high);
  if constexpr (kCoefficientLow != 0) low = low + V(kCoefficientLow);
  if constexpr (!kNextIsTail) low = mul_add(inner.low, x, low);
  if constexpr (sizeof...(x_low) != 0) low = mul_add(inner.high, x_low..., low);
  return {high, low};
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
