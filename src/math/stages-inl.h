// The first two stages of correct rounding to a T. Each finishes with a Bracket whose ends are
// ready to be narrowed. Included once per target.

namespace logaddexp::math::LOGADDEXP_TARGET {

template <class T, class V>
LOGADDEXP_INLINE Bracket<V> ends_to_narrow(Bracket<V> ends) {
  if constexpr (std::is_same_v<T, bfloat16>) {
    // Narrowing only cuts off. Ties may go either way, since the result is strictly inside.
    decltype(to_bits(ends.first)) half(0x8000U);
    return {from_bits(to_bits(ends.first) + half), from_bits(to_bits(ends.second) + half)};
  }
  return ends;
}

template <class T, Base kBase, class V>
struct FirstStage : Screen<T, kBase, V> {
  LOGADDEXP_INLINE Bracket<V> finish() const {
    return ends_to_narrow<T>(FirstStage::Screen::finish());
  }
};

// The T nearest to `a`, ties to even, as a double.
template <class T, class V>
LOGADDEXP_INLINE V round_to(V a) {
  using Bits = decltype(to_bits(a));
  V binade = from_bits(to_bits(a) & Bits(uint64_t{0x7ff} << 52));
  binade = lesser(greater(binade, V(kPowerOfTwo<double, Format<T>::kMinExponent>)), V(0x1p128));
  V rounder = binade * V(kRounder<double> * kPowerOfTwo<double, 1 - Format<T>::kPrecision>);
  return from_bits(to_bits((a + rounder) - rounder) | (to_bits(a) & Bits(Format<double>::kSign)));
}

template <class T, Base kBase, class V>
using SecondFormula = std::conditional_t<sizeof(T) == 2, Screen<T, kBase, V>, Refine<kBase, V>>;

// In double lanes.
template <class T, Base kBase, class V>
struct SecondStage : SecondFormula<T, kBase, V> {
  using Formula = SecondFormula<T, kBase, V>;

  LOGADDEXP_INLINE void start(V x, V y) {
    Formula::start(x, y);
    if constexpr (kBase == Base::two) smaller = lesser(x, y);
  }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    Bracket<V> ends = Formula::finish();
    if constexpr (kBase == Base::two) {
      // x == y gives x + 1, the only result that can be a tie. Rounding a sum of two T to double
      // first is harmless, since 53 >= 2 precision + 2.
      V doubled = this->larger + V(1);
      ends = {if_less(smaller, this->larger, ends.first, doubled),
              if_less(smaller, this->larger, ends.second, doubled)};
    }
    // These narrow by way of float, which must not round.
    if constexpr (sizeof(T) == 2) return {round_to<T>(ends.first), round_to<T>(ends.second)};
    return ends;
  }

  V smaller;
};

}  // namespace logaddexp::math::LOGADDEXP_TARGET
