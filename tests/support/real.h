// MPFR's numbers, for the references.
#pragma once

#include <mpfr.h>

#include <algorithm>
#include <limits>

#include "support/reference.h"

namespace reference {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr mpfr_prec_t kExactSum = 2112;  // holds the sum of any two doubles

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

// The exponent of one ULP at `value`.
inline mpfr_exp_t ulp_exponent(const Format& format, const Real& value) {
  const mpfr_exp_t lowest = format.min_exponent;
  return (value.is_zero() ? lowest : std::max(value.binade(), lowest)) - (format.precision - 1);
}

inline double round_to(const Format& format, Real& value) {
  const mpfr_exp_t ulp = ulp_exponent(format, value);
  mpfr_mul_2si(value, value, -ulp, MPFR_RNDN);
  mpfr_rint(value, value, MPFR_RNDN);
  mpfr_mul_2si(value, value, ulp, MPFR_RNDN);
  return mpfr_get_d(value, MPFR_RNDN);
}

}  // namespace reference
