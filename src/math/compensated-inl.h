// The term log(1 + t) = 2 atanh(t / (2 + t)) as a sum of two doubles, and the two formulas made of
// it: accurate float64 and the second stage of correct rounding. Included once per target.
//
// The reduction, the quotient and the products are carried to about 2^-85. What remains is each
// polynomial's own error and the rounding in its tail, the Horner steps done in plain doubles.
// A tail that starts at c[k] x^k is off by at most 0.6 of its own ULP, times x^k; the atanh tail
// also ignores the low part of w. That is (9 + 2 |gap|) 2^-53 w at most, and since w falls like
// base^(2 gap), it matters most at gap 0. Relative to the term:
//                          Faithful    Refined
//   exp tail               2^-57.2     2^-71.2
//   atanh tail             2^-57.5     2^-72.2
//   low part of w          2^-58.1     2^-72.2

namespace logaddexp::math::LOGADDEXP_TARGET {

// Horner's rule that keeps the rounding error of each step whose coefficient has a low part.
// In both series a step's result is within a factor 2 of its coefficient, so their difference is
// exact.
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

template <class T, class Grade, Base kBase, int kShift, class V>
struct SplitTerm {
  LOGADDEXP_INLINE void start(V x, V y) {
    Split<V> gap = exact_gap<T, kBase>(x, y);
    Reduced<V> reduced = reduce<kBase, kShift + 1>(gap.high);
    larger = larger_of(x, y);
    r = {reduced.r, low_part_of_r<kBase>(reduced.n, gap.low)};
    encoded_n = reduced.encoded_n;
  }

  static constexpr int kSteps = 4;
  LOGADDEXP_INLINE void step(Step<0>) {
    Split<V> rough = split_horner<Grade::kExp, Grade::kExpLow>(r.high);
    V correction = kBase == Base::e ? r.low : r.low * V(Ln2<double>::kHigh);
    power = {rough.high, mul_add(rough.high, correction, rough.low)};
  }
  LOGADDEXP_INLINE void step(Step<1>) {
    // Where t only corrects the leading t / 2, a floor on n prevents underflow.
    constexpr double kFloor = kRounder<double> + (kShift + 1) - 120;
    two_to_n = scale(V(kPowerOfTwo<double, -kShift - 1>), greater(encoded_n, V(kFloor)));
    V divisor = mul_add(two_to_n, power.high, V(2));
    V divisor_low = mul_add(two_to_n, power.low, mul_add(two_to_n, power.high, V(2) - divisor));
    V inverse = V(1) / divisor;
    V high = power.high * inverse;
    V remainder = neg_mul_add(high, divisor, power.high) + power.low;
    quotient = {high, neg_mul_add(high, divisor_low, remainder) * inverse};
  }
  LOGADDEXP_INLINE void step(Step<2>) {
    V s = quotient.high * two_to_n;
    V w = s * s;
    V w_low = mul_add(s + s, quotient.low * two_to_n, mul_add(s, s, -w));
    series = split_horner<Grade::kAtanh, Grade::kAtanhLow>(w, w_low);
  }
  LOGADDEXP_INLINE void step(Step<3>) {
    V high = quotient.high * series.high;
    V error = mul_add(quotient.high, series.high, -high);
    V low = mul_add(quotient.high, series.low, mul_add(quotient.low, series.high, error));
    V factor = scale(V(1), encoded_n);
    term = {high * factor, low * factor};
  }

  V larger;
  Split<V> r;
  V encoded_n;     // of n + 1 + kShift
  Split<V> power;  // t / 2^n
  V two_to_n;
  Split<V> quotient;  // s / 2^n
  Split<V> series;    // atanh(s) / (s ln base)
  Split<V> term;      // times 2^kShift
};

constexpr int kFloat64Shift = 200;  // keeps the low part of the smallest term normal

// Accurate float64: under 1 ULP of S. The term is off by under 0.25 ULP, the sum is rounded once,
// and a subnormal result once more, which adds at most 0.25 ULP.
template <Base kBase, class V>
struct AccurateDouble : SplitTerm<double, Faithful<kBase>, kBase, kFloat64Shift, V> {
  static_assert(0x1.2p-56 + Faithful<kBase>::kExpError + Faithful<kBase>::kAtanhError < 0x1p-55);

  LOGADDEXP_INLINE V finish() const {
    V scaled = this->larger * V(kPowerOfTwo<double, kFloat64Shift>);
    Split<V> sum = two_sum(scaled, this->term.high);
    V result = (sum.high + (sum.low + this->term.low)) * V(kPowerOfTwo<double, -kFloat64Shift>);
    // An operand too large to scale is too large for the term to change.
    return if_less(magnitude(this->larger), V(0x1p64), result, this->larger);
  }
};

// The T nearest to a finite `a`, ties to even, as a double.
template <class T, class V>
LOGADDEXP_INLINE V round_to(V a) {
  using Bits = decltype(to_bits(a));
  V binade = greater(from_bits(to_bits(a) & Bits(uint64_t{0x7ff} << 52)),
                     V(kPowerOfTwo<double, Format<T>::kMinExponent>));
  V rounder = binade * V(kRounder<double> * kPowerOfTwo<double, 1 - Format<T>::kPrecision>);
  return from_bits(to_bits((a + rounder) - rounder) | (to_bits(a) & Bits(Format<double>::kSign)));
}

// The second stage, for finite pairs that the first left in doubt. Finishes with two values of T,
// in order, between which the correctly rounded result lies.
//
// larger + term.high is exact where it cancels, so the sum's two roundings and the one in each end
// come to 3 2^-53 |sum|; 2^-51 keeps the ends strictly beyond the true result.
template <class T, Base kBase, class V>
struct Refine : SplitTerm<T, Refined<kBase>, kBase, 0, V> {
  static constexpr double kError =
      0x1p-70 + Refined<kBase>::kExpError + Refined<kBase>::kAtanhError;

  LOGADDEXP_INLINE void start(V x, V y) {
    Refine::SplitTerm::start(x, y);
    if constexpr (kBase == Base::two) smaller = lesser(x, y);
  }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    V sum = (this->larger + this->term.high) + this->term.low;
    V error = mul_add(magnitude(sum), V(0x1p-51), this->term.high * V(kError));
    if constexpr (kBase == Base::two) {
      // x == y gives x + 1, the only result that can be a tie. Rounding a sum of two T to double
      // first is harmless, since 53 >= 2 precision + 2.
      sum = if_less(smaller, this->larger, sum, this->larger + V(1));
      error = if_less_or_zero(smaller, this->larger, error);
    }
    return {round_to<T>(sum - error), round_to<T>(sum + error)};
  }

  V smaller;
};

}  // namespace logaddexp::math::LOGADDEXP_TARGET
