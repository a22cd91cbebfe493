// The last stages of log_softmax and softmax, one term at a time. A Row is as in ops/rows/exact.h.
//
// The logarithm L of a sum of two or more powers is transcendental, so no result is on a midpoint,
// except a softmax of 1 / 2^25 in float16. That one belongs to the lower end, which is taken if
// even the last stage is in doubt.
#pragma once

#include <cmath>

#include "ops/rows/exact.h"

namespace logaddexp::ops::row {

template <int kLimbs>
class ExactSoftmax {
 public:
  // The shift is the largest value.
  template <class Row>
  LOGADDEXP_RARE ExactSoftmax(const Row& row, double shift, double temperature)
      : shift_(shift), temperature_(temperature) {
    Number rest = Number::from(-1);  // each largest value adds 1, before the other terms
    for (int64_t i = 0; i < row.length(); ++i) {
      if (value_in(row, i) == shift) rest = rest + Number::from(1);
    }
    for (int64_t i = 0; i < row.length() && shift < HUGE_VAL; ++i) {
      const double value = value_in(row, i);
      if (value != shift && value != -HUGE_VAL) rest = rest + power(gap_of(value));
    }
    // Each term's power and addition, and four more for the logarithm.
    error_ = Number::from(static_cast<double>(row.length() + 4)).scaled(Math::kLost + 2 - kBits);
    if (rest.exponent <= -20) {
      log_ = Math::log1p(Base::e, rest);
      error_ = error_ * log_;
      return;
    }
    const Number sum = rest + Number::from(1);
    const Number guess = Number::from(std::log(sum.rounded({53, -1022})));
    log_ = guess + Math::log1p(Base::e, sum * power(-guess) - Number::from(1));
  }

  template <class Row>
  LOGADDEXP_INLINE static double value_in(const Row& row, int64_t i) {
    return row.weight(i) == 0 ? -HUGE_VAL : row.value(i);
  }

  // The lower end. Its value's gap is finite.
  LOGADDEXP_RARE Rounded round(double value, bool is_log, math::Precision to) const {
    const Number gap = gap_of(value);
    Number lower;
    Number upper;
    if (is_log) {  // an exact gap keeps even the least L on its side
      const Number error = gap.is_short() ? error_ : error_ - gap.scaled(3 - kBits);
      lower = gap - (log_ + error);
      upper = gap - (log_ - error);
    } else {
      const Number result = power(gap - log_);
      const Number error = result * (error_ + Number::from(1).scaled(Math::kLost + 2 - kBits));
      lower = result - error;
      upper = result + error;
    }
    const double end = lower.rounded(to);
    return {end, 1, math::to_bits(end) == math::to_bits(upper.rounded(to))};
  }

 private:
  using Math = BigMath<kLimbs>;
  using Number = typename Math::Number;
  static constexpr int kBits = Number::kBits;

  // Below e^-8000 a power counts only by being above 0.
  LOGADDEXP_RARE static Number power(const Number& gap) {
    const double rough = gap.rounded({53, -1022});
    return rough < -8000 ? Number::from(1).scaled(-12000) : Math::power(Base::e, gap, rough);
  }

  // The division has a limb more, so that it keeps every bit and shows whether it was exact.
  LOGADDEXP_RARE Number gap_of(double value) const {
    if (value == shift_) return {};
    const Number difference = Number::from(value) - Number::from(shift_);
    const auto divisor = math::BigFloat<1>::from(temperature_);
    math::Limbs<kLimbs + 1> longer{};
    for (int i = 0; i < kLimbs; ++i) longer.at[i + 1] = difference.mantissa.at[i];
    return shortened<kLimbs>(
        math::BigFloat<kLimbs + 1>::normalised(longer / (divisor.mantissa.top() >> 11),
                                               difference.exponent - divisor.exponent + 53, true));
  }

  double shift_;
  double temperature_;
  Number log_;
  Number error_;  // of that
};

// Rewrites the marked results. They are often those of equal values, so the last is remembered.
template <int kLimbs, class Row>
LOGADDEXP_RARE bool settle_softmax(const Row& row, double temperature, bool is_log, bool is_last) {
  using Exact = ExactSoftmax<kLimbs>;
  double shift = -HUGE_VAL;
  for (int64_t i = 0; i < row.length(); ++i) {
    if (std::isnan(Exact::value_in(row, i))) return true;  // a mark is a NaN
    shift = math::greater(Exact::value_in(row, i), shift);
  }
  const Exact exact(row, shift, temperature);
  bool is_settled = true;
  double last = NAN;
  Rounded result{};
  for (int64_t i = 0; i < row.length(); ++i) {
    if (!row.is_marked(i)) continue;
    const double value = Exact::value_in(row, i);
    if (value == -HUGE_VAL || (shift == HUGE_VAL && value != shift)) {
      result = {is_log ? -HUGE_VAL : 0, 1, true};
    } else if (value != last) {
      result = exact.round(value, is_log, row.precision());
    }
    last = value;
    if (result.is_certain || is_last) row.write(i, result.value);
    is_settled &= result.is_certain;
  }
  return is_settled;
}

}  // namespace logaddexp::ops::row
