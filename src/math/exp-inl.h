// From two operands to a small argument for the exponential:
//   gap = -|x - y|,   t = base^gap = 2^n base^r,   |r| <= log_base(2) / 2.
#if defined(LOGADDEXP_MATH_EXP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_MATH_EXP_INL_H
#undef LOGADDEXP_MATH_EXP_INL_H
#else
#define LOGADDEXP_MATH_EXP_INL_H
#endif

#include "core/base.h"
#include "math/constants.h"
#include "math/format.h"
#include "math/split-inl.h"
#include "math/target.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::math::LOGADDEXP_TARGET {

// NaN if either operand is.
template <class V>
LOGADDEXP_INLINE V larger_of(V x, V y) {
  return nan_or(x, greater(x, y));
}

// Below this gap t is at most a quarter of T's smallest subnormal, and no longer matters. Infinite
// and NaN gaps are raised to it too.
template <class T, Base kBase>
constexpr double kLowestGap = (Format<T>::kMinExponent - Format<T>::kPrecision - 2) *
                              (kBase == Base::e ? Ln2<double>::kHigh : 1);

// `a`, or 0 where the gap is no higher than that. Masked data lies there, and Intel cores are slow
// to underflow.
template <class T, Base kBase, class V>
LOGADDEXP_INLINE V unless_lowest(V gap, V a) {
  return if_less_or_zero(V(kLowestGap<T, kBase>), gap, a);
}

template <class T, Base kBase, class V>
LOGADDEXP_INLINE Split<V> exact_gap(V x, V y) {
  // The gap is the sum of these two. It is not positive, so the lesser has the larger magnitude.
  V bottom = lesser(x, y);
  V minus_top = -greater(x, y);
  Split<V> gap = fast_two_sum(lesser(bottom, minus_top), greater(bottom, minus_top));
  return {greater(gap.high, V(kLowestGap<T, kBase>)), unless_lowest<T, kBase>(gap.high, gap.low)};
}

// In lanes with no more range than the result, t is scaled by 2^kPlainShift, which keeps it normal
// wherever it matters. Nothing then underflows but the result itself, which is more accurate and,
// on Intel cores, much faster.
template <class Real>
constexpr int kPlainShift = Format<Real>::kPrecision + 8;

// Adding this rounds to an integer, which lands in the lowest bits of the sum.
template <class Real>
constexpr Real kRounder = Real{1.5} * kPowerOfTwo<Real, Format<Real>::kPrecision - 1>;

template <class V>
struct Reduced {
  V n;
  V encoded_n;  // kRounder + n + kShift
  V r;          // gap - n log_base(2), exactly, but for the low part of ln 2
};

// a - n log_base(2), but for the low part of ln 2.
template <Base kBase, class V>
LOGADDEXP_INLINE V less_multiple(V a, V n) {
  if constexpr (kBase == Base::e) return neg_mul_add(n, V(Ln2<Lane<V>>::kHigh), a);
  return a - n;
}

// `gap` may have either sign here.
//
// r is exact: it is under 1/2 (at most 1/2 in base 2), and if n is not 0 then both gap and
// n Ln2::kHigh are multiples of 2^-(precision + 1).
template <Base kBase, int kShift, class V>
LOGADDEXP_INLINE Reduced<V> reduce(V gap) {
  V rounder(kRounder<Lane<V>> + kShift);
  V encoded_n = kBase == Base::e ? mul_add(gap, V(Ln2<Lane<V>>::kInverse), rounder) : gap + rounder;
  V n = encoded_n - rounder;
  return {n, encoded_n, less_multiple<kBase>(gap, n)};
}

// What `r` lacks: the low parts of the gap and of ln 2.
template <Base kBase, class V>
LOGADDEXP_INLINE V low_part_of_r(V n, V gap_low) {
  if constexpr (kBase == Base::e) return neg_mul_add(n, V(Ln2<Lane<V>>::kLow), gap_low);
  return gap_low;
}

// 2^k, given kRounder + k + kExponentBias. The result must be a normal number, here and in scale().
template <class V>
LOGADDEXP_INLINE V decode_power(V encoded_k) {
  return from_bits(shift_left<Format<Lane<V>>::kPrecision - 1>(to_bits(encoded_k)));
}

// a 2^k, given kRounder + k.
template <class V>
LOGADDEXP_INLINE V scale(V a, V encoded_k) {
  return from_bits(to_bits(a) + to_bits(decode_power(encoded_k)));
}

// t 2^kShift = factor base^(r.high + r.low), from the exact gap. At the lowest the factor is 0.
template <class V>
struct SplitPower {
  V factor;
  Split<V> r;
};

template <class T, Base kBase, int kShift, class V>
LOGADDEXP_INLINE SplitPower<V> reduce_exactly(V x, V y) {
  Split<V> gap = exact_gap<T, kBase>(x, y);
  Reduced<V> reduced = reduce<kBase, kExponentBias<Lane<V>> + kShift>(gap.high);
  return {unless_lowest<T, kBase>(gap.high, decode_power(reduced.encoded_n)),
          {reduced.r, low_part_of_r<kBase>(reduced.n, gap.low)}};
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
