// From two operands to a small argument for the exponential:
//   logaddexp(x, y) = larger + log(1 + base^gap),   gap = -|x - y|,   base^gap = 2^n base^r.
// Included once per target, by pair-inl.h. V is float, double or a vector of them.

namespace logaddexp::math::LOGADDEXP_TARGET {

// A formula is an object that goes through start(x, y), then step(Step<k>) for each k below kSteps,
// then finish(). Vector code takes a whole block through each of those before the next, because a
// processor overlaps short chains of dependent operations far better than long ones.
template <int>
struct Step {};

// What a stage of correct rounding finishes with: the ends of an error interval. The true result
// rounds to a T between theirs, so if both narrow to the same T, that is the answer.
template <class V>
struct Bracket {
  V first;
  V second;
};

// The unevaluated sum high + low.
template <class V>
struct Split {
  V high;
  V low;
};

// NaN if either operand is.
template <class V>
LOGADDEXP_INLINE V larger_of(V x, V y) {
  return nan_or(x, greater(x, y));
}

// Below this gap the term is at most a quarter of T's smallest subnormal, and no longer matters.
// Infinite and NaN gaps are raised to it too, so special values need no path of their own: a
// vanishing term is added to the larger operand, which also turns -0 into +0.
template <class T, Base kBase>
constexpr double kLowestGap = (Format<T>::kMinExponent - Format<T>::kPrecision - 2) *
                              (kBase == Base::e ? Ln2<double>::kHigh : 1);

// For the error of a sum. The cap keeps infinity from meeting infinity; far below it no term
// reaches a midpoint.
template <class V>
LOGADDEXP_INLINE V capped_magnitude(V sum) {
  return lesser(magnitude(sum), V(0x1p64));
}

template <class T, Base kBase, class V>
LOGADDEXP_INLINE Split<V> exact_gap(V x, V y) {
  // The gap is the sum of these two. It is not positive, so the lesser has the larger magnitude,
  // and in that order the error of a sum takes only two more operations.
  V bottom = lesser(x, y);
  V minus_top = -greater(x, y);
  V big = lesser(bottom, minus_top);
  V small = greater(bottom, minus_top);
  V high = big + small;
  V lowest(kLowestGap<T, kBase>);
  return {greater(high, lowest), if_less_or_zero(lowest, high, small - (high - big))};
}

// For formulas that work in their type's own precision: the polynomials, and a power of two that
// scales t to keep it normal wherever it matters. Nothing then underflows but the result itself,
// which is more accurate and, on Intel cores, much faster.
template <class Real, Base kBase>
using PlainGrade = std::conditional_t<sizeof(Real) == 4, Single<kBase>, Double<kBase>>;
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
LOGADDEXP_INLINE V remainder(V a, V n) {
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
  return {n, encoded_n, remainder<kBase>(gap, n)};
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

}  // namespace logaddexp::math::LOGADDEXP_TARGET
