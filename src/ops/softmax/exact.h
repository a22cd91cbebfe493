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
    const auto workers = workers_of<kLimbs>(row);
    double lead = 0;
    Number rest;
    for (int64_t i = workers.lane(); i < row.length(); i += workers.size()) {
      const double value = value_in(row, i);
      if (value == shift) ++lead;
      if (value != shift && value != -HUGE_VAL && shift < HUGE_VAL)
        rest = rest + power(gap_of(value));
    }
    const auto add = [](const auto& a, const auto& b) { return a + b; };
    rest = workers.reduce(rest, add) + Number::from(workers.reduce(lead, add) - 1);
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
  LOGADDEXP_RARE static Number power(typename Number::Argument gap) {
    const double rough = gap.rounded({53, -1022});
    return rough < -8000 ? Number::from(1).scaled(-12000) : Math::power(Base::e, gap, rough);
  }

  // Its lowest bit shows whether the division was exact.
  LOGADDEXP_RARE Number gap_of(double value) const {
    if (value == shift_) return {};
    const auto divisor = math::BigFloat<1>::from(temperature_);
    const Number difference = Number::from(value) - Number::from(shift_);
    return (difference / (divisor.mantissa.top() >> 11)).scaled(53 - divisor.exponent);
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
  const auto workers = workers_of<kLimbs>(row);
  const auto larger = [](double a, double b) { return std::isnan(a) || a > b ? a : b; };
  double shift = -HUGE_VAL;
  for (int64_t i = workers.lane(); i < row.length(); i += workers.size())
    shift = larger(Exact::value_in(row, i), shift);
  shift = workers.reduce(shift, larger);
  if (std::isnan(shift)) return true;  // a mark is a NaN
  const Exact exact(row, shift, temperature);
  bool is_settled = true;
  double last = NAN;
  Rounded result{};
  for (int64_t i = workers.lane(); i < row.length(); i += workers.size()) {
    if (!row.is_marked(i)) continue;
    workers.converge();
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
  return workers.reduce(is_settled, [](bool a, bool b) { return a && b; });
}

// For the backward pass of a row with a NaN. If nothing depends on it, it spoils no gradient.
template <class Row>
LOGADDEXP_INLINE void clear_unless_needed(const Row& row) {
  const auto workers = workers_of<kFewLimbs>(row);
  bool is_needed = false;
  for (int64_t i = workers.lane(); i < row.length() && !is_needed; i += workers.size())
    is_needed = row.cotangent(i) != 0 && row.weight(i) != 0 && row.value(i) != -HUGE_VAL;
  if (workers.reduce(is_needed, [](bool a, bool b) { return a || b; })) return;
  for (int64_t i = workers.lane(); i < row.length(); i += workers.size()) row.write(i, 0);
}

}  // namespace logaddexp::ops::row
