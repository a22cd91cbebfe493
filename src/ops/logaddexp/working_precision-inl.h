// Brackets the result in lanes wider than its type T: the first stage of correct rounding, and for
// the 16-bit types, in double lanes, the second too.
#if defined(LOGADDEXP_OPS_LOGADDEXP_WORKING_PRECISION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGADDEXP_WORKING_PRECISION_INL_H
#undef LOGADDEXP_OPS_LOGADDEXP_WORKING_PRECISION_INL_H
#else
#define LOGADDEXP_OPS_LOGADDEXP_WORKING_PRECISION_INL_H
#endif

#include "math/bracket-inl.h"
#include "math/exp-inl.h"
#include "math/formula-inl.h"
#include "math/polynomial-inl.h"
#include "ops/logaddexp/constants.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::sum::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// The term is 2 atanh(s), s = t / (2 + t) in [0, 1/3]. With 1 / t = base^distance as a ratio
// 2^n p / q, one division serves the exponential and the logarithm: s = q / (2^(n + 1) p + q).
//
//   step           relative error, in u        term's sensitivity   product at t = 0, its largest
//   even, odd      in t: 0.72                  1 down to 0.72       0.72
//   p, q           in t: 1.5                   likewise             1.5
//   s              2: divisor and quotient     1 up to 1.09         2
//   series         1.1                         1                    1.1
//   r, in float    in t: 0.02 + 1.05 distance  1 down to 0.72       0.02 + 1.05 distance
//   r, in double   in t: 0.4 + 2.2 distance    likewise             234, as distance < 106
//
// r's share comes from rounding the distance and ln 2. The total is under 5.4 + 1.06 distance in
// float and 240 in double, and the two fits' errors come on top. The sum and each end are rounded
// too, by 2 u |sum| together, and 2.1 u is strictly beyond that.
template <class T, Base kBase, class V>
struct WorkingPrecision {
  using Real = Lane<V>;
  using Fit = RationalFit<Real, kBase>;
  static constexpr bool kIsFloat = sizeof(Real) == 4;

  static constexpr double kErrorPerDistance = kIsFloat ? 1.06 * kUnit<Real> : 0;
  static constexpr double kError =
      Fit::kExpError + Fit::kAtanhError + (kIsFloat ? 5.4 : 240) * kUnit<Real>;

  // s is scaled by 2^kShift where T reaches as low as the lanes do. At the lowest gap the factor is
  // then infinite, and s is 0.
  static constexpr int kShift =
      Format<T>::kMinExponent == Format<Real>::kMinExponent
          ? static_cast<int>(-kLowestGap<T, Base::two>) - kExponentBias<Real>
          : 0;

  // 2 atanh(s) < 2.08 s
  static constexpr double kErrorPerS =
      kError * 2.081 * Fit::kAtanh[0] * kPowerOfTwo<double, -kShift>;
  static constexpr double kErrorPerSize = kShift == 0 ? kErrorPerS : 0x1p-21;

  LOGADDEXP_INLINE void start(V x, V y) {
    V distance = capped_magnitude(x - y, -kLowestGap<T, kBase>);
    Reduced<V> reduced = reduce<kBase, kExponentBias<Real> + 1 - kShift>(distance);
    larger = larger_of(x, y);
    r = reduced.r;
    factor = decode_power(reduced.encoded_n);
    constexpr double kLeastGrowth = kErrorPerS / kErrorPerSize;
    if constexpr (kIsFloat) {
      growth = mul_add(distance, V(kLeastGrowth * kErrorPerDistance / kError), V(kLeastGrowth));
    }
  }

  static constexpr int kSteps = 2;
  LOGADDEXP_INLINE void step(Step<0>) {
    V square = r * r;
    V even = horner<Fit::kExpEven>(square);
    V odd = horner<Fit::kExpOdd>(square);
    V q = neg_mul_add(r, odd, even);
    V small_q = kShift == 0 ? q : q * V(kPowerOfTwo<Real, -kShift>);
    s = q / mul_add(mul_add(r, odd, even), factor, small_q);
  }
  LOGADDEXP_INLINE void step(Step<1>) {
    // The addend keeps a tiny square from being subnormal, which is slow on Intel cores.
    V w = kShift == 0 ? s * s : mul_add(s, s, V(0x1p-100));
    sum = mul_add(s, horner<Fit::kAtanh, 0, 1 - kShift, -2 * kShift>(w), larger);
  }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    V size = s;
    if constexpr (kIsFloat) {
      // The floor is for the two roundings of a subnormal sum, if t can matter to it.
      size = kShift == 0 ? s * growth : mul_add(s, growth, capped_magnitude(s, 0x1p-126));
    }
    size = mul_add(size_of_sum(sum), V(2.1 * kUnit<Real> / kErrorPerSize), size);
    return around(sum, size, V(kErrorPerSize));
  }

  V larger;
  V r;
  V factor;  // 2^(n + 1 - kShift)
  V growth;  // the term's error over s kErrorPerSize
  V s;       // times 2^kShift
  V sum;
};

}  // namespace logaddexp::ops::sum::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
