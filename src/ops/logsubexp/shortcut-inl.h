// A bracket for float32 from tables of 16 doubles, with no division: cheaper than the first stage
// where a table fits in registers. Its error does not shrink with the result, so it leaves small
// results in doubt.
#if defined(LOGADDEXP_OPS_LOGSUBEXP_SHORTCUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGSUBEXP_SHORTCUT_INL_H
#undef LOGADDEXP_OPS_LOGSUBEXP_SHORTCUT_INL_H
#else
#define LOGADDEXP_OPS_LOGSUBEXP_SHORTCUT_INL_H
#endif

#include <numbers>

#include "math/bracket-inl.h"
#include "math/exp-inl.h"
#include "math/polynomial-inl.h"
#include "ops/logsubexp/constants.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::difference::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// With n a multiple of 1/16, and j the first four bits of m,
//   1 - t = (1 - 2^n) - 2^n r P(r) = 2^k m,   m kInverses[j] = 1 + z,
//   term = k ln 2 + kLogs[j] + log(1 + z).
//
// Absolute error of the term, besides the fits':
//   the gap, ln 2 and r    3 u
//   the table's 2^n        47 u, as 1 - t > 0.021 unless n is 0
//   P and 1 - t            4 u. P's share of 1 - t is at most 1.02
//   the logarithm          3 u
//   k ln 2, and two sums   3 u |term| <= 312 u
// That is under 2^-44. Adding x, and each end, rounds by 2 u (|x| + |term|) more.
//
// Equal finite operands give k = -inf, and x < y gives m = NaN. Where x is infinite and the result
// is not NaN, only one end is, which leaves it in doubt.
template <class V>
struct Shortcut {
  static constexpr double kError = 0x1p-43 + 1.02 * Tables::kExpm1Error + Tables::kLog1pError;

  LOGADDEXP_INLINE void start(V x, V y) {
    V ln2(std::numbers::ln2);
    // Each greater() passes on a NaN. The inner one keeps (-inf, -inf) from making one.
    V gap = greater(V(-64), y - greater(V(-0x1p200), x));
    V rounder(kRounder<double> / 16);
    V encoded_n = mul_add(gap, V(Ln2<double>::kInverse), rounder);
    V n = encoded_n - rounder;
    V r = neg_mul_add(n, ln2, gap);
    V power = times_power_of_two(look_up(Tables::kPowers, to_bits(encoded_n)), n);
    V complement = neg_mul_add(power * r, horner<Tables::kExpm1>(r), V(1) - power);

    V m = mantissa_of(complement);
    auto j = shift_right<48>(to_bits(m));
    V z = mul_add(m, look_up(Tables::kInverses, j), V(-1));
    V coarse = mul_add(exponent_of(complement), ln2, look_up(Tables::kLogs, j));
    sum = x + mul_add(z, horner<Tables::kLog1p>(z), coarse);
    error = mul_add(magnitude(x), V(2.1 * kUnit<double>), V(kError));
  }

  static constexpr int kSteps = 0;

  LOGADDEXP_INLINE Bracket<V> finish() const { return {sum - error, sum + error}; }

  V sum;
  V error;
};

}  // namespace logaddexp::ops::difference::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
