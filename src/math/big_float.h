// Floating-point numbers of several words, with no limit to their range that we could reach.
#pragma once

#include <cmath>
#include <cstdint>

#include "math/limbs.h"

namespace logaddexp::math {

// A format to round to, as a value.
struct Precision {
  int bits;
  int min_exponent;
};

// Each operation is off by at most 2^(2 - kBits) of its result or, for a sum, of its larger
// operand.
template <int kLimbs>
struct BigFloat {
  using Fraction = typename Storage<kLimbs>::Type;
  static constexpr int kBits = 64 * kLimbs;
  static constexpr int kExponentOfZero = -(1 << 28);

  // A GPU would put every number whose address is taken on its stack, which is scarce.
#ifdef __CUDACC__
  using Argument = const BigFloat;
#else
  using Argument = const BigFloat&;
#endif

  Fraction mantissa{};  // a fraction in [1/2, 1), or 0
  int exponent = kExponentOfZero;
  bool is_negative = false;

  // `value` is finite.
  LOGADDEXP_INLINE static BigFloat from(double value) {
    BigFloat result;
    if (value == 0) return result;
    const double fraction = std::frexp(magnitude(value), &result.exponent);
    result.mantissa.set_bits_of_top(static_cast<uint64_t>(fraction * 0x1p63) << 1);
    result.is_negative = value < 0;
    return result;
  }

  LOGADDEXP_INLINE static BigFloat normalised(const Fraction& fraction, int exponent,
                                              bool is_negative) {
    const int zeros = fraction.leading_zeros();
    if (zeros == kBits) return {};
    return {zeros == 0 ? fraction : fraction.shifted(zeros), exponent - zeros, is_negative};
  }

  LOGADDEXP_INLINE bool is_zero() const { return mantissa.top() == 0; }

  // A sum of two short numbers is exact if it is short too.
  LOGADDEXP_INLINE bool is_short() const { return mantissa.bottom() == 0; }

  LOGADDEXP_INLINE double rough_mantissa() const {
    return static_cast<double>(mantissa.top()) * 0x1p-64;
  }

  // The magnitude, to 64 bits.
  LOGADDEXP_INLINE BigFloat<1> size() const { return {{{mantissa.top()}}, exponent, false}; }

  LOGADDEXP_INLINE BigFloat scaled(int by) const {
    return {mantissa, is_zero() ? exponent : exponent + by, is_negative};
  }

  // To nearest, ties to even. The format has no upper limit.
  LOGADDEXP_RARE double rounded(Precision to) const {
    const int kept = to.bits - greater(0, to.min_exponent + 1 - exponent);
    double result = 0;
    if (kept >= 0) {
      constexpr uint64_t kHalf = uint64_t{1} << 63;
      const uint64_t bits = mantissa.top() | uint64_t{mantissa.has_bits_below(kBits - 64)};
      const uint64_t whole = bits >> 1 >> (63 - kept);
      const bool goes_up = (bits << kept | (whole & 1)) > kHalf;
      result = std::ldexp(static_cast<double>(whole + goes_up), exponent - kept);
    }
    return is_negative ? -result : result;
  }

  LOGADDEXP_INLINE friend BigFloat operator-(BigFloat a) {
    a.is_negative = !a.is_negative && !a.is_zero();
    return a;
  }

  // Bits that are cut off set the lowest one, so a sum stays on its side of every short number.
  LOGADDEXP_RARE friend BigFloat operator+(Argument a, Argument b) {
    const bool swaps = a.exponent != b.exponent ? a.exponent < b.exponent : a.mantissa < b.mantissa;
    Argument large = swaps ? b : a;
    Argument small = swaps ? a : b;
    const Fraction aligned = cut(small.mantissa, large.exponent - small.exponent);
    if (a.is_negative != b.is_negative) {
      return normalised(large.mantissa - aligned, large.exponent, large.is_negative);
    }
    BigFloat sum{large.mantissa + aligned, large.exponent, large.is_negative};
    if (sum.mantissa < aligned) {  // it carried
      sum.mantissa = cut(sum.mantissa, 1);
      sum.mantissa.set_bits_of_top(uint64_t{1} << 63);
      ++sum.exponent;
    }
    return sum;
  }

  LOGADDEXP_INLINE friend BigFloat operator-(const BigFloat& a, const BigFloat& b) {
    return a + -b;
  }

  LOGADDEXP_RARE friend BigFloat operator*(Argument a, Argument b) {
    return normalised(a.mantissa.template times<kLimbs>(b.mantissa), a.exponent + b.exponent,
                      a.is_negative != b.is_negative);
  }

  // The divisor is from 1 to 2^56. One more limb of the quotient keeps every bit, and the lowest is
  // set if the division was inexact.
  LOGADDEXP_RARE friend BigFloat operator/(Argument a, uint64_t divisor) {
    uint64_t remainder = 0;
    BigFloat result = normalised(a.mantissa.divided(divisor, remainder), a.exponent, a.is_negative);
    if (a.is_zero()) return result;
    const int zeros = a.exponent - result.exponent;
    const uint64_t next = divide_limb(0, divisor, remainder);
    result.mantissa.set_bits_of_bottom(next >> 1 >> (63 - zeros) |
                                       uint64_t{(next << zeros | remainder) != 0});
    return result;
  }

  LOGADDEXP_INLINE static Fraction cut(const Fraction& fraction, int bits) {
    Fraction result = fraction.shifted(-bits);
    result.set_bits_of_bottom(uint64_t{fraction.has_bits_below(bits)});
    return result;
  }
};

}  // namespace logaddexp::math
