// The derivatives of logaddexp, in either base: with t = base^gap, they are 1 / (1 + t) for the
// larger operand and t / (1 + t) for the smaller. Included once per target.

namespace logaddexp::math::LOGADDEXP_TARGET {

// t in the lanes' own precision, from the exact gap. Its relative error, in units u = 2^-precision,
// is 1.15 from Horner's rule, 0.25 from rounding r, and the polynomial's own.
template <Base kBase, class V>
struct Power {
  using Real = Lane<V>;
  using Grade = PlainGrade<Real, kBase>;
  static_assert(1.4 + Grade::kExpError / kUnit<Real> < 1.5);

  static constexpr int kShift = kPlainShift<Real>;

  LOGADDEXP_INLINE void start(V x, V y) {
    Split<V> gap = exact_gap<Real, kBase>(x, y);
    Reduced<V> reduced = reduce<kBase, kShift>(gap.high);
    r = reduced.r + low_part_of_r<kBase>(reduced.n, gap.low);
    encoded_n = reduced.encoded_n;
    one = nan_or(x, nan_or(y, V(kPowerOfTwo<Real, kShift>)));
  }

  static constexpr int kSteps = 1;
  LOGADDEXP_INLINE void step(Step<0>) { power = scale(horner<Grade::kExp>(r), encoded_n); }

  // 0 if an operand is infinite, and NaN if one is NaN.
  LOGADDEXP_INLINE V finish() const { return power / one; }

  V r;
  V encoded_n;
  V one;    // 2^kShift, or NaN if an operand is
  V power;  // t 2^kShift
};

template <class V>
struct Partials {
  V x;
  V y;
};

// Each derivative is a quotient of its own, so the small one keeps its digits. It is no more
// sensitive to t than t itself, and the sum and the division add u each: under 3.5 u, or one more
// rounding to a subnormal. Operands that compare equal, infinities too, share evenly.
template <Base kBase, class V>
struct Weights : Power<kBase, V> {
  LOGADDEXP_INLINE void start(V x, V y) {
    Weights::Power::start(x, y);
    difference = x - y;  // NaN for equal infinities, so neither is less
  }

  LOGADDEXP_INLINE Partials<V> finish() const {
    V of_x = if_less(difference, V(0), this->power, this->one);
    V of_y = if_less(V(0), difference, this->power, this->one);
    V total = of_x + of_y;
    return {of_x / total, of_y / total};
  }

  V difference;
};

// grad times a weight, for another u. A weight of 0 masks even an infinite grad.
template <class V>
LOGADDEXP_INLINE V weighted(V grad, V weight) {
  V finite = greater(V(-1), lesser(V(1), grad));  // NaN stays
  return if_less(V(0), weight, grad, finite) * weight;
}

// What narrows to the T nearest `a`: narrowing to bfloat16 only cuts off.
template <class T, class V>
LOGADDEXP_INLINE V ready_to_narrow(V a) {
  if constexpr (std::is_same_v<T, bfloat16>) {
    using Bits = decltype(to_bits(a));
    Bits odd = lesser(to_bits(a) & Bits(0x10000U), Bits(1U));
    return nan_or(a, from_bits(to_bits(a) + Bits(0x7fffU) + odd));
  } else {
    return a;
  }
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
