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

enum class Op { logaddexp, logaddexp2, logsubexp };

double decode(const Format& format, uint64_t bits);

// Rounds to nearest, ties to even.
uint64_t encode(const Format& format, double value);

// The correctly rounded result.
double rounded(const Format& format, Op op, double x, double y);

// Whether the operands and the result are finite. If so, the result is the larger operand plus the
// term, and otherwise it is a special value.
bool is_regular(Op op, double x, double y);

// |result - true result| in ULPs of S, the larger magnitude of the term and the true result. For a
// special value: 0 for the one right answer, otherwise infinity.
double error_in_ulps(const Format& format, Op op, double x, double y, double result);

// Whether `result` meets the Ascend contract. In the fast mode it is a float32 within 16 ULP of S,
// or in a 16-bit format what some such value rounds to. In the accurate mode a float32 is also
// within 1e-4 of the true result, or one subnormal step, and a 16-bit result is correctly rounded.
bool meets_ascend_contract(const Format& format, Op op, bool is_fast, double x, double y,
                           double result);

// The true result's distance from the middle of offset + [low, high], in half-widths: under 1 if it
// is strictly inside. For a regular pair whose term is above 2^-200.
double share_of_bracket(Op op, double x, double y, double low, double high, double offset = 0);

// |true result - sum - (high + low) 2^-shift| 2^shift, for a regular pair.
double error_of_estimate(Op op, double x, double y, double sum, double high, double low, int shift);

// The result of a regular pair, to 116 bits of itself or 250 of the term.
struct Wide {
  double high;
  long double low;
};
Wide wide_result(Op op, double x, double y);

struct Derivatives {
  long double x;
  long double y;
};

// Rounded to nearest, and for special values as the contract has them.
Derivatives derivatives(Op op, double x, double y);

// The relative error that the contract allows each, in u, short of overflow and subnormals.
Derivatives derivative_bounds(Op op);

// Equal bits, or both NaN.
bool identical(double a, double b);

}  // namespace reference
