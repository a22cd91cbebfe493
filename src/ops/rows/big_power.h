// Powers and logarithms of BigFloats.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#include "core/base.h"
#include "math/big_float.h"
#include "ops/rows/constants.h"

namespace logaddexp::ops::row {

template <int kLimbs>
struct BigMath {
  using Number = math::BigFloat<kLimbs>;
  using Argument = typename Number::Argument;
  using Fraction = typename Number::Fraction;
  static constexpr int kBits = Number::kBits;
  static constexpr int kSquarings = kLimbs <= 3 ? 10 : kLimbs <= 8 ? 16 : 40;
  static constexpr int kTerms = kLimbs <= 3 ? 15 : kBits / kSquarings;

  // A power's relative error is under 2^(kLost - kBits). The series is within 4 units, each
  // squaring doubles that, and the result is over 0.4. The argument loses 3 bits more than its
  // whole part has, which is at most 14, or kSquarings if that is more.
  static constexpr int kLost = (kSquarings + 4 > 17 ? kSquarings + 4 : 17) + 1;

  struct Tables {
    math::Limbs<kLimbs> inverse_factorials[kTerms + 1];  // from 2! up
  };

  LOGADDEXP_INLINE static constexpr Tables make_tables() {
    Tables tables{};
    tables.inverse_factorials[2].at[kLimbs - 1] = uint64_t{1} << 63;
    uint64_t remainder = 0;
    for (int k = 3; k <= kTerms; ++k) {
      tables.inverse_factorials[k] = tables.inverse_factorials[k - 1].divided(k, remainder);
    }
    return tables;
  }

  template <class Constant, int... kIndex>
  LOGADDEXP_INLINE static constexpr math::Limbs<kLimbs> limbs_of(
      std::integer_sequence<int, kIndex...>) {
    constexpr int kFirst = sizeof(Constant::kLimbs) / sizeof(uint64_t) - kLimbs;
    return {{std::integral_constant<uint64_t, Constant::kLimbs[kFirst + kIndex]>::value...}};
  }

  template <class Constant>
  LOGADDEXP_INLINE static Number constant() {
    static constexpr auto kMantissa = limbs_of<Constant>(std::make_integer_sequence<int, kLimbs>());
    return {kMantissa, Constant::kExponent, false};
  }

  LOGADDEXP_INLINE static Fraction times(const Fraction& a, const Fraction& b) {
    return a.template times<kLimbs>(b);
  }

  // 1 - e^-x, for a small x.
  LOGADDEXP_INLINE static Fraction complement_of_power(const Tables& tables, const Fraction& x) {
    Fraction series = tables.inverse_factorials[kTerms];
    LOGADDEXP_NO_UNROLL
    for (int k = kTerms - 1; k >= 2; --k) series = tables.inverse_factorials[k] - times(x, series);
    return x - times(times(x, x), series);
  }

  // base^gap = 2^n (1 - y), with y = 1 - e^-x and x in (0.1, 0.9). `rough` is close to the gap.
  LOGADDEXP_RARE static Number power(Base base, Argument gap, double rough) {
    static constexpr Tables kTables = make_tables();
    const double n = std::ceil(rough * (base == Base::e ? Log2OfE::kHigh : 1) + 0.2);
    const Number x = base == Base::e ? Number::from(n) * constant<LnOf2>() - gap
                                     : (Number::from(n) - gap) * constant<LnOf2>();
    Fraction y = complement_of_power(kTables, x.mantissa.shifted(x.exponent - kSquarings));
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < kSquarings; ++i) y = y + y - times(y, y);
    return Number::normalised(Fraction{} - y, static_cast<int>(n), false);
  }

  // 1 - e^-x for |x| < 2^-19, with a relative error under 2^(5 - kBits).
  LOGADDEXP_RARE static Number one_less_power(Argument x) {
    Number series;
    LOGADDEXP_NO_UNROLL
    for (int k = kBits / -x.exponent + 1; k >= 1; --k) series = (x - x * series) / k;
    return series;
  }

  // e^x - 1, with a relative error under 2^(kLost + 21 - kBits). `rough` is close to x.
  LOGADDEXP_RARE static Number power_less_one(Argument x, double rough) {
    return x.exponent <= -19 ? -one_less_power(-x) : power(Base::e, x, rough) - Number::from(1);
  }

  // log_base(1 + delta) for |delta| < 2^-19, with a relative error under 2^(5 - kBits).
  LOGADDEXP_RARE static Number log1p(Base base, Argument delta) {
    const Number one = Number::from(1);
    Number series;
    LOGADDEXP_NO_UNROLL
    for (int k = kBits / -delta.exponent + 1; k >= 1; --k) series = one / k - delta * series;
    return base == Base::e ? delta * series : delta * series * constant<Log2OfE>();
  }
};

}  // namespace logaddexp::ops::row
