// s = t / (2 + t) as a sum of two doubles, and the two formulas that make the term 2 atanh(s) of
// it: accurate float64, and the second stage of rounding to float32. Included once per target.
//
// The reduction and the quotient are carried to about 2^-85. What remains is each polynomial's own
// error and the rounding in its tail, the Horner steps done in plain doubles. A tail that starts at
// c[k] x^k is off by at most 0.6 of its own ULP, times x^k.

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

// kShift keeps the smallest t normal, with its low part.
template <class T, class Grade, Base kBase, int kShift, class V>
struct SplitQuotient {
  LOGADDEXP_INLINE void start(V x, V y) {
    Split<V> gap = exact_gap<T, kBase>(x, y);
    Reduced<V> reduced = reduce<kBase, kExponentBias<double> + kShift>(gap.high);
    larger = larger_of(x, y);
    r = {reduced.r, low_part_of_r<kBase>(reduced.n, gap.low)};
    factor = decode_power(reduced.encoded_n);
  }

  LOGADDEXP_INLINE void step(Step<0>) {
    Split<V> rough = split_horner<Grade::kExp, Grade::kExpLow>(r.high);
    V correction = kBase == Base::e ? r.low : r.low * V(Ln2<double>::kHigh);
    power = {rough.high, mul_add(rough.high, correction, rough.low)};
  }
  LOGADDEXP_INLINE void step(Step<1>) {
    V weight = two_to_n();
    V divisor = mul_add(weight, power.high, V(2));
    V divisor_low = mul_add(weight, power.low, mul_add(weight, power.high, V(2) - divisor));
    V inverse = V(1) / divisor;
    V high = power.high * inverse;
    V excess = neg_mul_add(high, divisor, power.high) + power.low;
    quotient = {high, neg_mul_add(high, divisor_low, excess) * inverse};
  }

  // For where t only corrects the leading t / 2, so that a floor on n can prevent underflow.
  LOGADDEXP_INLINE V two_to_n() const {
    if constexpr (kShift == 0) return factor;
    return greater(factor, V(kPowerOfTwo<double, kShift - 120>)) * V(kPowerOfTwo<double, -kShift>);
  }

  V larger;
  Split<V> r;
  V factor;           // 2^(n + kShift)
  Split<V> power;     // t / 2^n
  Split<V> quotient;  // s / 2^n
};

constexpr int kFloat64Shift = 200;

// Accurate float64: under 1 ULP of S. The term is its leading part plus a tail of 3.9% at most. Its
// relative error, in units u = 2^-53, is 0.06 from the exponential's tail, 0.07 from taking 1 + w
// for the slope of atanh, and 3.9% of 4.8 from rounding this tail: 0.8 in its polynomial, and 1
// each in w and in three multiply-adds. The sum is rounded once.
template <Base kBase, class V>
struct AccurateDouble : SplitQuotient<double, Faithful<kBase>, kBase, kFloat64Shift, V> {
  using Grade = Faithful<kBase>;
  static_assert(0.32 + (Grade::kExpError + Grade::kAtanhError) / kUnit<double> + 0.5 < 1);

  static constexpr int kSteps = 3;
  using AccurateDouble::SplitQuotient::step;
  LOGADDEXP_INLINE void step(Step<2>) {
    V q = this->quotient.high;
    V s = q * this->two_to_n();
    V w = s * s;
    V high = q;
    V slope_part = this->quotient.low;
    V low = slope_part;
    if constexpr (kBase == Base::two) {
      constexpr double kFirst = Grade::kAtanh[0];
      constexpr double kFirstLow = Grade::kAtanhLow[0];
      high = q * V(kFirst);
      slope_part = slope_part * V(kFirst);
      low = mul_add(q, V(kFirstLow), mul_sub(q, V(kFirst), high)) + slope_part;
    }
    lead = high * this->factor;
    tail = mul_add(w, mul_add(q, horner<Grade::kAtanh, 1>(w), slope_part), low);
  }

  // Knuth's two-sum, with the errors kept scaled so that a subnormal result is rounded only once.
  LOGADDEXP_INLINE V finish() const {
    V up(kPowerOfTwo<double, kFloat64Shift - 1>);
    V down(kPowerOfTwo<double, 1 - kFloat64Shift>);
    V sum = mul_add(lead, down, this->larger);
    V added = sum - this->larger;
    V error = mul_add(this->larger - (sum - added), up, neg_mul_add(added, up, lead));
    V low = mul_add(tail, this->factor, error);
    return mul_add(greater(low, V(-0x1p300)), down, sum);  // low is NaN if the sum is not finite
  }

  // lead + tail factor is the term, times 2^(kFloat64Shift - 1).
  V lead;
  V tail;
};

// The second stage for float32. Each of the two tails is off by 2^-71.2 of the term at most. Half
// of the atanh tail's error comes from ignoring the low part of w, (9 + 5 |gap|) u w at most; since
// w falls like base^(2 gap), that matters most at gap 0.
//
// Adding the term's high part is exact where it cancels, so the sum's two roundings and the one in
// each end come to 3 u |sum|; 4 u keeps the ends strictly beyond the true result.
template <Base kBase, class V>
struct Refine : SplitQuotient<float, Refined<kBase>, kBase, 0, V> {
  using Grade = Refined<kBase>;
  static constexpr double kError = 0x1p-70 + Grade::kExpError + Grade::kAtanhError;

  static constexpr int kSteps = 3;
  using Refine::SplitQuotient::step;
  LOGADDEXP_INLINE void step(Step<2>) {
    Split<V> s{this->quotient.high * this->factor, this->quotient.low * this->factor};
    V w = s.high * s.high;
    V w_low = mul_add(s.high + s.high, s.low, mul_sub(s.high, s.high, w));
    Split<V> series = split_horner<Grade::kAtanh, Grade::kAtanhLow>(w, w_low);
    V high = s.high * series.high;
    V error = mul_sub(s.high, series.high, high);
    half_term = {high, mul_add(s.high, series.low, mul_add(s.low, series.high, error))};
  }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    V sum = mul_add(half_term.low, V(2), mul_add(half_term.high, V(2), this->larger));
    V size = mul_add(capped_magnitude(sum), V(2 * kUnit<double> / kError), half_term.high);
    return {neg_mul_add(size, V(2 * kError), sum), mul_add(size, V(2 * kError), sum)};
  }

  Split<V> half_term;
};

}  // namespace logaddexp::math::LOGADDEXP_TARGET
