// The vector stages: each one's power of a gap, and logarithm of a sum.
#if defined(LOGADDEXP_OPS_ROWS_STAGES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_ROWS_STAGES_INL_H
#undef LOGADDEXP_OPS_ROWS_STAGES_INL_H
#else
#define LOGADDEXP_OPS_ROWS_STAGES_INL_H
#endif

#include <limits>
#include <type_traits>

#include "math/bracket-inl.h"
#include "math/extended-inl.h"
#include "math/polynomial-inl.h"
#include "ops/rows/setting.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

constexpr double kLargest = std::numeric_limits<double>::max();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// base^shift (lead + rest). The shift is one of the values, and at most 1 below any. The lead may
// count values that equal it, which keeps the digits of a small rest. With weights it is 0.
template <class V>
struct Sum {
  V shift;
  V lead;
  Split<V> rest;
  V size;  // what the rest would be if nothing cancelled
};

// A stage computes with Numbers, which are V or Split<V>. These take either.

template <class V>
LOGADDEXP_INLINE Split<V> as_split(V a) {
  return {a, V(0)};
}
template <class V>
LOGADDEXP_INLINE Split<V> as_split(Split<V> a) {
  return a;
}

template <class V>
LOGADDEXP_INLINE V zero_if_equal(V a, V b, V otherwise) {
  return unless_equal(a, b, otherwise);
}
template <class V>
LOGADDEXP_INLINE Split<V> zero_if_equal(V a, V b, Split<V> otherwise) {
  return {unless_equal(a, b, otherwise.high), unless_equal(a, b, otherwise.low)};
}

template <class V>
LOGADDEXP_INLINE V one_if_equal(V a, V b, V otherwise) {
  return if_equal(a, b, V(1), otherwise);
}
template <class V>
LOGADDEXP_INLINE Split<V> one_if_equal(V a, V b, Split<V> otherwise) {
  return {if_equal(a, b, V(1), otherwise.high), unless_equal(a, b, otherwise.low)};
}

template <class Number, class V>
LOGADDEXP_INLINE Number zero_of() {
  return tail_of<Number>(V(0), V(0));
}

// For a count, or a total that needs few digits.
template <class V>
LOGADDEXP_INLINE void add_roughly(V& total, V term) {
  total = total + term;
}
template <class V>
LOGADDEXP_INLINE void add_roughly(Split<V>& total, V term) {
  total.high = total.high + term;
}

// The power of two at or below a normal number's magnitude, and the exponent of that.
template <class V>
LOGADDEXP_INLINE V binade_of(V a) {
  return from_bits(to_bits(a) & decltype(to_bits(a))(uint64_t{0x7ff} << 52));
}
template <class V>
LOGADDEXP_INLINE V exponent_of_binade(V binade) {
  return from_bits(shift_right<52>(to_bits(binade)) | to_bits(V(0x1p52))) -
         V(0x1p52 + kExponentBias<double>);
}

// Around the sum, which may be infinite.
template <class V>
LOGADDEXP_INLINE V with_room(V error, V sum, const Setting& setting) {
  return mul_add(lesser(magnitude(sum), V(kLargest)), V(setting.of_result), error);
}

template <class V>
struct Logarithm {
  V log2;
  V inverse;  // a power of two, within a factor sqrt(2) of the argument's reciprocal
};

// Of lead + rest, as k + log2(1 + f) with s = f / (2 + f). Relative error, in u, besides the fit's:
// 1 each in f, 2 + f, s and the last sum, and 1.2 in the polynomial.
template <class Fit, class V>
LOGADDEXP_INLINE Logarithm<V> plain_logarithm(V lead, V rest) {
  V binade = binade_of((lead + rest) * V(0x1.6a09e667f3bcdp0));
  V inverse = from_bits(to_bits(V(0x1p1023)) - to_bits(binade));
  V k = exponent_of_binade(binade);
  V f = mul_add(rest, inverse, mul_sub(lead, inverse, V(1)));
  V s = f / (V(2) + f);
  return {mul_add(s, horner<Fit::kAtanh>(s * s), k), inverse};
}

// A power as two factors.
template <class V>
struct Halves {
  V first;
  V second;
};

// In the lanes' own precision. Powers below 2^-kLowest become 0.
template <class Fit, int kLowest>
struct Plain {
  template <class V>
  using Number = V;

  // A weighted term's size has this much of its weight added, to cover a power that became 0.
  static constexpr double kLeastSize = kPowerOfTwo<double, 60 - kLowest>;

  // base^(x - shift); NaN for equal infinities. Relative error, in u, besides the fit's:
  //   the gap    1.5 |gap| ln(base): 1 for its own rounding, and 0.5 for that of log2(base)
  //   the rest   0.35 in r, 1.4 in Horner's rule, and 4 in the products and sums that use it
  template <class V>
  LOGADDEXP_INLINE static V power(V x, V shift, const Radix& radix) {
    Halves<V> halves = power_of_gap(x - shift, radix);
    return halves.first * halves.second;
  }

  template <class V>
  LOGADDEXP_INLINE static Halves<V> power_of_gap(V any_gap, const Radix& radix) {
    // At the lowest gap the exponent's field is 0. The polynomial takes the rest of the bias.
    V gap = greater(V(-kLowest * radix.unit_high), any_gap);
    V rounder(kRounder<Lane<V>> + kLowest);
    V encoded_n = mul_add(gap, V(radix.log2_high), rounder);
    V r = mul_sub(gap, V(radix.log2_high), encoded_n - rounder);
    return {horner<Fit::kExp2, 0, kExponentBias<Lane<V>> - kLowest>(r), decode_power(encoded_n)};
  }

  template <class V>
  LOGADDEXP_INLINE static V whole(const Sum<V>& sum) {
    return sum.lead + sum.rest.high;
  }

  template <class V>
  LOGADDEXP_INLINE static V error_of(V size, const Setting& setting) {
    return size * V(setting.of_size);
  }

  // 2.05 is sqrt(2) / ln(2), with room for an error of up to 2^-10 of the sum.
  template <class V>
  LOGADDEXP_INLINE static Bracket<V> bracket(const Sum<V>& sum, const Setting& setting) {
    Logarithm<V> log = plain_logarithm<FineAtanh>(sum.lead, sum.rest.high);
    V result = mul_add(log.log2, V(setting.radix.unit_high), sum.shift);
    V error = mul_add(sum.size * log.inverse, V(2.05 * setting.of_size),
                      magnitude(log.log2) * V(setting.of_term));
    error = with_room(error, result, setting);
    return {result - error, result + error};
  }
};

using Rough = Plain<RoughExp2, kLowestPlainPower>;
using Fine = Plain<FineExp2, kLowestPlainPower>;

// For `fast`. A run's relative error, in u: 8 in a power, 1.5 times the lowest gap, and the depth
// of its additions. Merges are far more precise, so it does not grow with the length.
using InFloat = Plain<FloatExp2, 127>;
using InDouble = Plain<FineExp2, 1023>;

// What the stages in double-double share. Powers between 2^-1150 and 2^-900 are rounded up to
// 2^-900, so that low parts stay normal, and the setting's floor covers that. Smaller ones become
// 0.
struct SplitStage {
  template <class V>
  using Number = Split<V>;

  static constexpr double kLeastSize = 0x1p-800;

  // Adding this rounds to a multiple of 2^-8, and biases its whole part.
  static constexpr double kStepRounder = kRounder<double> / 256 + kExponentBias<double>;

  // 2^n, given kStepRounder + n, as a pair from the table and a power of two.
  template <class V>
  LOGADDEXP_INLINE static V decode(V encoded_n, Split<V>& step) {
    look_up_pair(kPowers, to_bits(encoded_n) & decltype(to_bits(encoded_n))(255U), step.high,
                 step.low);
    return from_bits(shift_left<52>(shift_right<8>(to_bits(encoded_n))));
  }

  template <class V>
  LOGADDEXP_INLINE static Split<V> raised(Split<V> gap, const Radix& radix) {
    V lowest(-900 * radix.unit_high);
    return {greater(lowest, gap.high), if_less_or_zero(lowest, gap.high, gap.low)};
  }

  // 2^n, or 0 for a gap that is too low.
  template <class V>
  LOGADDEXP_INLINE static Split<V> step_of(V encoded_n, V gap, const Radix& radix) {
    Split<V> step;
    V factor = if_less_or_zero(V(-1150 * radix.unit_high), gap, decode(encoded_n, step));
    return {step.high * factor, step.low * factor};
  }

  template <class V>
  LOGADDEXP_INLINE static Split<V> whole(const Sum<V>& sum) {
    Split<V> total = two_sum(sum.lead, sum.rest.high);
    return {total.high, total.low + sum.rest.low};
  }

  template <class V>
  LOGADDEXP_INLINE static V error_of(V size, const Setting& setting) {
    return mul_add(size, V(setting.of_size), lesser(size * V(0x1p100), V(setting.floor)));
  }

  // log2(sum) = -n + log2(1 + h + l), where 1 + h + l = sum 2^n. Relative error, besides the fit's:
  //   h + l      exact to u^2 of itself if n is 0; otherwise to 20 u^2, and the term is over 2^-9.1
  //   the tail   2^-92.8
  //   the rest   2^-101
  template <class V>
  LOGADDEXP_INLINE static Split<V> logarithm(const Sum<V>& sum, const Setting& setting, V& error) {
    Logarithm<V> coarse = plain_logarithm<CoarseAtanh>(sum.lead, sum.rest.high);
    V encoded_n = V(kStepRounder) - coarse.log2;
    Split<V> step;
    V factor = decode(encoded_n, step);
    step = {step.high * factor, step.low * factor};
    Split<V> total = two_sum(sum.lead, sum.rest.high);
    Split<V> near_one = times(step, total.high);
    Split<V> h = two_sum(near_one.high - V(1), total.low * step.high);
    V l = mul_add(sum.rest.low, step.high, h.low + near_one.low);

    Split<V> small = times(split_horner<SplitLog2::kLog2, SplitLog2::kLog2Low>(h.high), h.high);
    Split<V> log2 = fast_two_sum(V(kStepRounder) - encoded_n, small.high);
    log2.low = log2.low + mul_add(l / (V(1) + h.high), V(Log2OfE::kHigh), small.low);
    error = mul_add(error_of(sum.size, setting) * coarse.inverse, V(2.05),
                    magnitude(log2.high) * V(setting.of_term));
    return times(log2, Split<V>{V(setting.radix.unit_high), V(setting.radix.unit_low)});
  }

  template <class V>
  LOGADDEXP_INLINE static Bracket<V> bracket(const Sum<V>& sum, const Setting& setting) {
    V error;
    Split<V> term = logarithm(sum, setting, error);
    Split<V> result = two_sum(sum.shift, term.high);
    V low = if_less_or_zero(magnitude(sum.shift), V(kInfinity), result.low + term.low);
    error = with_room(error, result.high, setting);
    return {result.high + (low - error), result.high + (low + error)};
  }
};

// A plain polynomial corrects the table. Relative error, besides the fit's, in units of 2^-62.5: 1
// in r's two roundings, 2.1 in Horner's rule, and 1 where the table's low part misses the
// correction.
struct Table : SplitStage {
  template <class V>
  LOGADDEXP_INLINE static Split<V> power(V x, V shift, const Radix& radix) {
    return power_of_gap(two_sum(x, -shift), radix);
  }

  template <class V>
  LOGADDEXP_INLINE static Split<V> power_of_gap(Split<V> exact, const Radix& radix) {
    Split<V> gap = raised(exact, radix);
    V log2(radix.log2_high);
    V encoded_n = mul_add(gap.high, log2, V(kStepRounder));
    V r = mul_sub(gap.high, log2, encoded_n - V(kStepRounder)) +
          mul_add(gap.high, V(radix.log2_low), gap.low * log2);
    V correction = r * horner<TableExp2::kExp2, 1>(r);
    Split<V> step = step_of(encoded_n, exact.high, radix);
    V high = mul_add(step.high, correction, step.high);
    return {high, mul_add(step.high, correction, step.high - high) + step.low};
  }
};

// Relative error, besides the fit's:
//   the gap    6 u^2 |gap| ln(base), from its product with log2(base): 2^-93.7 at the lowest
//   the rest   2^-95.7 in split_horner's tail, and 2^-101 in the products and sums
struct DoubleDouble : SplitStage {
  template <class V>
  LOGADDEXP_INLINE static Split<V> power(V x, V shift, const Radix& radix) {
    return power_of_gap(two_sum(x, -shift), radix);
  }

  template <class V>
  LOGADDEXP_INLINE static Split<V> power_of_gap(Split<V> gap, const Radix& radix) {
    Split<V> z = times(raised(gap, radix), Split<V>{V(radix.log2_high), V(radix.log2_low)});
    V encoded_n = z.high + V(kStepRounder);
    Split<V> r = fast_two_sum(z.high - (encoded_n - V(kStepRounder)), z.low);
    Split<V> near_one = split_horner<SplitExp2::kExp2, SplitExp2::kExp2Low>(r.high);
    near_one.low = mul_add(near_one.high, r.low * V(LnOf2::kHigh), near_one.low);
    return times(near_one, step_of(encoded_n, gap.high, radix));
  }
};

// The stage whose powers merge sums, since a term may meet many of those.
template <class Stage>
using Merging = std::conditional_t<std::is_same_v<Stage, Table>, DoubleDouble, Stage>;

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
