// The powers e^gap, where a gap is (x - shift) / temperature. Where the difference could
// overflow, they go by half of it.
#if defined(LOGADDEXP_OPS_SOFTMAX_POWERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_SOFTMAX_POWERS_INL_H
#undef LOGADDEXP_OPS_SOFTMAX_POWERS_INL_H
#else
#define LOGADDEXP_OPS_SOFTMAX_POWERS_INL_H
#endif

#include <algorithm>
#include <cmath>

#include "ops/rows/map-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

inline bool is_power_of_two(double temperature) {
  int exponent = 0;
  return std::frexp(temperature, &exponent) == 0.5;
}

// In the lanes' own precision. For values up to float32, temperatures beyond 2^500 either way give
// the same results as those limits.
template <class Arithmetic, Stage kBound>
struct PlainPowers : MapFormula<Arithmetic, kBound> {
  explicit PlainPowers(const MapSetting& given)
      : PlainPowers::MapFormula(given),
        temperature(std::clamp(given.temperature, 0x1p-500, 0x1p500)),
        of_gaps{Log2OfE::kHigh / temperature, 0, LnOf2::kHigh * temperature, 0},
        of_half_gaps{2 * of_gaps.log2_high, 0, of_gaps.unit_high / 2, 0} {}

  template <class V>
  LOGADDEXP_INLINE static V half_difference(V x, V shift) {
    return mul_add(x, V(0.5), shift * V(-0.5));
  }

  // Its relative error is the stage's own, plus error_of_gap(). It is NaN for equal infinities.
  template <class V>
  LOGADDEXP_INLINE V untied_power(V x, V shift) const {
    constexpr bool kIsFloat = sizeof(Lane<V>) == 4;
    using Own = std::conditional_t<kIsFloat, InFloat, Arithmetic>;
    // Values as wide as the lanes can have a difference that overflows.
    Halves<V> halves = kIsFloat || std::is_same_v<Own, InDouble>
                           ? Own::power_of_gap(half_difference(x, shift), of_half_gaps)
                           : Own::power_of_gap(x - shift, of_gaps);
    return halves.first * halves.second;
  }

  template <class V>
  LOGADDEXP_INLINE V power(V x, V shift) const {
    return one_if_equal(x, shift, untied_power(x, shift));
  }

  LOGADDEXP_ANYWHERE bool suits_floats() const {
    return temperature > 0x1p-60 && temperature < 0x1p60;
  }

  // In u of the gap: 1 for the difference, 0.2 for log2(e), and 1 for dividing that.
  double error_of_gap(double gap) const {
    return (is_power_of_two(temperature) ? 1.2 : 2.2) * gap * kUnit<double>;
  }

  // Of a sum of powers whose largest has this gap. Weighted by their shares, the others' gaps add
  // at most the entropy.
  double error_of_sum(double gap, double length) const {
    const double entropy = LnOf2::kHigh * (std::ilogb(length) + 1);
    return this->setting.of_size - errors_of(kBound).of_gap + error_of_gap(gap + entropy);
  }

  static constexpr double kLowestGap = 104;  // e^-this is under half of the least float32

  double temperature;
  Radix of_gaps;
  Radix of_half_gaps;
};

// Half of a gap as two doubles, to 4 u^2, for any operands and any temperature.
class HalfGaps {
 public:
  // The temperature is mantissa 2^exponent. Scaling down comes before the difference, lest that
  // overflow, and scaling up after it, in two steps that a double can hold.
  explicit HalfGaps(double temperature) {
    const int exponent = std::ilogb(temperature);
    const int up = temperature > 1 ? 0 : -exponent - 1;
    mantissa_ = std::scalbn(temperature, -exponent);
    before_ = std::ldexp(1.0, temperature > 1 ? -exponent - 1 : 0);
    after_ = std::ldexp(1.0, up / 2);
    last_ = std::ldexp(1.0, up - up / 2);
  }

  // Equal infinities have a gap of 0. `residual` is 0 if the division was exact.
  template <class V>
  LOGADDEXP_INLINE Split<V> of(V x, V shift, V& residual) const {
    Split<V> gap = two_sum(x * V(before_), shift * V(-before_));
    gap = {unless_equal(x, shift, gap.high * V(after_) * V(last_)), gap.low * V(after_) * V(last_)};
    residual = V(0);
    if (mantissa_ != 1) {
      V divisor(mantissa_);
      V high = gap.high / divisor;
      Split<V> left = two_sum(neg_mul_add(high, divisor, gap.high), gap.low);
      gap = {high, left.high / divisor};
      residual = neg_mul_add(gap.low, divisor, left.high) + left.low;
    }
    return {gap.high, if_less_or_zero(magnitude(gap.low), V(kInfinity), gap.low)};
  }

  template <class V>
  LOGADDEXP_INLINE Split<V> of(V x, V shift) const {
    V residual;
    return of(x, shift, residual);
  }

 private:
  double mantissa_;
  double before_;
  double after_;
  double last_;
};

// In double-double, as the square of e^(gap / 2), and times kScale. So every power that a double
// can show keeps all its digits. Squaring doubles the stage's error.
template <class Arithmetic, Stage kBound>
struct SplitPowers : MapFormula<Arithmetic, kBound> {
  static constexpr double kScale = 0x1p600;
  static constexpr double kDropped = 0x1p-554;  // at most, in a power that became 0

  explicit SplitPowers(const MapSetting& given)
      : SplitPowers::MapFormula(given), half_gaps(given.temperature) {}

  template <class V>
  LOGADDEXP_INLINE Split<V> untied_power(V x, V shift) const {
    return power(x, shift);
  }

  template <class V>
  LOGADDEXP_INLINE Split<V> power(V x, V shift) const {
    return power_of_half(half_gaps.of(x, shift));
  }

  template <class V>
  LOGADDEXP_INLINE Split<V> power_of_half(Split<V> half) const {
    Split<V> root = Arithmetic::power_of_gap(half, this->setting.radix);
    V scale = if_less(half.high, V(-400), V(0), V(0x1p300));
    root = {root.high * scale, root.low * scale};
    return times(root, root);
  }

  // The ends around scaled / kScale, which is not negative. Beside the least normal number, a
  // subnormal one is rounded at its own last place.
  template <class V>
  LOGADDEXP_INLINE Outputs<V> unscaled(Split<V> scaled, double error, double dropped = 0) const {
    V least(0x1p-1022 * kScale);
    V lift = if_less_or_zero(scaled.high + scaled.low, least, least);
    Split<V> sum = two_sum(lift, scaled.high);
    V low = sum.low + scaled.low;
    V margin = mul_add(scaled.high, V(error), sum.high * V(this->setting.of_result));
    return {((sum.high + (low - margin)) - lift) * V(1 / kScale),
            ((sum.high + (low + (margin + V(dropped)))) - lift) * V(1 / kScale)};
  }

  HalfGaps half_gaps;
};

// For a row of nothing but -inf, which may also have counted its padding. A NaN stays.
template <class V>
LOGADDEXP_INLINE V if_all_masked(V shift, V total, V yes, V no) {
  return if_equal(shift, V(-kInfinity), nan_or(total, yes), no);
}

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
