// The `fast` mode, for float32 and float64: within 4 ULP of S. Included once per target.

namespace logaddexp::math::LOGADDEXP_TARGET {

// With t = base^gap and s = t / (2 + t) in [0, 1/3],
//   log(1 + t) = 2 atanh(s) = t (1 - s) atanh(s) / s.
// That is left as two factors, t and the rest, so that one fused multiply-add finishes the job.
//
// Relative error of their exact product, in units u = 2^-precision:
//   t     1.15 from Horner's rule (its last step, and |r| / base^r times the error of the one
//         before), and from r 0.25 if n is 0, else 0.75 in base e and 0.52 in base 2; all times the
//         term's sensitivity to t, which falls from 1 to 0.72 as t rises to 1;
//   rest  1 + 2 / (2 + t) in s, times a sensitivity that rises from 0 to 0.42;
//         1.3 s from the inner steps; 1 from the last.
// The sum is largest at t = 0.71, where n leaves 0. Both polynomials' errors come on top, u is at
// most one ULP of the term, and the last rounding adds half an ULP.
//
// The worst pair known is off by 2.80 ULP: (-0x1.fffffep-7, -0x1.5010f6p-6), float32, base 2.
template <Base kBase, class V>
struct Fast {
  using Real = Lane<V>;
  using Grade = PlainGrade<Real, kBase>;
  static constexpr double kRoundings = kBase == Base::e ? 3.35 : 3.17;
  static_assert(kRoundings + (Grade::kExpError + Grade::kAtanhError) / kUnit<Real> + 0.5 < 4);

  static constexpr int kShift = kPlainShift<Real>;

  // The rounded gap only chooses n. Then r = (bottom - n log_base(2)) - top, whose first difference
  // is about top + r. That is exact if top is in [-7, 0]. Above, it is off by the share of r
  // counted in the table, and by 2 u top; below, by u |top|. Those two are within the 3.5 u |top|
  // that S then has to spare.
  //
  // The difference could always round to top, so r at most doubles. It leaves the polynomial's
  // interval only by an error that S dwarfs, and t stays within 1.
  LOGADDEXP_INLINE void start(V x, V y) {
    V bottom = lesser(x, y);
    V top = greater(x, y);
    Reduced<V> reduced = reduce<kBase, kShift>(greater(bottom - top, V(kLowestGap<Real, kBase>)));
    r = remainder<kBase>(bottom, reduced.n) - top;
    if constexpr (kBase == Base::e) r = low_part_of_r<kBase>(reduced.n, r);
    r = greater(r, V(-1));  // where the gap was raised
    encoded_n = reduced.encoded_n;
    larger = larger_of(x, y);
  }

  static constexpr int kSteps = 1;
  LOGADDEXP_INLINE void step(Step<0>) {
    power = scale(horner<Grade::kExp>(r), encoded_n);
    // s is lost in the rounding of 1 - s well before it reaches this floor of 2^-(kShift + 1).
    s = greater(power, V(1)) / (power + V(kPowerOfTwo<Real, kShift + 1>));
  }

  // The rest is (1 - s) (a + w P) = a + s ((s - w) P - a).
  LOGADDEXP_INLINE V finish() const {
    constexpr Real kFirst = Grade::kAtanh[0] * kPowerOfTwo<Real, -kShift>;
    V w = s * s;
    V inner = mul_add(s - w, horner<Grade::kAtanh, 1, -kShift>(w), V(-kFirst));
    return mul_add(power, mul_add(s, inner, V(kFirst)), larger);
  }

  V larger;
  V r;
  V encoded_n;
  V power;  // t 2^kShift
  V s;
};

}  // namespace logaddexp::math::LOGADDEXP_TARGET
