// A row's sum in BigFloats, with its special values, and with its exact part kept apart.
#pragma once

#include <cmath>
#include <cstdint>

#include "ops/rows/big_power.h"
#include "ops/rows/setting.h"

namespace logaddexp::ops::row {

struct Rounded {
  double value;  // the logarithm of the sum's magnitude
  double sign;
  bool is_certain;  // or else it is the best guess
};

// The sum base^shift (lead + high + low). A special value is in the shift.
struct PartialSum {
  double shift;
  double lead = 0;
  double high = 0;
  double low = 0;
  double size = 0;  // what the rounding errors are relative to
};

template <int kLimbs>
class BigSum {
 public:
  using Number = math::BigFloat<kLimbs>;
  using Argument = typename Number::Argument;

  LOGADDEXP_INLINE explicit BigSum(Base base = Base::e) : base_(base) {}

  LOGADDEXP_RARE void add(double value, double weight = 1) {
    if (weight == 0) return;
    if (value == HUGE_VAL || std::isinf(weight))
      special_ += value == -HUGE_VAL ? NAN : weight * HUGE_VAL;
    if (std::isinf(weight)) has_infinite_weight_ = true;
    if (std::isnan(value) || std::isnan(weight)) has_nan_ = true;
    if (!has_nan_ && !has_infinite_weight_) return add(value, Number::from(weight));
    shift_ = math::greater(value, shift_);  // a gradient needs it, whatever the order
  }

  // The value is not NaN.
  LOGADDEXP_RARE void add(double value, Argument weight) {
    if (weight.is_zero()) return;
    signs_ |= weight.is_negative ? 2 : 1;
    if (value > shift_) move_to(value);
    if (value == shift_) return add_exact(weight);
    if (std::isfinite(value) && std::isfinite(shift_)) add_times(weight, power(value, shift_));
  }

  // A finite value, whose weight has only so many good bits.
  LOGADDEXP_RARE void add_roughly(double value, Argument weight, int bits) {
    if (value > shift_) move_to(value);
    if (shift_ == HUGE_VAL) return;
    const Number term = weight * power(value, shift_).value;
    add_inexact(term);
    roughness_ = roughness_ + term.size().scaled(-bits);
  }

  // The value high + low, in base e, where `high` is that sum rounded.
  LOGADDEXP_RARE void add_pair(double high, double low) {
    const double size = math::magnitude(low);
    if (size < 0x1p-20) {  // a power of 1 stays exact, which a result near 0 needs
      add(high);
      add_roughly(high, Math::power_less_one(Number::from(low), low), kBits - Math::kLost - 1);
    } else if (size < 64) {
      add_roughly(high, power(low, 0).value, kBits - Math::kLost - 1);
    } else {
      // Other terms cannot move so large a value by an ULP. The odd one of the doubles around it
      // rounds as it does to any narrower type. `low` is NaN beside an infinity.
      const bool is_odd = std::isnan(low) || math::to_bits(high) % 2 == 1;
      add(is_odd ? high : std::nextafter(high, low * HUGE_VAL));
    }
  }

  // Takes in another part of the same row.
  LOGADDEXP_RARE void join(BigSum other) {
    if (other.shift_ != shift_)
      (other.shift_ < shift_ ? other : *this).move_to(math::greater(other.shift_, shift_));
    signs_ |= other.signs_;
    has_nan_ |= other.has_nan_;
    has_infinite_weight_ |= other.has_infinite_weight_;
    special_ += other.special_;
    add_exact(other.exact_);
    rest_ = rest_ + other.rest_;
    size_ = size_ + other.size_;
    far_ = far_ + other.far_;
    roughness_ = roughness_ + other.roughness_;
    roundings_ += other.roundings_ + 1;
  }

  // A result within the relative `tolerance` counts as certain too.
  LOGADDEXP_RARE Rounded round(math::Precision to, double tolerance = 0) const {
    if (has_nan_ || std::isnan(special_)) return {NAN, NAN, true};
    if (special_ != 0) return {HUGE_VAL, special_ < 0 ? -1.0 : 1.0, true};
    const Number total = exact_ + rest_;
    if (shift_ == -HUGE_VAL || total.is_zero()) {
      return {-HUGE_VAL, 0, shift_ == -HUGE_VAL || size_.is_zero()};
    }

    // The result is shift + c + log(1 + delta). A whole c keeps the exact part so.
    const double unit = base_ == Base::e ? LnOf2::kHigh : 1;
    const double rough = (std::log2(total.rough_mantissa()) + total.exponent) * unit;
    const double whole = base_ == Base::e ? 0 : std::round(rough);
    const double c = math::magnitude(rough - whole) < 0x1p-20 ? whole : rough;
    const double sign = total.is_negative ? -1 : 1;
    Estimate term = excess(c, total.is_negative);
    if (term.value.exponent > -19) return {shift_ + c, sign, false};  // nothing is left but errors
    term.value = Math::log1p(base_, term.value);
    term.error = term.error + term.value.size().scaled(5 - kBits);
    const Rounded result = rounded_sum(shift_, c, term, to, tolerance);
    return {result.value, sign, result.is_certain && is_known(total, 20)};
  }

  // False if the sum is too uncertain.
  LOGADDEXP_RARE bool normalise(Normaliser<double>& result) const {
    const Number total = exact_ + rest_;
    if (has_nan_ || has_infinite_weight_) {
      result = {shift_, 0, has_nan_ ? NAN : 0.0};
      return true;
    }
    if (total.is_zero()) {
      result = {shift_, 0, HUGE_VAL};
    } else {
      result = {shift_, static_cast<double>(total.exponent),
                (total.is_negative ? -1 : 1) / total.rough_mantissa()};
    }
    return is_known(total, 56);
  }

  // False if the sum is too uncertain.
  LOGADDEXP_RARE bool condense(PartialSum& result) const {
    const Number total = exact_ + rest_;
    if (has_nan_ || std::isnan(special_)) {
      result = {NAN, 1};
    } else if (special_ != 0) {
      result = {HUGE_VAL, special_ < 0 ? -1.0 : 1.0};
    } else if (shift_ == -HUGE_VAL || total.is_zero()) {
      result = {-HUGE_VAL, 1};
      return shift_ == -HUGE_VAL || size_.is_zero();
    } else {
      result = in_doubles(total);
      return is_known(total, 100);
    }
    return true;
  }

 private:
  using Math = BigMath<kLimbs>;
  using Size = math::BigFloat<1>;
  static constexpr int kBits = Number::kBits;

  // A term this far down cannot be seen beside another, whatever their weights. The last stage
  // looks further, since the sign of such terms can break a tie.
  static constexpr double kFarGap = kLimbs < 20 ? 8000 : 0x1p24;

  struct Power {
    Number value;
    bool is_exact;
    bool is_far;  // so the value is a mere upper bound
  };

  LOGADDEXP_RARE Power power(double value, double shift, double far_gap = kFarGap) const {
    const double rough = value - shift;
    if (rough < -far_gap) return {Number::from(1).scaled(-static_cast<int>(kFarGap)), false, true};
    const Number gap = Number::from(value) - Number::from(shift);
    const double whole = base_ == Base::e ? 0 : std::round(rough);
    if (rough == whole && (gap - Number::from(whole)).is_zero()) {
      return {Number::from(1).scaled(static_cast<int>(whole)), true, false};
    }
    return {Math::power(base_, gap, rough), false, false};
  }

  // The shift takes an exponent that would not leave room for three doubles. If the shift is too
  // large for that, the sum is only kept in range, which hardly moves its logarithm.
  LOGADDEXP_RARE PartialSum in_doubles(const Number& total) const {
    constexpr int kRange = 256;
    constexpr math::Precision kDouble{53, -1022};
    double shift = shift_;
    Number exact = exact_;
    Number rest = rest_;
    if (total.exponent < -kRange || total.exponent > kRange) {
      if (math::magnitude(shift) < 0x1p59)
        shift += total.exponent * (base_ == Base::e ? LnOf2::kHigh : 1);
      exact = total * power(shift_, shift, HUGE_VAL).value;
      exact.exponent = math::greater(-1073, math::lesser(exact.exponent, 1023));
      rest = Number{};
    }
    const double lead = (exact + rest).rounded(kDouble);
    rest = (exact - Number::from(lead)) + rest;
    const double high = rest.rounded(kDouble);
    return {shift, lead, high, (rest - Number::from(high)).rounded(kDouble), math::magnitude(lead)};
  }

  struct Estimate {
    Number value;
    Size error;
  };

  // |exact + rest| base^-c - 1
  LOGADDEXP_RARE Estimate excess(double c, bool is_negative) const {
    Power inverse = power(-c, 0, HUGE_VAL);
    inverse.value.is_negative = is_negative;
    const Size own = inverse.is_exact ? Size{} : Size::from(1).scaled(Math::kLost + 1 - kBits);
    return {(exact_ * inverse.value - Number::from(1)) + rest_ * inverse.value,
            error() * inverse.value.size() + own};
  }

  // Of a + b + term. Four times the error covers the logarithm's slope, and the error's own
  // roundings.
  LOGADDEXP_RARE static Rounded rounded_sum(double a, double b, const Estimate& term,
                                            math::Precision to, double tolerance) {
    const Number start = Number::from(a) + Number::from(b);
    const Size error = start.is_short() ? term.error : term.error + start.size().scaled(2 - kBits);
    double ends[3];
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Number margin = Number::from(error.is_zero() ? 0 : 4 * (i - 1)).scaled(error.exponent);
      ends[i] = (start + (term.value + margin)).rounded(to);
    }
    return {ends[1], 1,
            math::to_bits(ends[0]) == math::to_bits(ends[2]) ||
                ends[2] - ends[0] < tolerance * math::magnitude(ends[1])};
  }

  LOGADDEXP_INLINE void add_inexact(const Number& term) {
    rest_ = rest_ + term;
    size_ = size_ + term.size();
    ++roundings_;
  }

  LOGADDEXP_INLINE void add_exact(const Number& term) {
    const Number sum = exact_ + term;
    if (!term.is_short() || !sum.is_short()) return add_inexact(term);
    exact_ = sum;
  }

  LOGADDEXP_RARE void add_times(Argument weight, const Power& power) {
    const Number term = weight * power.value;
    power.is_exact ? add_exact(term) : add_inexact(term);
    if (power.is_far) far_ = far_ + term.size();
  }

  LOGADDEXP_RARE void move_to(double shift) {
    const bool is_infinite = std::isinf(shift_) || std::isinf(shift);
    const Power moved = is_infinite ? Power{{}, true, false} : power(shift_, shift);
    const Number exact = exact_;
    shift_ = shift;
    exact_ = Number{};
    rest_ = rest_ * moved.value;
    size_ = size_ * moved.value.size();
    far_ = moved.is_far ? size_ : far_ * moved.value.size();
    roughness_ = roughness_ * moved.value.size();
    ++roundings_;
    add_times(exact, moved);
  }

  // Unless weights of both signs can cancel, a far term counts only by its sign.
  LOGADDEXP_INLINE Size error() const {
    return (size_ * Size::from(static_cast<double>(roundings_))).scaled(Math::kLost + 1 - kBits) +
           roughness_ + (signs_ == 3 ? far_ : Size{});
  }

  LOGADDEXP_INLINE bool is_known(const Number& total, int bits) const {
    return size_.is_zero() || error().exponent + bits < total.exponent;
  }

  Base base_;
  int signs_ = 0;  // a bit for each that a weight has had
  bool has_nan_ = false;
  bool has_infinite_weight_ = false;
  double special_ = 0;  // the sum of the infinite terms
  double shift_ = -HUGE_VAL;
  Number exact_;  // the sum is base^shift (exact + rest)
  Number rest_;
  Size size_;       // what the rest would be if nothing cancelled
  Size far_;        // the part of that which is a mere upper bound
  Size roughness_;  // an error besides that of the roundings
  int64_t roundings_ = 0;
};

}  // namespace logaddexp::ops::row
