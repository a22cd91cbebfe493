// The derivatives of a sum and of a scan, in base e. They come from gaps and the unrounded sum.
#if defined(LOGADDEXP_OPS_LOGSUMEXP_DERIVATIVES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGSUMEXP_DERIVATIVES_INL_H
#undef LOGADDEXP_OPS_LOGSUMEXP_DERIVATIVES_INL_H
#else
#define LOGADDEXP_OPS_LOGSUMEXP_DERIVATIVES_INL_H
#endif

#include <cmath>

#include "ops/logsumexp/sums-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

constexpr Radix kNatural = radix_of(Base::e);

// 0 times anything is 0.
template <class V>
LOGADDEXP_INLINE V product(V a, V b) {
  return unless_zero(a, unless_zero(b, a * b));
}

template <class V>
LOGADDEXP_INLINE V quotient(V a, V b) {
  return unless_zero(a, a / b);
}

// e^(x - shift) / 2^exponent, from the exact gap, to 2.2 u. A weight can come between the halves.
template <class V>
LOGADDEXP_INLINE Halves<V> wide_power(V x, V shift, V exponent) {
  Split<V> gap = zero_if_equal(x, shift, two_sum(x, -shift));
  V high = lesser(V(8000), greater(V(-8000), gap.high));
  V low = if_equal_or_zero(high, gap.high, gap.low);
  V rounder(kRounder<double>);
  V n = mul_add(high, V(Log2OfE::kHigh), rounder) - rounder;
  V r = mul_sub(high, V(Log2OfE::kHigh), n) +
        mul_add(high, V(Log2OfE::kLow), low * V(Log2OfE::kHigh));
  V k = lesser(V(2044), greater(V(-2044), n - exponent));
  V biased(kRounder<double> + kExponentBias<double>);
  V encoded_half = mul_add(k, V(0.5), biased);
  return {horner<FineExp2::kExp2>(r) * if_less_or_zero(V(-2044), k, decode_power(encoded_half)),
          decode_power((k - (encoded_half - biased)) + biased)};
}

// e^(x - shift), well enough for float64 or only for float32.
template <bool kPrecise, class V>
LOGADDEXP_INLINE V share(V x, V shift) {
  if constexpr (kPrecise) {
    Halves<V> halves = wide_power(x, shift, V(0));
    return halves.first * halves.second;
  } else {
    constexpr Radix kRadix = kNatural;  // device code cannot refer to the host's
    return tied_power<Rough>(x, shift, kRadix);
  }
}

template <class V>
struct WeightedGradients {
  V of_value;
  V of_weight;
};

template <class V>
LOGADDEXP_INLINE WeightedGradients<V> weighted_gradients(V x, V weight, V shift, V exponent,
                                                         V factor, V grad) {
  Halves<V> halves = wide_power(x, shift, exponent);
  V first = product(halves.first, factor);
  return {product(product(first, weight) * halves.second, grad),
          product(first * halves.second, grad)};
}

// False if weights cancelled too far for this stage.
template <class Stage>
LOGADDEXP_INLINE bool normalise(const Sum<double>& sum, int64_t length, const Setting& setting,
                                Normaliser& result) {
  if (!setting.is_weighted) {
    // A sum of -inf may have counted its padding, or nothing.
    const bool is_empty = sum.shift == -kInfinity && !std::isnan(sum.rest.high);
    result = {sum.shift, 0,
              1 / (is_empty ? static_cast<double>(length) : sum.lead + sum.rest.high)};
    return true;
  }
  int exponent = 0;
  const double mantissa = std::frexp(sum.rest.high, &exponent);
  result = {sum.shift, static_cast<double>(exponent), 1 / mantissa};
  return if_trusted<Stage>(sum, setting, std::is_base_of_v<SplitStage, Stage> ? 0x1p55 : 0x1p26,
                           1.0, 0.0) != 0;
}

// A scan's step multiplies its sum by `kept`, and adds `added`. The derivative of result j by value
// i is then added[i] kept[i + 1] ... kept[j] / sum[j].
template <class V>
struct ScanStep {
  V kept;
  V added;
};

template <bool kPrecise, class V>
LOGADDEXP_INLINE ScanStep<V> scan_step(V value, V before, V after) {
  V power = share<kPrecise>(lower_of_step(value, before, after), after);
  return {one_if_equal(before, after, power), if_equal(before, after, power, V(1))};
}

// A carry adds up a row's tangents or cotangents, so it could overflow where no result does. The
// products below are linear, and so the largest elements can go through apart, scaled down.
struct Parts {
  static constexpr double kLeastLarge = 0x1p900;
  static constexpr double kScale = 0x1p100;

  LOGADDEXP_INLINE static Parts of(double element) {
    return magnitude(element) < kLeastLarge ? Parts{element, 0} : Parts{0, element / kScale};
  }

  // A tangent of the result is a mean of those given, so only rounding could make it overflow.
  LOGADDEXP_INLINE double whole(bool is_mean) const {
    const double sum = small + large * kScale;
    return is_mean && std::isinf(sum) && std::isfinite(large) ? std::copysign(kLargest, sum) : sum;
  }

  double small;
  double large;
};

// One element of the Jacobian's product with a tangent. The carry starts as 0.
template <class V>
LOGADDEXP_INLINE V push_forward(V& carry, V tangent, ScanStep<V> step, V sum) {
  carry = product(carry, step.kept) + product(tangent, step.added);
  return quotient(carry, sum);
}

// Likewise with its transpose, from the last element to the first.
template <class V>
LOGADDEXP_INLINE V pull_back(V& carry, V cotangent, ScanStep<V> step, V sum) {
  V total = carry + quotient(cotangent, sum);
  carry = product(total, step.kept);
  return product(total, step.added);
}

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
