// A sum of powers to more than a double's precision, in integers. Most GPUs run those in a fraction
// of the time that they need for double-double.
#pragma once

#include <cmath>
#include <cstdint>

#include "math/constants.h"
#include "math/fixed_steps.h"
#include "math/split-inl.h"

namespace logaddexp::math::single_lane {

// e^(x - shift) = 2^-k p e^r, with p from a table. A float's worth of the gap tells k and p, so
// that 0 < r < 2^-8.3. Then r = x - shift + k ln(2) - log(p) needs only those bits of each part
// that are below 2^-8, and what carries out of them can be lost.
//
//   step                              error, in 2^-72
//   r: each of its four parts         1
//   the series' first missing term    3.1
//   its products                      1.1
//
// As in a stage in double-double, powers below 2^-900 may be rounded up to that, and those below
// 2^-1150 count as 0.
class FixedSum {
 public:
  static constexpr double kError = 0x1.1p-69;
  static constexpr int kMostTerms = 32;

  LOGADDEXP_INLINE explicit FixedSum(double shift) : shift_(shift), of_shift_(low_bits(shift)) {}

  // For a value below the shift, or a NaN.
  LOGADDEXP_INLINE void add(double x) {
    const auto gap = static_cast<float>(x - shift_);
    has_nan_ |= std::isnan(gap);
    if (!(gap > -1150 * Ln2<float>::kHigh)) return;
    // The roundings move the product by less than 0.06.
    const auto n = static_cast<uint32_t>(mul_add(gap, -256 * Ln2<float>::kInverse, 1.1F));
    const uint32_t k = n / 256;
    const uint64_t* const step = kFixedSteps + size_t{2} * (n % 256);
    const uint64_t r =
        (low_bits(x) - of_shift_) + step[1] + k * kFixedLn2 + (k * (kFixedLn2Low >> 32) >> 32);
    const auto p = static_cast<uint32_t>(step[0]);
    const Wide term = (Wide{p} << 72) + Wide{expm1(r)} * p;

    const bool is_larger = k < k_;
    const uint32_t apart = lesser(is_larger ? k_ - k : k - k_, 127U);
    sum_ = (is_larger ? term : sum_) + ((is_larger ? sum_ : term) >> apart);
    k_ = lesser(k, k_);
  }

  // It is not normalised.
  LOGADDEXP_INLINE Split<double> total() const {
    const double unit = from_bits(uint64_t{kExponentBias<double> - 103 - lesser(k_, 900U)} << 52);
    const auto high = static_cast<double>(static_cast<uint64_t>(sum_ >> 56));
    const auto low = static_cast<double>(static_cast<uint64_t>(sum_) << 8 >> 8);
    return {has_nan_ ? NAN : high * 0x1p56 * unit, low * unit};
  }

 private:
  using Wide = __uint128_t;

  // In units of 2^-72, rounded towards 0, and modulo 2^64.
  LOGADDEXP_INLINE static uint64_t low_bits(double a) {
    const uint64_t bits = to_bits(a);
    const uint64_t mantissa = bits << 12 >> 12 | uint64_t{1} << 52;
    const int up = static_cast<int>(bits >> 52 & 0x7ff) - (kExponentBias<double> + 52 - 72);
    const uint64_t size = up >= 64 ? 0 : up >= 0 ? mantissa << up : mantissa >> lesser(-up, 63);
    return bits >> 63 == 0 ? size : -size;
  }

  // r + r^2 / 2 + ... + r^6 / 720, in r's units.
  LOGADDEXP_INLINE static uint64_t expm1(uint64_t r) {
    const auto times_r = [r](uint64_t a) { return static_cast<uint64_t>(Wide{r} * a >> 64); };
    constexpr uint64_t kOne = ~uint64_t{0};
    const auto top = static_cast<uint32_t>(r >> 32);
    const auto fifth = static_cast<uint32_t>((kOne >> 26) / 120 + top / (4 * 720));  // in 2^-38
    const uint64_t fourth = kOne / 24 + (uint64_t{top} * fifth >> 14);
    const uint64_t third = kOne / 6 + (times_r(fourth) >> 8);
    const uint64_t second = kOne / 2 + (times_r(third) >> 8);
    return r + (times_r(times_r(second)) >> 8);
  }

  double shift_;
  uint64_t of_shift_;
  Wide sum_ = 0;  // in units of 2^-(103 + k_)
  uint32_t k_ = 2048;
  bool has_nan_ = false;
};

}  // namespace logaddexp::math::single_lane
