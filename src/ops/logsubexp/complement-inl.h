// From t = 2^n e^r to a small argument for the logarithm, without the cancellation in 1 - t:
//
//   1 - t = (1 - 2^n) - 2^n r P(r)   P(r) = (e^r - 1) / r
//         = 2^k (1 + z)              0.707 <= 1 + z <= 1.415
//   term  = k ln 2 + log(1 + z)
#if defined(LOGADDEXP_OPS_LOGSUBEXP_COMPLEMENT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGSUBEXP_COMPLEMENT_INL_H
#undef LOGADDEXP_OPS_LOGSUBEXP_COMPLEMENT_INL_H
#else
#define LOGADDEXP_OPS_LOGSUBEXP_COMPLEMENT_INL_H
#endif

#include <numbers>

#include "math/exp-inl.h"
#include "math/format.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::difference::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// z = (constant - slope r P) factor 2^-(kShift - 3), where every part but P is exact.
//
// From n = -3 down, k is 0 and z is -t. There the formula is used as for n = -3, and the rest of
// 2^n is the factor. 2^kShift also keeps 1 - t normal where the gap is subnormal.
template <int kShift, class V>
struct Complement {
  using Real = Lane<V>;
  static constexpr Real kOne = kPowerOfTwo<Real, kShift>;

  // two_to_n is 2^(n + kShift), and P need only be roughly right.
  LOGADDEXP_INLINE Complement(V two_to_n, V r, V p)
      : factor(lesser(two_to_n, V(kOne / 8))), power_(greater(two_to_n, V(kOne / 8))) {
    using Bits = decltype(to_bits(r));
    constexpr int kMantissaBits = Format<Real>::kPrecision - 1;
    constexpr Real kIntegers = kPowerOfTwo<Real, kMantissaBits>;  // its lowest bit is worth 1
    constexpr Real kRootHalf = std::numbers::sqrt2_v<Real> / 2;

    V head = V(kOne) - power_;
    V rough = neg_mul_add(power_ * r, p, head);  // (1 - t) 2^kShift
    // The addend carries into the exponent from a mantissa of sqrt(2) up.
    Bits exponent =
        shift_right<kMantissaBits>(to_bits(rough) + Bits(to_bits(Real{1}) - to_bits(kRootHalf)));
    k = from_bits(exponent | Bits(to_bits(kIntegers))) -
        V(kIntegers + kExponentBias<Real> + kShift);
    inverse_ = from_bits(shift_left<kMantissaBits>(Bits(2 * kExponentBias<Real>) - exponent));
    constant = mul_add(head, inverse_, V(-1));
  }

  // The slope by itself can overflow.
  LOGADDEXP_INLINE V slope_times(V r) const { return power_ * r * inverse_; }

  V k;
  V constant;
  V factor;

 private:
  V power_;    // 2^(max(n, -3) + kShift)
  V inverse_;  // 2^-(k + kShift)
};

}  // namespace logaddexp::ops::difference::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
