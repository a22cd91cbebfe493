// The term log(1 + t), t = base^gap, in the lanes' own precision, and the two formulas made of it:
// the `fast` mode, and the first stage of rounding to 16 bits. Included once per target.

namespace logaddexp::math::LOGADDEXP_TARGET {

// With s = t / (2 + t) in [0, 1/3], log(1 + t) = 2 atanh(s) = t (1 - s) atanh(s) / s. The term is
// left as two factors, t and the rest, so that one fused multiply-add finishes the job.
//
// Relative error of their exact product, in units u = 2^-precision of the lanes:
//   t     1.15 from Horner's rule (its last step, and 0.6 |r| / base^r from the others), times the
//         term's sensitivity to t, which falls from 1 to 0.72 as t rises to 1;
//   rest  1 + 2 / (2 + t) in s, times a sensitivity that rises from 0 to 0.42;
//         1.3 s from the inner steps; 1 from the last.
// The sum is largest at t = 1: 0.83 + 0.70 + 0.44 + 1 < 3. Both polynomials' errors come on top.
template <class T, class Grade, class V>
struct PlainTerm {
  using Real = Lane<V>;
  static constexpr double kUnit = kPowerOfTwo<double, -Format<Real>::kPrecision>;
  static constexpr double kError = 3 * kUnit + Grade::kExpError + Grade::kAtanhError;

  // t is scaled by 2^kShift to keep it normal wherever it matters to a T. Nothing then underflows
  // but the result itself, which is more accurate and, on Intel cores, much faster.
  static constexpr int kShift =
      Format<T>::kMinExponent == Format<Real>::kMinExponent ? Format<Real>::kPrecision + 8 : 0;

  static constexpr int kSteps = 1;
  LOGADDEXP_INLINE void step(Step<0>) {
    power = scale(horner<Grade::kExp>(r), encoded_n);
    // s is lost in the rounding of 1 - s well before it reaches this floor of 2^-(kShift + 1).
    s = (kShift == 0 ? power : greater(power, V(1))) / (power + V(kPowerOfTwo<Real, kShift + 1>));
  }

  // The term over `power`, from (1 - s) (a + w P) = a + s ((s - w) P - a).
  LOGADDEXP_INLINE V rest() const {
    constexpr Real kFirst = Grade::kAtanh[0] * kPowerOfTwo<Real, -kShift>;
    V w = s * s;
    return mul_add(s, mul_add(s - w, horner<Grade::kAtanh, 1, -kShift>(w), V(-kFirst)), V(kFirst));
  }

  V larger;
  V r;
  V encoded_n;
  V power;  // t 2^kShift
  V s;
};

template <Base kBase, class V>
using FastTerm =
    PlainTerm<Lane<V>, std::conditional_t<sizeof(Lane<V>) == 4, Single<kBase>, Double<kBase>>, V>;

// The `fast` mode, for float32 and float64: within 4 ULP of S. Rounding r adds 0.25 u to the error
// in t, u is at most one ULP of the term, and the last rounding adds half an ULP.
template <Base kBase, class V>
struct Fast : FastTerm<kBase, V> {
  using Term = FastTerm<kBase, V>;
  static_assert(Term::kError / Term::kUnit + 0.25 * 0.72 + 0.5 < 4);

  LOGADDEXP_INLINE void start(V x, V y) {
    Split<V> gap = exact_gap<Lane<V>, kBase>(x, y);
    Reduced<V> reduced = reduce<kBase, Term::kShift>(gap.high);
    this->larger = larger_of(x, y);
    this->r = reduced.r + low_part_of_r<kBase>(reduced.n, gap.low);
    this->encoded_n = reduced.encoded_n;
  }

  LOGADDEXP_INLINE V finish() const { return mul_add(this->power, this->rest(), this->larger); }
};

// The first stage for float16 and bfloat16, in float lanes.
//
// Beside PlainTerm's error, t suffers u |gap| ln(base) from the rounding of the gap, and in base e
// 0.05 u |gap| + 0.02 u from that of ln 2. Widening `rest` by the error costs another u.
//
// Rounding is monotonic, so the two sums enclose the float nearest the true result. Either may be a
// midpoint of T with the true result just beyond it, so the end nearer zero breaks ties towards
// zero and the other end away from it.
template <class T, Base kBase, class V>
struct ScreenHalf : PlainTerm<T, Single<kBase>, V> {
  using Term = PlainTerm<T, Single<kBase>, V>;
  static constexpr double kErrorAtZero = Term::kError + 1.05 * Term::kUnit;
  static constexpr double kErrorPerGap = (kBase == Base::e ? 1.06 : 0.7) * Term::kUnit;

  LOGADDEXP_INLINE void start(V x, V y) {
    V gap = rounded_gap<T, kBase>(x, y);
    Reduced<V> reduced = reduce<kBase, Term::kShift>(gap);
    this->larger = larger_of(x, y);
    this->r = reduced.r;
    this->encoded_n = reduced.encoded_n;
    error = neg_mul_add(gap, V(kErrorPerGap), V(kErrorAtZero));
  }

  static constexpr int kSteps = 2;
  using Term::step;
  LOGADDEXP_INLINE void step(Step<1>) { rest = Term::rest(); }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    auto below = to_bits(mul_add(this->power, neg_mul_add(rest, error, rest), this->larger));
    auto above = to_bits(mul_add(this->power, mul_add(rest, error, rest), this->larger));
    // Ends of opposite signs narrow to different bits, whichever is taken for which.
    auto inner = lesser(below, above);
    auto outer = greater(below, above);
    if constexpr (std::is_same_v<T, bfloat16>) {
      using Bits = decltype(to_bits(rest));
      return {from_bits(inner + Bits(0x7fffU)), from_bits(outer + Bits(0x8000U))};
    } else {
      return {from_bits(inner) * V(1 - 0x1p-23), from_bits(outer) * V(1 + 0x1p-23)};
    }
  }

  V rest;
  V error;  // of the term, relative
};

}  // namespace logaddexp::math::LOGADDEXP_TARGET
