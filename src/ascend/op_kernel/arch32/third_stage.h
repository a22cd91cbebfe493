// The last stage, in fixed point. With a the term, b the exponent, G(v) = (base^v - 1) / v, and k
// such that f = b + k log 2 is nearest to 0,
//   2^k (base^b + base^-a - 1) = 1 + f G(f) - 2^k a G(-a).
// That is 2^k ln(base) times the correction, since only a tiny correction comes here.
//
// A number is seven signed digits of 11 bits, each in a float, so that a column of their products
// is exact. Both G go through the same instructions, as the two halves of each slot.
//
// Each multiplication errs by under 2^-75.2: it drops six small products, rounds, and adds a
// coefficient. Horner's rule has fifteen, on |v| < 1.03, and the fit adds 2^-71. The factors f and
// 2^k a are under 3.5 together, so the error is under 2^-68 of the term. A bound does not settle
// the closest float32 pair, whose result is 2^-56.2 of its term. But this arithmetic is exact, so
// tests/long/ascend_pairs.cpp does: it tries every pair that comes close.
#ifndef LOGADDEXP_ARCH32_THIRD_STAGE_H
#define LOGADDEXP_ARCH32_THIRD_STAGE_H

#include "workspace.h"

namespace logaddexp {
namespace ascend {

template <class T, Base kBase>
class ThirdStage {
 public:
  static constexpr int32_t kMostPairs = 256;  // a block of a mask
  static constexpr int32_t kSlotFloats = 2 * kMostPairs;

  __aicore__ inline ThirdStage(const Scratch& scratch, int32_t count)
      : work_{scratch, kSlotFloats},
        half_{count},
        second_(round_up(count, kBlockFloats)),
        both_{second_ + count} {}

  __aicore__ inline void run() {
    constexpr float kLnBase = SecondStageConstants<kBase>::kLnBase;
    half_.mul(k(), work_.exponent(), -kLnBase / kLn2);
    half_.round(k(), k());
    // The last step multiplies by f and -2^k a, and adds nothing.
    for (int32_t n = kDegreeOfG; n >= -1; --n) {
      if (n == -1) scale_term();
      if (n == -1 || n == kDegreeOfG) load_multiplier();
      multiply_and_add(n);
    }

    // From the first digit on, so that the sum is exact until it has 24 bits.
    const Floats sum = work_.correction();
    half_.fill(sum, 1.0f);
    for (int32_t i = 0; i < kDigits; ++i) {
      half_.meanwhile().add(spare(), digit(i), digit(i)[second_]);
      half_.mul(sum, sum, kRadix);
      half_.add(sum, sum, spare());
    }
    half_.meanwhile().fill(work_.error(), 0.0f);
    half_.mul(sum, sum, 0x1p-77f / kLnBase);
    power_of_two(-1.0f, 64.0f);
    half_.mul(sum, sum, spare());
  }

 private:
  using Constants = ThirdStageConstants<kBase>;
  static constexpr int32_t kDigits = 7;
  static constexpr float kRadix = 0x1p11f;

  // Digit i has the weight 2^(-11 (i + 1)). The running value has an eighth, for its last column.
  __aicore__ inline Floats digit(int32_t i) const { return work_.a(2 + i); }
  __aicore__ inline Floats multiplier(int32_t i) const { return work_.b(3 + i); }
  __aicore__ inline Floats k() const { return work_.b(1); }
  __aicore__ inline Floats spare() const { return work_.b(2); }

  // 2^(sign k + shift), in spare().
  __aicore__ inline void power_of_two(float sign, float shift) const {
    half_.mul(spare(), k(), sign * 0x1p23f);
    half_.add(spare(), spare(), (127.0f + shift) * 0x1p23f);
    half_.cast(spare().template ReinterpretCast<int32_t>(), spare());
  }

  // In two steps, since 2^k may be beyond a float.
  __aicore__ inline void scale_term() const {
    power_of_two(1.0f, -64.0f);
    for (int32_t part = 0; part < (kHasLowParts<T> ? 2 : 1); ++part) {
      const Floats term = part == 0 ? work_.term() : work_.term_low();
      half_.mul(term, term, kScale);
      half_.mul(term, term, spare());
    }
  }

  // f in the first half, and minus the term in the second.
  __aicore__ inline void load_multiplier() const {
    const Floats rest = digit(kDigits);
    for (int32_t i = 0; i < kDigits; ++i) {
      both_.fill(multiplier(i), 0.0f);
      half_.mul(multiplier(i), k(), static_cast<float>(Constants::log_of_two(i)));
    }
    const Floats parts[] = {work_.exponent(), work_.term(), work_.exponent_low(), work_.term_low()};
    for (int32_t part = 0; part < (kHasLowParts<T> ? 4 : 2); ++part) {
      half_.mul(rest, parts[part], part % 2 == 0 ? kRadix : -kRadix);
      for (int32_t i = 0; i < kDigits; ++i) {
        const Floats to = multiplier(i)[part % 2 * second_];
        half_.round(spare(), rest);
        half_.add(to, to, spare());
        if (i == kDigits - 1) break;
        half_.sub(rest, rest, spare());
        half_.mul(rest, rest, kRadix);
      }
    }
    for (int32_t i = kDigits - 1; i > 0; --i) {
      carry(multiplier(i), spare(), true);
      both_.add(multiplier(i - 1), multiplier(i - 1), spare());
    }
  }

  __aicore__ inline void carry(const Floats& column, const Floats& to, bool keeps_rest) const {
    both_.mul(to, column, 1.0f / kRadix);
    both_.round(to, to);
    if (keeps_rest) both_.add_scaled(column, to, -kRadix);
  }

  // Times the multiplier, plus the coefficient of degree n. A column no longer needs the digit that
  // its carry replaces. The leading digits are skipped for as long as the coefficients have none.
  __aicore__ inline void multiply_and_add(int32_t n) {
    int32_t first = 0;
    while (n >= 0 && Constants::coefficient(n * kDigits + first) == 0) ++first;
    both_.fill(digit(kDigits), 0.0f);
    for (int32_t column = kDigits; column >= first; --column) {
      const Floats sum = digit(column);
      if (n >= 0 && column < kDigits) {
        both_.add(sum, sum, static_cast<float>(Constants::coefficient(n * kDigits + column)));
      }
      for (int32_t i = first_digit_; i < column; ++i) {
        both_.add_product(sum, digit(i), multiplier(column - 1 - i));
      }
      if (column > first) carry(sum, digit(column - 1), column < kDigits);
    }
    first_digit_ = first;
  }

  Workspace<T> work_;
  Steps half_;
  int32_t second_;  // where the second half starts
  Steps both_;
  int32_t first_digit_ = kDigits;
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_THIRD_STAGE_H
