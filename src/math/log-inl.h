// log(1 + z) = 2 atanh(s),   s = z / (2 + z),   atanh(s) = s A(w),   w = s^2.
// A Fit's kAtanh is the polynomial A, divided by ln(base).
#if defined(LOGADDEXP_MATH_LOG_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_MATH_LOG_INL_H
#undef LOGADDEXP_MATH_LOG_INL_H
#else
#define LOGADDEXP_MATH_LOG_INL_H
#endif

#include "math/format.h"
#include "math/polynomial-inl.h"
#include "math/target.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::math::LOGADDEXP_TARGET {

// 2^kExponent log(1 + z) / z, which leaves z as a factor for one last multiply-add, and is far less
// sensitive to s than the logarithm is. With A = a + w Q,
//   log(1 + z) / z = (1 - s) A = a + s ((s - w) Q - a).
template <class Fit, int kExponent, class V>
LOGADDEXP_INLINE V log1p_ratio(V s) {
  constexpr Lane<V> kFirst = Fit::kAtanh[0] * kPowerOfTwo<Lane<V>, kExponent>;
  V w = s * s;
  V inner = mul_add(s - w, horner<Fit::kAtanh, 1, kExponent>(w), V(-kFirst));
  return mul_add(s, inner, V(kFirst));
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
