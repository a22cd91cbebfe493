#include "support/reference.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/real.h"

namespace reference {
namespace {

int exponent_bits(const Format& format) { return 8 * format.bytes - format.precision; }

// base^(a - b)
void power_of_difference(Op op, double a, double b, Real& power) {
  Real gap(kExactSum, a);
  mpfr_sub_d(gap, gap, b, MPFR_RNDN);
  (op == Op::logaddexp2 ? mpfr_exp2 : mpfr_exp)(power, gap, MPFR_RNDN);
}

// e^(a - b) - 1
void expm1_of_difference(double a, double b, Real& value) {
  Real gap(kExactSum, a);
  mpfr_sub_d(gap, gap, b, MPFR_RNDN);
  mpfr_expm1(value, gap, MPFR_RNDN);
}

// For a regular pair. `term` is off by four roundings at most, and `result` by one more.
void evaluate(Op op, double x, double y, Real& term, Real& result) {
  if (op == Op::logsubexp && x - y < 0.5) {
    expm1_of_difference(y, x, term);
    mpfr_neg(term, term, MPFR_RNDN);
    mpfr_log(term, term, MPFR_RNDN);
  } else {
    power_of_difference(op, std::min(x, y), std::max(x, y), term);
    if (op == Op::logsubexp) mpfr_neg(term, term, MPFR_RNDN);
    mpfr_log1p(term, term, MPFR_RNDN);
  }
  if (op == Op::logaddexp2) {
    mpfr_const_log2(result, MPFR_RNDN);
    mpfr_div(term, term, result, MPFR_RNDN);
  }
  mpfr_add_d(result, term, std::max(x, y), MPFR_RNDN);
}

double special_value(Op op, double x, double y) {
  if (std::isnan(x) || std::isnan(y)) return NAN;
  if (op != Op::logsubexp) return std::max(x, y) + 0.0;
  if (x < y || y == kInfinity) return NAN;
  return x == y ? -kInfinity : x;
}

}  // namespace

double decode(const Format& format, uint64_t bits) {
  const int fraction_bits = format.precision - 1;
  const uint64_t hidden = uint64_t{1} << fraction_bits;
  const uint64_t fraction = bits & (hidden - 1);
  const int all_ones = (1 << exponent_bits(format)) - 1;
  const int field = static_cast<int>(bits >> fraction_bits) & all_ones;
  double magnitude = fraction == 0 ? kInfinity : std::nan("");
  if (field != all_ones) {
    magnitude = std::ldexp(static_cast<double>(field == 0 ? fraction : hidden + fraction),
                           std::max(field, 1) - 1 + format.min_exponent - fraction_bits);
  }
  return (bits >> (8 * format.bytes - 1)) != 0 ? -magnitude : magnitude;
}

uint64_t encode(const Format& format, double value) {
  const int fraction_bits = format.precision - 1;
  const uint64_t infinity = ((uint64_t{1} << exponent_bits(format)) - 1) << fraction_bits;
  const uint64_t sign = static_cast<uint64_t>(std::signbit(value)) << (8 * format.bytes - 1);
  if (std::isnan(value)) return infinity | uint64_t{1} << (fraction_bits - 1);
  if (std::isinf(value)) return sign | infinity;
  const int binade = std::max(std::ilogb(value), format.min_exponent);
  const auto units =
      static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), fraction_bits - binade)));
  const uint64_t field = static_cast<uint64_t>(binade - format.min_exponent) << fraction_bits;
  return sign | std::min(field + units, infinity);
}

bool is_regular(Op op, double x, double y) {
  return std::isfinite(x) && std::isfinite(y) && (op != Op::logsubexp || x > y);
}

double rounded(const Format& format, Op op, double x, double y) {
  if (!is_regular(op, x, y)) return special_value(op, x, y);
  // The term may be beyond even MPFR's range. It only decides the sign of a zero.
  if (std::abs(x - y) > 1e6 && std::max(x, y) == 0) return op == Op::logsubexp ? -0.0 : 0.0;
  if (op == Op::logaddexp2 && x == y) {  // the only rational results, so the only possible ties
    Real exact(kExactSum, x);
    mpfr_add_ui(exact, exact, 1, MPFR_RNDN);
    return round_to(format, exact);
  }
  // Ziv's loop: raise the precision until both ends of the error interval round alike.
  for (mpfr_prec_t precision = 128;; precision *= 2) {
    Real term(precision);
    Real result(precision);
    Real error(precision);
    evaluate(op, x, y, term, result);
    mpfr_set4(error, result, MPFR_RNDN, 1);
    mpfr_abs(term, term, MPFR_RNDN);
    mpfr_add(error, error, term, MPFR_RNDU);
    mpfr_mul_2si(error, error, 4 - precision, MPFR_RNDU);
    mpfr_sub(term, result, error, MPFR_RNDN);
    mpfr_add(result, result, error, MPFR_RNDN);
    const double upper = round_to(format, result);
    if (identical(round_to(format, term), upper)) return upper;
  }
}

double error_in_ulps(const Format& format, Op op, double x, double y, double result) {
  if (!is_regular(op, x, y)) return identical(result, special_value(op, x, y)) ? 0 : kInfinity;
  if (!std::isfinite(result)) return kInfinity;
  Real term(128);
  Real error(128);
  evaluate(op, x, y, term, error);
  const mpfr_exp_t ulp = std::max(ulp_exponent(format, term), ulp_exponent(format, error));
  mpfr_sub_d(error, error, result, MPFR_RNDN);
  mpfr_mul_2si(error, error, -ulp, MPFR_RNDN);
  return std::abs(mpfr_get_d(error, MPFR_RNDN));
}

bool meets_ascend_contract(const Format& format, Op op, bool is_fast, double x, double y,
                           double result) {
  constexpr int kUlps = 16;
  if (!is_regular(op, x, y) || (format.bytes == 2 && !is_fast)) {
    return identical(result, rounded(format, op, x, y));
  }
  if (format.bytes == 4) {
    const double exact = is_fast ? result : rounded(kFloat64, op, x, y);
    return error_in_ulps(format, op, x, y, result) <= kUlps &&
           std::abs(result - exact) <= std::max(1e-4 * std::abs(exact), 0x1p-149);
  }
  Real term(128);
  Real above(128);
  Real below(128);
  evaluate(op, x, y, term, above);
  const mpfr_exp_t ulp = std::max(ulp_exponent(kFloat32, term), ulp_exponent(kFloat32, above));
  const double slack = std::ldexp(kUlps, static_cast<int>(ulp));
  mpfr_sub_d(below, above, slack, MPFR_RNDN);
  mpfr_add_d(above, above, slack, MPFR_RNDN);
  return round_to(format, below) <= result && result <= round_to(format, above);
}

double share_of_bracket(Op op, double x, double y, double low, double high, double offset) {
  Real term(384);
  Real result(384);
  evaluate(op, x, y, term, result);
  mpfr_sub_d(result, result, offset, MPFR_RNDN);
  mpfr_mul_2si(result, result, 1, MPFR_RNDN);
  mpfr_sub_d(result, result, low, MPFR_RNDN);
  mpfr_sub_d(result, result, high, MPFR_RNDN);
  return high > low ? std::abs(mpfr_get_d(result, MPFR_RNDN)) / (high - low) : kInfinity;
}

double error_of_estimate(Op op, double x, double y, double sum, double high, double low,
                         int shift) {
  Real term(256);
  Real unused(256);
  evaluate(op, x, y, term, unused);
  Real error(kExactSum, std::max(x, y));
  mpfr_sub_d(error, error, sum, MPFR_RNDN);
  mpfr_add(error, error, term, MPFR_RNDN);
  mpfr_mul_2si(error, error, shift, MPFR_RNDN);
  mpfr_sub_d(error, error, high, MPFR_RNDN);
  mpfr_sub_d(error, error, low, MPFR_RNDN);
  return std::abs(mpfr_get_d(error, MPFR_RNDN));
}

Wide wide_result(Op op, double x, double y) {
  Real term(256);
  Real result(256);
  evaluate(op, x, y, term, result);
  const double high = mpfr_get_d(result, MPFR_RNDN);
  mpfr_sub_d(result, result, high, MPFR_RNDN);
  return {high, mpfr_get_ld(result, MPFR_RNDN)};
}

Derivatives derivatives(Op op, double x, double y) {
  if (!is_regular(op, x, y) && std::isnan(special_value(op, x, y))) return {NAN, NAN};
  if (op == Op::logsubexp && y == -kInfinity) return {1, 0};
  if (op == Op::logsubexp && x == y) return {HUGE_VALL, -HUGE_VALL};
  if (x == y) return {0.5, 0.5};
  // 1 / (1 +- base^(other - own))
  const auto slope = [op](double own, double other) {
    Real value(128);
    if (op == Op::logsubexp) {
      expm1_of_difference(other, own, value);
      mpfr_neg(value, value, MPFR_RNDN);
    } else {
      power_of_difference(op, other, own, value);
      mpfr_add_ui(value, value, 1, MPFR_RNDN);
    }
    mpfr_ui_div(value, 1, value, MPFR_RNDN);
    return mpfr_get_ld(value, MPFR_RNDN);
  };
  return {slope(x, y), slope(y, x)};
}

Derivatives derivative_bounds(Op op) {
  return op == Op::logsubexp ? Derivatives{4.2, 6.4} : Derivatives{3.5, 3.5};
}

bool identical(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace reference
