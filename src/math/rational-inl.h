// The first stage of rounding to float32, in double lanes. Included once per target.

namespace logaddexp::math::LOGADDEXP_TARGET {

// The term is log(1 + t) = 2 atanh(s), s = t / (2 + t). With t = base^gap as a ratio 2^n p / q, one
// division serves the exponential and the logarithm: s = 2^(n - 1) p / (2^(n - 1) p + q).
//
// The term's relative error is that of the two approximations, plus the roundings of the gap and of
// ln 2, under 1.3 |gap| 2^-53 < 2^-45.8, plus a dozen other roundings of 2^-53: under 2^-45 in all.
// The sum and the ends are rounded too, by 2 2^-53 |sum| together. 3 2^-53 keeps each end strictly
// beyond the true result, so that a midpoint cannot hide behind a rounding to double.
template <Base kBase, class V>
struct ScreenSingle {
  using Grade = Screen<kBase>;
  static constexpr double kError = Grade::kExpError + Grade::kAtanhError + 0x1p-45;

  LOGADDEXP_INLINE void start(V x, V y) {
    Reduced<V> reduced = reduce<kBase, -1>(rounded_gap<float, kBase>(x, y));
    larger = larger_of(x, y);
    r = reduced.r;
    encoded_n = reduced.encoded_n;
  }

  static constexpr int kSteps = 2;
  LOGADDEXP_INLINE void step(Step<0>) {
    V square = r * r;
    V even = horner<Grade::kExpEven>(square);
    V odd = horner<Grade::kExpOdd>(square);
    V half_numerator = scale(mul_add(r, odd, even), encoded_n);
    s = half_numerator / (half_numerator + neg_mul_add(r, odd, even));
  }
  LOGADDEXP_INLINE void step(Step<1>) {
    sum = mul_add(s, horner<Grade::kAtanh, 0, 1>(s * s), larger);
  }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    constexpr double kErrorPerS = kError * 2.08 * Grade::kAtanh[0];  // 2 atanh(s) < 2.08 s
    // The cap keeps infinity from meeting infinity; far below it no term reaches a midpoint.
    V size = mul_add(lesser(magnitude(sum), V(0x1p64)), V(3 * 0x1p-53 / kErrorPerS), s);
    return {neg_mul_add(size, V(kErrorPerS), sum), mul_add(size, V(kErrorPerS), sum)};
  }

  V larger;
  V r;
  V encoded_n;
  V s;
  V sum;
};

}  // namespace logaddexp::math::LOGADDEXP_TARGET
