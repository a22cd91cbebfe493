// Reference values from MPFR. Shares no code with the library, conversions included, so that a
// test on a real NPU can use it too. Values of every format travel as doubles, which hold them
// exactly.
#pragma once

#include <cstdint>

namespace reference {

struct Format {
  const char* name;
  int bytes;
  int precision;     // bits in the significand, the hidden one included
  int min_exponent;  // the smallest normal number is 2^min_exponent
};

inline constexpr Format kFloat16{"float16", 2, 11, -14};
inline constexpr Format kBfloat16{"bfloat16", 2, 8, -126};
inline constexpr Format kFloat32{"float32", 4, 24, -126};
inline constexpr Format kFloat64{"float64", 8, 53, -1022};

enum class Base { e, two };

double decode(const Format& format, uint64_t bits);

// Rounds to nearest, ties to even.
uint64_t encode(const Format& format, double value);

// The correctly rounded result.
double logaddexp(const Format& format, Base base, double x, double y);

// |result - true result| in ULPs of S, the larger of the term and the true result's magnitude.
// Where an input is not finite: 0 for the one right answer, otherwise infinity.
double error_in_ulps(const Format& format, Base base, double x, double y, double result);

// Whether `result` meets the Ascend contract in base e: it is a float32 within 16 ULP of S, or in a
// 16-bit format what some such value rounds to.
bool meets_ascend_contract(const Format& format, double x, double y, double result);

// Whether low < true result < high, for finite inputs whose term is above 2^-200.
bool is_between(Base base, double x, double y, double low, double high);

// |(high + low) / term - 1|, for finite inputs.
double error_in_term(Base base, double x, double y, double high, double low);

// The derivative of logaddexp(x, y) in x, rounded to the nearest long double. 0.5 if x == y.
long double derivative(Base base, double x, double y);

// Equal bits, or both NaN.
bool identical(double a, double b);

}  // namespace reference
