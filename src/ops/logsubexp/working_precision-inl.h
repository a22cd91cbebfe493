// The result in plain lanes: as it is for the `fast` mode, and bracketed for the first stage of
// correct rounding and, in double lanes, the second stage of the 16-bit types.
#if defined(LOGADDEXP_OPS_LOGSUBEXP_WORKING_PRECISION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGSUBEXP_WORKING_PRECISION_INL_H
#undef LOGADDEXP_OPS_LOGSUBEXP_WORKING_PRECISION_INL_H
#else
#define LOGADDEXP_OPS_LOGSUBEXP_WORKING_PRECISION_INL_H
#endif

#include <numbers>
#include <type_traits>

#include "math/bracket-inl.h"
#include "math/exp-inl.h"
#include "math/formula-inl.h"
#include "math/log-inl.h"
#include "ops/logsubexp/complement-inl.h"
#include "ops/logsubexp/constants.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::difference::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// The result is (x + k ln 2) + z log1p_ratio(s), with |r| <= 0.347 and |s| <= 0.172.
//
//   step    its absolute error, in u                                    the term's sensitivity
//   r       0.25 from one rounding; |r| if n = 0                        t / (1 - t)
//   P       1 from the last step, 0.55 r from the others; 0.6 if r < 0  2^n |r| / (1 - t)
//   z       one rounding: the lesser of |z| and 0.25                    1 / (1 + z)
//   ratio   1 from the last step, 3 |s| from the others; 0.9 if z > 0   |z|
//   ln 2    0.21                                                        |k|
//
// The largest product of the two, in each range of t. In the first it is divided by |term|.
//
//   t up to                    0.293   0.393   0.646   1
//   |term| up to               0.35    0.5     1.04
//   k                          0       -1      -1      -2 or less
//
//   r                          0.30    0.17    0.46    1
//   P                          0.36    0.17    0.42    0.72
//   z                          1.20    0.20    0.36    0.36
//   ratio                      1.29    0.38    0.45    0.45
//   ln 2                       0       0.21    0.21    0.21 |k|
//   total, over |term|         3.15    3.3     3.8     2.9
//   total, in its ULPs         3.15    2.26    1.9     1.7
//   x + k ln 2, in ULPs of S   0       1       1       1          as that sum is under 2 S
//
// The last rounding adds half an ULP, for at most 3.76 ULP of S and the two fits' errors.
template <class T, class V>
struct Plain {
  using Real = Lane<V>;
  // With that much to spare, the gap is rounded and the polynomials are shorter.
  static constexpr bool kIsWide = sizeof(Real) == 8 && sizeof(T) < 8;
  using Fit = std::conditional_t<kIsWide, WideFit,
                                 std::conditional_t<sizeof(Real) == 4, Float32Fit, Float64Fit>>;
  static constexpr double kFitError = 1.02 * (Fit::kExpm1Error + Fit::kAtanhError);
  static_assert(kIsWide || 3.76 + kFitError / kUnit<Real> < 4);

  static constexpr int kShift =
      Format<T>::kMinExponent == Format<Real>::kMinExponent ? kPlainShift<Real> : 0;

  LOGADDEXP_INLINE void start(V x, V y) {
    larger = x;
    if constexpr (kIsWide) {
      V gap = greater(-magnitude(x - y), V(kLowestGap<T, Base::e>));
      Reduced<V> reduced = reduce<Base::e, kExponentBias<Real>>(gap);
      factor = decode_power(reduced.encoded_n);
      r = reduced.r;
    } else {
      SplitPower<V> t = reduce_exactly<T, Base::e, kShift>(x, y);
      factor = t.factor;
      r = t.r.high + t.r.low;
    }
  }

  static constexpr int kSteps = 4;
  LOGADDEXP_INLINE void step(Step<0>) { p = horner<Fit::kExpm1>(r); }
  LOGADDEXP_INLINE void step(Step<1>) {
    Complement<kShift, V> complement(factor, r, p);
    z = neg_mul_add(complement.slope_times(r), p, complement.constant);
    factor = complement.factor;
    result = mul_add(complement.k, V(std::numbers::ln2_v<Real>), larger);
  }
  LOGADDEXP_INLINE void step(Step<2>) {
    // s is lost in the rounding of 1 - s well before it reaches this floor.
    V floored = kShift == 0 ? z * factor : z * greater(factor, V(0.125));
    s = floored / (floored + V(kPowerOfTwo<Real, kShift - 2>));
  }
  LOGADDEXP_INLINE void step(Step<3>) {
    result = mul_add(z * factor, log1p_ratio<Fit, 3 - kShift>(s), result);
  }

  LOGADDEXP_INLINE V finish() const { return result; }

  V larger;
  V r;
  V p;
  V factor;  // 2^(n + kShift), and then the Complement's
  V z;       // over factor 2^-(kShift - 3)
  V result;  // at first just x + k ln 2
  V s;
};

// Error of the bracketed sum, in u, besides the fits':
//   the term, as above          3.8 |term|
//   a rounded gap, and ln 2     (0.4 + 2.2 |gap|) |term| <= 234 |term|, in wide lanes only
//   x + k ln 2                  |term| + |sum|
//   the sum, and each end       2 |sum|
// |term| is taken as x - sum, whose error is far within the 0.1 |sum| that is allowed on top.
template <class T, class V>
struct WorkingPrecision : Plain<T, V> {
  using Sum = Plain<T, V>;
  static constexpr double kError = Sum::kFitError + (Sum::kIsWide ? 240 : 5) * kUnit<Lane<V>>;

  LOGADDEXP_INLINE Bracket<V> finish() const {
    V sum = Sum::finish();
    V size = mul_add(magnitude(sum), V(3.1 * kUnit<Lane<V>> / kError), this->larger - sum);
    // The floor is for the two roundings of a subnormal sum. The factor is 0 or above it.
    static_assert(Sum::kShift == 0 || 0x1p-126 * kError > 0x1p-148);
    if constexpr (Sum::kShift != 0) size = size + lesser(this->factor, V(0x1p-126));
    return around(sum, size, V(kError));
  }
};

}  // namespace logaddexp::ops::difference::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
