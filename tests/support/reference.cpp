#include "support/reference.h"

#include <mpfr.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace reference {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr mpfr_prec_t kExactSum = 2112;  // holds the sum of any two doubles

class Real {
 public:
  explicit Real(mpfr_prec_t precision, double value = 0) {
    mpfr_init2(value_, precision);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  operator mpfr_ptr() { return value_; }
  bool is_zero() const { return mpfr_zero_p(value_); }
  mpfr_exp_t binade() const { return mpfr_get_exp(value_) - 1; }

 private:
  mpfr_t value_;
};

int exponent_bits(const Format& format) { return 8 * format.bytes - format.precision; }

// The exponent of one ULP at `value`.
mpfr_exp_t ulp_exponent(const Format& format, const Real& value) {
  const mpfr_exp_t lowest = format.min_exponent;
  return (value.is_zero() ? lowest : std::max(value.binade(), lowest)) - (format.precision - 1);
}

double round_to(const Format& format, Real& value) {
  const mpfr_exp_t ulp = ulp_exponent(format, value);
  mpfr_mul_2si(value, value, -ulp, MPFR_RNDN);
  mpfr_rint(value, value, MPFR_RNDN);
  mpfr_mul_2si(value, value, ulp, MPFR_RNDN);
  return mpfr_get_d(value, MPFR_RNDN);
}

// For finite inputs. `term` has four roundings at most, and `result` one more.
void evaluate(Base base, double x, double y, Real& term, Real& result) {
  Real gap(kExactSum, std::min(x, y));
  mpfr_sub_d(gap, gap, std::max(x, y), MPFR_RNDN);
  (base == Base::e ? mpfr_exp : mpfr_exp2)(term, gap, MPFR_RNDN);
  mpfr_log1p(term, term, MPFR_RNDN);
  if (base == Base::two) {
    mpfr_const_log2(result, MPFR_RNDN);
    mpfr_div(term, term, result, MPFR_RNDN);
  }
  mpfr_add_d(result, term, std::max(x, y), MPFR_RNDN);
}

double not_finite(double x, double y) {
  return std::isnan(x) || std::isnan(y) ? std::nan("") : std::max(x, y) + 0.0;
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

double logaddexp(const Format& format, Base base, double x, double y) {
  if (!std::isfinite(x) || !std::isfinite(y)) return not_finite(x, y);
  if (base == Base::two && x == y) {  // the only rational results, so the only possible ties
    Real exact(kExactSum, x);
    mpfr_add_ui(exact, exact, 1, MPFR_RNDN);
    return round_to(format, exact);
  }
  // Ziv's loop: raise the precision until both ends of the error interval round alike.
  for (mpfr_prec_t precision = 128;; precision *= 2) {
    Real term(precision);
    Real result(precision);
    Real error(precision);
    evaluate(base, x, y, term, result);
    mpfr_set4(error, result, MPFR_RNDN, 1);
    mpfr_add(error, error, term, MPFR_RNDU);
    mpfr_mul_2si(error, error, 4 - precision, MPFR_RNDU);
    mpfr_sub(term, result, error, MPFR_RNDN);
    mpfr_add(result, result, error, MPFR_RNDN);
    const double upper = round_to(format, result);
    if (identical(round_to(format, term), upper)) return upper;
  }
}

double error_in_ulps(const Format& format, Base base, double x, double y, double result) {
  if (!std::isfinite(x) || !std::isfinite(y)) {
    return identical(result, not_finite(x, y)) ? 0 : kInfinity;
  }
  if (!std::isfinite(result)) return kInfinity;
  Real term(128);
  Real error(128);
  evaluate(base, x, y, term, error);
  const mpfr_exp_t ulp = std::max(ulp_exponent(format, term), ulp_exponent(format, error));
  mpfr_sub_d(error, error, result, MPFR_RNDN);
  mpfr_mul_2si(error, error, -ulp, MPFR_RNDN);
  return std::abs(mpfr_get_d(error, MPFR_RNDN));
}

bool meets_ascend_contract(const Format& format, double x, double y, double result) {
  constexpr int kUlps = 16;
  if (format.bytes == 4 || !std::isfinite(x) || !std::isfinite(y)) {
    return error_in_ulps(format, Base::e, x, y, result) <= kUlps;
  }
  Real term(128);
  Real above(128);
  Real below(128);
  evaluate(Base::e, x, y, term, above);
  const mpfr_exp_t ulp = std::max(ulp_exponent(kFloat32, term), ulp_exponent(kFloat32, above));
  const double slack = std::ldexp(kUlps, static_cast<int>(ulp));
  mpfr_sub_d(below, above, slack, MPFR_RNDN);
  mpfr_add_d(above, above, slack, MPFR_RNDN);
  return round_to(format, below) <= result && result <= round_to(format, above);
}

bool is_between(Base base, double x, double y, double low, double high) {
  Real term(384);
  Real result(384);
  evaluate(base, x, y, term, result);
  return mpfr_cmp_d(result, low) > 0 && mpfr_cmp_d(result, high) < 0;
}

double error_in_term(Base base, double x, double y, double high, double low) {
  Real term(128);
  Real error(128);
  evaluate(base, x, y, term, error);
  mpfr_sub_d(error, term, high, MPFR_RNDN);
  mpfr_sub_d(error, error, low, MPFR_RNDN);
  mpfr_div(error, error, term, MPFR_RNDN);
  return std::abs(mpfr_get_d(error, MPFR_RNDN));
}

long double derivative(Base base, double x, double y) {
  if (x == y) return 0.5L;
  Real gap(kExactSum, y);
  mpfr_sub_d(gap, gap, x, MPFR_RNDN);
  Real value(128);
  (base == Base::e ? mpfr_exp : mpfr_exp2)(value, gap, MPFR_RNDN);
  mpfr_add_ui(value, value, 1, MPFR_RNDN);
  mpfr_ui_div(value, 1, value, MPFR_RNDN);
  return mpfr_get_ld(value, MPFR_RNDN);
}

bool identical(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace reference
