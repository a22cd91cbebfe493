// What a matrix product needs besides a sum's stages. Its terms are sums a + b, which a double does
// not hold.
#if defined(LOGADDEXP_OPS_LOGMATMULEXP_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGMATMULEXP_FORMULAS_INL_H
#undef LOGADDEXP_OPS_LOGMATMULEXP_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_LOGMATMULEXP_FORMULAS_INL_H
#endif

#include <cmath>
#include <cstdint>

#include "core/product.h"
#include "ops/logmatmulexp/op.h"
#include "ops/logsumexp/formulas-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

// Half of a term, to 2^-1074. The whole could overflow.
template <class V>
LOGADDEXP_INLINE Split<V> half_term(V a, V b) {
  Split<V> sum = two_sum(a * V(0.5), b * V(0.5));
  return {sum.high, if_less_or_zero(magnitude(sum.high), V(kInfinity), sum.low)};
}

// Of two such halves. It is `top` if the other is NaN.
template <class V>
LOGADDEXP_INLINE Split<V> higher(Split<V> half, Split<V> top) {
  return {greater(half.high, top.high), if_equal(half.high, top.high, greater(half.low, top.low),
                                                 if_less(top.high, half.high, half.low, top.low))};
}

// The difference of two terms, given their halves, to 3 u. Where its parts cancel, they are exact.
// Equal infinities have a gap of 0.
template <class V>
LOGADDEXP_INLINE V gap_between(Split<V> half, Split<V> top) {
  Split<V> lows = two_sum(half.low, -top.low);
  return V(2) * ((unless_equal(half.high, top.high, half.high - top.high) + lows.high) + lows.low);
}

// The least magnitude of a float64 entry that is within the tolerance, given its error in u. The
// margin covers the entry's own rounding.
template <class V>
LOGADDEXP_INLINE V least_entry(V error) {
  return error * V(1.004 * kUnit<double> / kProductTolerance);
}

// Whether a double-double stage's entry stands, although its terms were rounded. Each is
// off by u (|shift| + |gap|). Weighted by their shares, the gaps come to at most the entropy plus
// 1, and also to 1024 times the sum of the others. The rest is the stage's error and its
// floor.
LOGADDEXP_INLINE bool is_close_enough(double entry, double shift, double others,
                                      double log_length) {
  const double spread = lesser(1024 * others, log_length + 2);
  const double floor = lesser(others * 0x1p160, 0x1p-777);
  return !(magnitude(entry) < least_entry(magnitude(shift) + spread + floor));
}

// Whether each operand is a number of the result's type.
inline bool result_holds_operands(const core::Rows& product) {
  const DType type = product.dtype[core::Product::kEntries];
  const auto is_held = [&](DType operand) {
    return operand == type || core::size_of(operand) < core::size_of(type);
  };
  return is_held(product.dtype[core::Product::kA]) && is_held(product.dtype[core::Product::kB]);
}

// Then a sum of two is often a midpoint of that type, and exact. Any other term puts the entry
// above it. This moves the ends of the entry's bracket accordingly.
LOGADDEXP_INLINE void rise_above(double largest, bool has_others, double& first, double& second) {
  if (!std::isfinite(first)) return;
  first = has_others ? greater(first, std::nextafter(largest, HUGE_VAL)) : largest + 0.0;
  if (!has_others) second = first;
}

// The backward pass of a thin product. Its shift is half of the largest term, rounded. Beside a
// mask such as -1e30 that loses the other addend, so the gaps can have either sign. Any shift
// serves that leaves their powers' sum far from underflow and overflow.
template <bool kIsPrecise>
struct TermGradients
    : MapFormula<std::conditional_t<kIsPrecise, DoubleDouble, Rough>, Stage::rough> {
  static constexpr size_t kTotals = 1;
  static constexpr bool kKeepsPowers = true;
  static constexpr bool kHasAddends = true;
  static constexpr bool kMapsOnlyPowers = true;

  template <class V>
  struct Summary {
    V scale;
  };

  explicit TermGradients(const MapSetting& given)
      : TermGradients::MapFormula(given), length(given.length) {}

  template <class V>
  LOGADDEXP_INLINE static V value(V a, V b) {
    return mul_add(a, V(0.5), b * V(0.5));
  }

  template <class V>
  LOGADDEXP_INLINE static auto power(V a, V b, V shift) {
    constexpr Radix kRadix = kNatural;
    if constexpr (kIsPrecise) {
      return as_split(share<true>(gap_of(a, b, shift), V(0)));
    } else if (all_equal(lesser(magnitude(shift), V(0x1p14)), magnitude(shift))) {
      return Plain<RoughExp2, 660>::power(a + b, shift + shift, kRadix);  // no rounding shows
    } else {
      return Plain<RoughExp2, 660>::power(gap_of(a, b, shift), V(0), kRadix);
    }
  }

  template <class V>
  LOGADDEXP_INLINE static V gap_of(V a, V b, V shift) {
    Split<V> half = half_term(a, b);
    return lesser(V(300), V(2) * (unless_equal(half.high, shift, half.high - shift) + half.low));
  }

  template <class V, class Number>
  LOGADDEXP_INLINE static void add(Number* totals, const Term<V, Number>& term) {
    totals[0] = plus(totals[0], high_part(term.power));
  }

  template <class V>
  LOGADDEXP_INLINE Summary<V> summarise(const Split<V>* totals, V shift, V grad, V& is_sure) const {
    constexpr double kReach = kIsPrecise ? 0x1p64 : 0x1p380;  // below the power of a gap of 300
    V sum = if_equal(magnitude(shift), V(kInfinity), V(1), totals[0].high);
    is_sure = if_less(V(kReach), sum, V(0), if_less(sum, V(1 / kReach), V(0), V(1)));
    is_sure = if_less(V(0x1p900), magnitude(grad), V(0), is_sure);  // or its scale might overflow
    return {
        times_or_zero(unless_zero(is_sure, grad), inverse_of_sum(totals[0].high, shift, length))};
  }

  template <class V>
  LOGADDEXP_INLINE static Outputs<V> map(const Term<V>& term, const Summary<V>& row) {
    V gradient = times_or_zero(term.power, row.scale);
    return {gradient, gradient};
  }

  double length;
};

template <>
struct MapFormulas<LogMatMulExpBackward> {
  using Narrow = Stages<TermGradients<false>>;
  using Wide = Stages<TermGradients<true>>;

  template <int kLimbs, class Row>
  static void exactly(const Row& row, const MapSetting& /*setting*/) {
    using core::Product;
    const auto half = [&](int64_t i) {
      return half_term(row.read(Product::kA, i), row.read(Product::kB, i));
    };
    Split<double> top{-kInfinity, 0};
    for (int64_t i = 0; i < row.length(); ++i) top = higher(half(i), top);
    Split<double> sum{0, 0};
    for (int64_t i = 0; i < row.length(); ++i) sum = plus(sum, std::exp(gap_between(half(i), top)));
    const double scale = quotient(row.read(Product::kEntries, 0), sum.high + sum.low);
    for (int64_t i = 0; i < row.length(); ++i) {
      const double gradient = times_or_zero(std::exp(gap_between(half(i), top)), scale);
      row.write(i, gradient, Product::kGradA);
      row.write(i, gradient, Product::kGradB);
    }
  }
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
