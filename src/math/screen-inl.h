// Brackets the result in lanes wider than its type T: the first stage of correct rounding, and for
// the 16-bit types, in double lanes, the second too. Included once per target.

namespace logaddexp::math::LOGADDEXP_TARGET {

// The term is log(1 + t) = 2 atanh(s), s = t / (2 + t). With 1 / t = base^distance as a ratio
// 2^n p / q, one division serves the exponential and the logarithm: s = q / (2^(n + 1) p + q).
//
// The term's relative error is that of the two approximations plus, in units u = 2^-precision:
//   t       0.72 from the odd and even parts, 1.5 from p and q, and 0.4 + 2.2 distance from the
//           roundings of the distance and of ln 2 (in float, 0.02 + 1.05 distance); all times the
//           term's sensitivity to t, which falls from 1 to 0.72 as t rises to 1;
//   s       2, times a sensitivity that rises from 1 to 1.09;
//   series  1.1.
// The sum and each end are rounded too, by 2 u |sum| together. 2.1 u keeps the ends strictly beyond
// the true result, so that a midpoint of T cannot hide behind a rounding in the lanes.
template <class T, Base kBase, class V>
struct Screen {
  using Real = Lane<V>;
  static constexpr bool kIsFloat = sizeof(Real) == 4;
  using Grade = std::conditional_t<kIsFloat, SingleRatio<kBase>, DoubleRatio<kBase>>;

  // In double lanes the distance's share is too small to be worth following.
  static constexpr double kErrorPerDistance = kIsFloat ? 1.06 * kUnit<Real> : 0;
  static constexpr double kError =
      Grade::kExpError + Grade::kAtanhError + (kIsFloat ? 5.4 : 240) * kUnit<Real>;

  // s is scaled by 2^kShift where T reaches as low as the lanes do.
  static constexpr int kShift = Format<T>::kMinExponent == Format<Real>::kMinExponent ? 12 : 0;

  LOGADDEXP_INLINE void start(V x, V y) {
    V distance = lesser(magnitude(x - y), V(-kLowestGap<T, kBase>));
    Reduced<V> reduced = reduce<kBase, kExponentBias<Real> + 1 - kShift>(distance);
    larger = larger_of(x, y);
    r = reduced.r;
    factor = decode_power(reduced.encoded_n);
    if constexpr (kIsFloat) growth = mul_add(distance, V(kErrorPerDistance / kError), V(1));
  }

  static constexpr int kSteps = 2;
  LOGADDEXP_INLINE void step(Step<0>) {
    V square = r * r;
    V even = horner<Grade::kExpEven>(square);
    V odd = horner<Grade::kExpOdd>(square);
    V q = neg_mul_add(r, odd, even);
    V small_q = kShift == 0 ? q : q * V(kPowerOfTwo<Real, -kShift>);
    s = q / mul_add(mul_add(r, odd, even), factor, small_q);
  }
  LOGADDEXP_INLINE void step(Step<1>) {
    // The addend keeps a tiny square from being subnormal, which is slow on Intel cores.
    V w = kShift == 0 ? s * s : mul_add(s, s, V(0x1p-100));
    sum = mul_add(s, horner<Grade::kAtanh, 0, 1 - kShift, -2 * kShift>(w), larger);
  }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    // 2 atanh(s) < 2.08 s
    constexpr double kErrorPerS = kError * 2.081 * Grade::kAtanh[0] * kPowerOfTwo<double, -kShift>;
    // The floor is for the two roundings of a subnormal sum.
    constexpr double kFloor = 0x1p-148 / kErrorPerS;
    V size = s;
    if constexpr (kIsFloat) size = kShift == 0 ? s * growth : mul_add(s, growth, V(kFloor));
    size = mul_add(capped_magnitude(sum), V(2.1 * kUnit<Real> / kErrorPerS), size);
    return {neg_mul_add(size, V(kErrorPerS), sum), mul_add(size, V(kErrorPerS), sum)};
  }

  V larger;
  V r;
  V factor;  // 2^(n + 1 - kShift)
  V growth;  // the term's error over kError
  V s;       // times 2^kShift
  V sum;
};

}  // namespace logaddexp::math::LOGADDEXP_TARGET
