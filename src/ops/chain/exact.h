// A sum of scores in fixed point, with room for any doubles. It serves the chains whose likely
// paths meet a score such as -1e30, which would swallow the others in floating point.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace logaddexp::ops::chain {

// In two's complement, in units of 2^-64. A score of +inf counts as 2^1088, beyond any finite sum.
class ExactScore {
 public:
  struct Parts {
    double high;
    double low;
  };

  ExactScore() = default;

  // Anything but NaN and -inf. It is cut off below 2^-64.
  explicit ExactScore(double score) {
    const int exponent = score == HUGE_VAL ? kInfinite : std::max(std::ilogb(score), -64);
    const int lowest = std::max(exponent + 64 - 52, 0);  // of its bits among ours
    const Wide digits = score == HUGE_VAL
                            ? Wide{1} << 52
                            : static_cast<uint64_t>(std::ldexp(std::abs(score), 64 - lowest));
    limbs_[lowest / 64] = static_cast<uint64_t>(digits << lowest % 64);
    limbs_[lowest / 64 + 1] = static_cast<uint64_t>(digits << lowest % 64 >> 64);
    if (score < 0) *this = ExactScore() - *this;
  }

  friend ExactScore operator+(const ExactScore& a, const ExactScore& b) { return add(a, b, 0); }
  friend ExactScore operator-(const ExactScore& a, const ExactScore& b) { return add(a, b, ~0ULL); }

  friend bool operator<(const ExactScore& a, const ExactScore& b) {
    if (a.is_negative() != b.is_negative()) return a.is_negative();
    return std::lexicographical_compare(a.limbs_.rbegin(), a.limbs_.rend(), b.limbs_.rbegin(),
                                        b.limbs_.rend());
  }

  // The leading 106 bits, of which the last is set if any later one is. So their sum rounds as this
  // number does. Beyond the range of doubles, the high part is infinite.
  Parts parts() const {
    if (is_negative()) {
      const Parts opposite = (ExactScore() - *this).parts();
      return {-opposite.high, -opposite.low};
    }
    int top = kLimbs - 1;
    while (top >= 0 && limbs_[top] == 0) --top;
    if (top < 0) return {0, 0};
    const auto limb = [&](int i) { return i < 0 ? Wide{0} : Wide{limbs_[i]}; };
    const int zeros = std::countl_zero(limbs_[top]);
    const Wide third = limb(top - 2) << zeros;
    const Wide window = (limb(top) << 64 | limb(top - 1)) << zeros | third >> 64;
    bool has_more = static_cast<uint64_t>(third) != 0 || window << 106 != 0;
    for (int i = 0; i < top - 2; ++i) has_more |= limbs_[i] != 0;
    const int end = 64 * top - zeros;  // 2^end is just above the number
    const auto high = static_cast<uint64_t>(window >> 75);
    const auto low = static_cast<uint64_t>(window << 53 >> 75) | uint64_t{has_more};
    return {std::ldexp(static_cast<double>(high), end - 53),
            std::ldexp(static_cast<double>(low), end - 106)};
  }

 private:
  using Wide = unsigned __int128;
  static constexpr int kLimbs = 19;
  static constexpr int kInfinite = 64 * (kLimbs - 2);

  // a + b, or a - b if all bits of `flip` are set.
  static ExactScore add(const ExactScore& a, const ExactScore& b, uint64_t flip) {
    ExactScore sum;
    Wide carry = flip & 1;
    for (int i = 0; i < kLimbs; ++i, carry >>= 64) {
      carry += Wide{a.limbs_[i]} + (b.limbs_[i] ^ flip);
      sum.limbs_[i] = static_cast<uint64_t>(carry);
    }
    return sum;
  }

  bool is_negative() const { return limbs_.back() >> 63 != 0; }

  std::array<uint64_t, kLimbs> limbs_{};  // lowest first
};

}  // namespace logaddexp::ops::chain
