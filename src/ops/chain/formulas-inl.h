// The arithmetic of a chain's sum. A probability is a Power: a double with an exponent of its own,
// so that it cannot underflow. One move of the forward recursion is
//   sum[j] = the sum over i of alpha[i] e^transition[i][j],   alpha'[j] = sum[j] e^emission[j].
// The terms are added in the order of i, so no bit depends on the width of a vector.
//
// Error. All terms are positive, so relative errors add along a path. If at most K moves lead into
// a state or out of it, each step adds, in u:
//   3   the power of the transition, or of the start
//   K   the multiply-adds
//   3   the power of the emission
//   1   the product
// The end adds 3 and, for S states, S more, and the logarithm 4. Dropped terms add under 2^-700.
// With K <= S, the total of n steps is within
//   E = (S + 10) (n + 1) u.
// The backward recursion shares each state's probability among the terms of its sum:
//   p(i, j) = alpha[i] e^transition[i][j] p'[j] / sum[j],   p[i] = the sum over j of p(i, j).
// Along a path these ratios telescope to its computed weight, which is off by 7 u a step, over the
// computed total. Each step adds K + 3 roundings, and a count one more. So a marginal or a count is
// within 3 E, relatively.
#if defined(LOGADDEXP_OPS_CHAIN_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_CHAIN_FORMULAS_INL_H
#undef LOGADDEXP_OPS_CHAIN_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_CHAIN_FORMULAS_INL_H
#endif

#include <cstdint>

#include "math/exp-inl.h"
#include "ops/chain/constants.h"
#include "ops/rows/stages-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::chain::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;
using row::LOGADDEXP_TARGET::kInfinity;

// mantissa 2^exponent. The mantissa is positive, and the exponent is an integer, or -inf for 0.
template <class V>
struct Power {
  V mantissa;
  V exponent;
};

// Exponents are exact up to 2^53. Suppose that no path gains more than kReach from its positive
// scores, and that the total is above -kReach. Then no path matters that meets a score under
// kLowestScore, or an exponent that was rounded. Other chains need the arithmetic of exact.h.
inline constexpr double kReach = 0x1p48;
inline constexpr double kLowestScore = -4 * kReach;

// Mantissas are brought back to [1, 2) after this many moves. A move multiplies the largest by
// under 2.1 S, so with S < 2^23 they stay under 2^100.
inline constexpr int64_t kMovesPerNormalisation = 4;

// A move that gives all its terms one exponent drops those under 2^(100 - 1022). It stands if no
// sum is under kLeastSum, so that a dropped term has a probability under 2^-762.
inline constexpr double kLeastSum = 0x1p-160;

// A move that gives each sum an exponent of its own at worst halves the least mantissa, so no sum
// is under 2^-166. This is the mantissa of a sum of nothing.
inline constexpr double kEmptySum = 0x1p-200;

// Smaller probabilities count as 0, which keeps subnormal numbers out of the backward recursion.
inline constexpr double kLeastProbability = 0x1p-800;

// Below every finite exponent. It can be subtracted from -inf, which -inf cannot.
inline constexpr double kLowestExponent = -0x1p1000;

// e^score, for a score of at most kReach. The mantissa is between 0.69 and 1.44. At 2^50 the
// multiple of ln 2 is chosen from a quotient that is off by 2^-5.5, so |r| < 0.36. Error, in u: 0.3
// in r, 0.2 in the fit, and 2.5 in Horner's rule.
template <class V>
LOGADDEXP_INLINE Power<V> power_of(V score) {
  Reduced<V> reduced = reduce<Base::e, 0>(greater(score, V(kLowestScore)));
  return {horner<Exp::kExp>(low_part_of_r<Base::e>(reduced.n, reduced.r)),
          if_equal(score, V(-kInfinity), score, reduced.n)};
}

// 2^k for an integer k <= 0, or 0 if that is not a normal number.
template <class V>
LOGADDEXP_INLINE V two_to(V k) {
  return decode_power(
      greater(k + V(kRounder<double> + kExponentBias<double>), V(kRounder<double>)));
}

// The power over 2^exponent, which is finite and at least its own.
template <class V>
LOGADDEXP_INLINE V aligned(Power<V> a, V exponent) {
  return a.mantissa * two_to(a.exponent - exponent);
}

template <class V>
LOGADDEXP_INLINE Power<V> product_of(Power<V> a, Power<V> b) {
  return {a.mantissa * b.mantissa, a.exponent + b.exponent};
}

template <class V>
LOGADDEXP_INLINE Power<V> normalised(Power<V> a) {
  V binade = row::LOGADDEXP_TARGET::binade_of(a.mantissa);
  return {from_bits(to_bits(a.mantissa) - to_bits(binade) + to_bits(V(1))),
          a.exponent + row::LOGADDEXP_TARGET::exponent_of_binade(binade)};
}

// 1, with a mantissa that takes this number into [1, 2).
template <class V>
LOGADDEXP_INLINE Power<V> unit_for(V number) {
  V binade = row::LOGADDEXP_TARGET::binade_of(number);
  return {from_bits(to_bits(V(0x1p1023)) - to_bits(binade)),
          row::LOGADDEXP_TARGET::exponent_of_binade(binade)};
}

template <class V>
LOGADDEXP_INLINE V unless_tiny(V probability) {
  return if_less_or_zero(V(kLeastProbability), probability, probability);
}

// Roundings may have taken the probability past 1.
template <class V>
LOGADDEXP_INLINE V marginal_of(V probability, V cotangent) {
  return unless_zero(probability, lesser(probability, V(1)) * cotangent);
}

// Of a power that is not 0, within 4 u: the mantissa's logarithm in base 2 is under 1, and is off
// by under 5 u.
LOGADDEXP_INLINE Split<double> logarithm_of(Power<double> a) {
  a = normalised(a);
  const double fraction =
      row::LOGADDEXP_TARGET::plain_logarithm<row::FineAtanh>(a.mantissa, 0.0).log2;
  return times(two_sum(a.exponent, fraction), Split<double>{Ln2<double>::kHigh, Ln2<double>::kLow});
}

}  // namespace logaddexp::ops::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
