// A sum of powers of e, each to 122 bits, in fixed point. That settles nearly every normalised row
// of float64, whose result is about 2^-56, in a tenth of the time that BigFloats take.
#pragma once

#include <cmath>
#include <cstdint>

#include "ops/rows/big_power.h"

namespace logaddexp::ops::row {

class FixedSum {
 public:
  static constexpr int kGoodBits = 122;

  // The shift is finite, and no value is above it.
  LOGADDEXP_INLINE explicit FixedSum(double shift) : shift_(shift), fixed_shift_(fixed(shift)) {}

  // Adds e^(value + tail - shift). The tail is at most 2^-34 if the term matters.
  LOGADDEXP_INLINE void add(double value, double tail = 0) {
    const double steps = steps_in(shift_ - value);
    if (!(steps < 256 * 192)) return;
    const auto n = static_cast<uint32_t>(static_cast<int32_t>(steps));
    const Word mantissa = mantissa_of(fixed_shift_ - fixed(value) - fixed(tail), n);

    const uint32_t bits = n / 256 % 64;
    const Word high = mantissa >> bits;
    const uint64_t low = static_cast<uint64_t>(mantissa) << 1 << (63 - bits);
    math::Limbs<4>& total = totals_[n / 256 / 64];
    total = total + math::Limbs<4>{
                        {low, static_cast<uint64_t>(high), static_cast<uint64_t>(high >> 64), 0}};
  }

  // Over e^shift.
  LOGADDEXP_INLINE math::BigFloat<3> total() const {
    const auto sum = math::BigFloat<4>::normalised(
        totals_[0] + totals_[1].shifted(-64) + totals_[2].shifted(-128), 65, false);
    return {{{sum.mantissa.at[1], sum.mantissa.at[2], sum.mantissa.at[3]}}, sum.exponent, false};
  }

  // (high + low) 2^exponent, with the first factor between 1/2 and 1.
  struct Power {
    double high;
    double low;
    double exponent;
  };

  // e^value by itself, to u^2. It is NaN for a value beyond 2^20 in magnitude.
  LOGADDEXP_INLINE static Power power_of(double value) {
    if (!(math::magnitude(value) < 0x1p20)) return {NAN, 0, 0};
    const auto n = static_cast<int64_t>(std::floor(steps_in(-value)));
    const Word mantissa = mantissa_of(-fixed(value), n);
    const auto high = static_cast<double>(static_cast<uint64_t>(mantissa >> 64));
    const auto low =
        static_cast<int64_t>((mantissa - (Word{static_cast<uint64_t>(high)} << 64)) >> 11);
    return {high * 0x1p-63, static_cast<double>(low) * 0x1p-116, static_cast<double>(-(n >> 8))};
  }

 private:
  using Word = math::Limbs<3>::Wide;
  using Fraction = math::Limbs<3>;
  static constexpr int kTerms = 11;
  static constexpr int kScale = 7;  // x and y count units of 2^-135

  struct Tables {
    Word powers[256];  // 2^(127 - j / 256)
    Word inverse_factorials[kTerms + 1];
    Word step;  // ln(2) / 256, and then 64 more bits of it
    uint64_t step_low;
  };

  LOGADDEXP_INLINE static constexpr Word top(const Fraction& a) {
    return Word{a.at[2]} << 64 | a.at[1];
  }

  LOGADDEXP_INLINE static constexpr Tables make_tables() {
    using Big = BigMath<3>;
    const Fraction ln2 = Big::constant<LnOf2>(std::make_integer_sequence<int, 3>()).mantissa;
    const Big::Tables series = Big::make_tables();
    const Fraction y = Big::complement_of_power(series, ln2.shifted(-8));
    Tables tables{{}, {}, top(ln2.shifted(-1)), ln2.shifted(-1).at[0]};
    Fraction power{{0, 0, uint64_t{1} << 63}};
    for (Word& entry : tables.powers) {
      entry = top(power);
      power = power - power.times<3>(y);
    }
    for (int k = 2; k <= kTerms; ++k)
      tables.inverse_factorials[k] = top(series.inverse_factorials[k]);
    return tables;
  }

  LOGADDEXP_INLINE static const Tables& tables() {
    static constexpr Tables kTables = make_tables();
    return kTables;
  }

  // How many times ln(2) / 256 goes into a gap. The estimate is never too high.
  LOGADDEXP_INLINE static double steps_in(double gap) {
    return gap * (256 * Log2OfE::kHigh) - 0x1p-20;
  }

  // e^-gap = 2^(-n / 256) (1 - y), with y = 1 - e^-x and 0 <= x < 2^-8.5. This leaves out the whole
  // part of n / 256. Error, in units of 2^-127 of a mantissa that is over 1/2: 1 in the table, 3 in
  // its product, and 2 in y.
  LOGADDEXP_INLINE static Word mantissa_of(Word gap, int64_t n) {
    const Tables& table = tables();
    const Word x = gap - n * table.step - (static_cast<__int128>(n) * table.step_low >> 64);
    Word series = table.inverse_factorials[kTerms];
    for (int k = kTerms - 1; k >= 2; --k)
      series = table.inverse_factorials[k] - (times(x, series) >> kScale);
    const Word y = x - (times(times(x, x), series) >> kScale);
    return table.powers[n & 255] - (times(table.powers[n & 255], y) >> kScale);
  }

  // The high half of the product, up to 3 too low.
  LOGADDEXP_INLINE static Word times(Word a, Word b) {
    const auto product = [](Word c, Word d) {
      return Word{static_cast<uint64_t>(c)} * static_cast<uint64_t>(d);
    };
    return product(a >> 64, b >> 64) + (product(a >> 64, b) >> 64) + (product(a, b >> 64) >> 64);
  }

  // In units of 2^-135, and modulo 2^128: all that is lost cancels in x.
  LOGADDEXP_INLINE static Word fixed(double value) {
    const uint64_t bits = math::to_bits(value);
    const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1075 + 128 + kScale;
    const Word mantissa = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
    const Word size = exponent <= -64 || exponent >= 128 ? 0
                      : exponent < 0                     ? mantissa >> -exponent
                                                         : mantissa << exponent;
    return value < 0 ? -size : size;
  }

  double shift_;
  Word fixed_shift_;
  math::Limbs<4> totals_[3] = {};  // of the terms that are 0, 1 and 2 limbs down
};

}  // namespace logaddexp::ops::row
