// The last vector stage of pairs, sums, scans and products, in three doubles. It is for sums that
// cancel: against 1, as normalised probabilities do, or among their weights. So no value is
// subtracted from another, and the logarithm is taken only of what is left, in double-double.
#if defined(LOGADDEXP_OPS_ROWS_PRECISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_ROWS_PRECISE_INL_H
#undef LOGADDEXP_OPS_ROWS_PRECISE_INL_H
#else
#define LOGADDEXP_OPS_ROWS_PRECISE_INL_H
#endif

#include "math/tables.h"
#include "math/triple-inl.h"
#include "ops/rows/precise_tables.h"
#include "ops/rows/sums-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

// 2^exponent (lead + rest / kScale). The lead counts the powers that are within 2^-17 of 1, whose
// rest then keeps all its digits.
template <class V>
struct PreciseSum {
  V exponent;
  V lead;
  Triple<V> rest;
  V size;  // what the rest's error is relative to
};

struct Precise {
  static constexpr double kScale = kPowerOfTwo<double, kPreciseBinades>;

  // A multiple of 512 near the largest power's. Values beyond 2^17 binades are left uncertain.
  template <class V>
  LOGADDEXP_INLINE static V exponent_for(V largest, const Radix& radix) {
    V rounder(512 * kRounder<double>);
    return (greater(V(-0x1p17), lesser(V(0x1p17), largest * V(radix.log2_high))) + rounder) -
           rounder;
  }

  template <class V>
  LOGADDEXP_INLINE static PreciseSum<V> empty(V exponent) {
    return {exponent, V(0), {V(0), V(0), V(0)}, V(0)};
  }

  // base^(x + low), where `low` is what x lost in rounding, as p e^r with |r| < 2^-17.5. That is
  // p (1 + r + q), and all that is linear in r is exact but for the lowest parts. The error is:
  //                                          of p       of p r, in a term of the lead
  //   r's lowest part                        2^-140     2^-155
  //   q, to 16 u^2, and under 2^-36          2^-138     2^-120.5
  //   nine roundings of parts under 2^-87    2^-136.8   2^-119.8
  // So it is under 2^-135 of the size, which for a term of the lead is 2^17 p r.
  template <class V>
  LOGADDEXP_INLINE static PreciseSum<V> term(V x, V low, V exponent, const Radix& radix,
                                             V stays_apart = V(0)) {
    using Bits = decltype(to_bits(x));
    V lowest = (exponent - V(1200)) * V(radix.unit_high);  // smaller powers become 0
    V highest = (exponent + V(500)) * V(radix.unit_high);
    V value = lesser(highest, greater(lowest, x));
    V rounder = V(kRounder<double> / 65536 + kExponentBias<double> + kPreciseBinades) - exponent;
    V encoded_n = mul_add(value, V(radix.log2_high), rounder);
    V minus_n = rounder - encoded_n;
    V binade = from_bits(shift_left<52>(shift_right<16>(to_bits(encoded_n))));
    Step<V> coarse(kCoarseSteps, kCoarseStepsTails,
                   shift_right<8>(to_bits(encoded_n)) & Bits(255U));
    Step<V> fine(kFineSteps, kFineStepsTails, to_bits(encoded_n) & Bits(255U));
    V p = (coarse.p * fine.p) * if_less_or_zero(lowest, x, binade);
    Triple<V> t{coarse.t.high + fine.t.high, coarse.t.middle + fine.t.middle,
                coarse.t.low + fine.t.low};
    low = if_equal_or_zero(value, x, low);
    Triple<V> r =
        radix.log2_high == 1 ? in_base_2(value + minus_n, t) : in_base_e(value, low, minus_n, t);

    Split<V> upper = two_sum(r.high, r.middle);
    Split<V> near{upper.high, upper.low + r.low};
    Split<V> q = times(times(near, near), split_horner<PreciseSeries::kExp, PreciseSeries::kExpLow>(
                                              near.high, near.low));
    Split<V> linear = fast_two_sum(upper.high, q.high);
    Split<V> next = two_sum(linear.low, upper.low);
    Triple<V> rest = times(Triple<V>{linear.high, next.high, (next.low + r.low) + q.low}, p);

    V is_apart = magnitude(minus_n) + magnitude(exponent) + stays_apart;
    Split<V> top = fast_two_sum(unless_zero(is_apart, p), rest.high);
    Split<V> middle = two_sum(top.low, rest.middle);
    V size = magnitude(top.high) * if_equal(is_apart, V(0), V(0x1p17), V(1));
    size = if_less(highest, x, V(kInfinity), size);
    if (radix.log2_high == 1)  // a tiny value loses bits in its product with ln(2)
      size = size + if_less_or_zero(magnitude(x), V(0x1p-800), unless_zero(x, p));
    return {exponent,
            if_equal_or_zero(is_apart, V(0), V(1)),
            {top.high, middle.high, middle.low + rest.low},
            size};
  }

  // Only a small whole weight can join the lead exactly. The size also covers a power that became
  // 0.
  template <class V>
  LOGADDEXP_INLINE static PreciseSum<V> weighted_term(V x, V weight, V exponent,
                                                      const Radix& radix) {
    V rounder(kRounder<double>);
    V whole = lesser(V(1024), (magnitude(weight) + rounder) - rounder);
    PreciseSum<V> own = term(x, V(0), exponent, radix, magnitude(magnitude(weight) - whole));
    return {exponent, unless_zero(own.lead, weight), times(own.rest, weight),
            magnitude(weight) * (own.size + unless_equal(x, V(-kInfinity), V(0x1p-660)))};
  }

  // They have one exponent.
  template <class V>
  LOGADDEXP_INLINE static PreciseSum<V> add(const PreciseSum<V>& a, const PreciseSum<V>& b) {
    return {a.exponent, a.lead + b.lead, plus(a.rest, b.rest), a.size + b.size};
  }

  // Renormalised, and with an exponent that is no lower than its own.
  template <class V>
  LOGADDEXP_INLINE static PreciseSum<V> moved(const PreciseSum<V>& sum, V exponent) {
    V half = greater(V(-2040), sum.exponent - exponent);
    V root = decode_power(mul_add(half, V(0.5), V(kRounder<double> + kExponentBias<double>)));
    V lead = unless_zero(half, sum.lead * V(kScale));
    Triple<V> rest = renormalised(plus(sum.rest, Triple<V>{lead, V(0), V(0)}));
    return {exponent,
            if_equal_or_zero(half, V(0), sum.lead),
            {rest.high * root * root, rest.middle * root * root, rest.low * root * root},
            (sum.size + magnitude(lead)) * root * root};
  }

  template <class V>
  LOGADDEXP_INLINE static PreciseSum<V> merge(const PreciseSum<V>& a, const PreciseSum<V>& b) {
    V exponent = greater(a.exponent, b.exponent);
    return add(moved(a, exponent), moved(b, exponent));
  }

  // Around the logarithm of the sum's magnitude. Special values get ends that differ.
  template <class V>
  LOGADDEXP_INLINE static Bracket<V> bracket(const PreciseSum<V>& sum, const Setting& setting,
                                             V& sign) {
    V rough = mul_add(sum.lead, V(kScale), sum.rest.high) + (sum.rest.middle + sum.rest.low);
    sign = if_less(rough, V(0), V(-1), V(1));

    // Near 1, that is taken out before anything is rounded.
    V one = if_less_or_zero(
        mul_add(magnitude(sum.exponent), V(kScale), magnitude(magnitude(rough) - V(kScale))),
        V(kScale / 4), V(1));
    Split<V> left = condensed(
        plus(sum.rest, Triple<V>{neg_mul_add(one, sign, sum.lead) * V(kScale), V(0), V(0)}));

    // What is under 2^-550 stays scaled. As an excess over 1, it is its own logarithm.
    V is_tiny = if_less_or_zero(magnitude(left.high), V(0x1p-150), V(1));
    V down = if_equal(is_tiny, V(0), V(1 / kScale), V(1));
    V exponent =
        neg_mul_add(is_tiny, if_equal_or_zero(one, V(0), V(kPreciseBinades)), sum.exponent);
    Sum<V> plain{V(0), one, {left.high * sign * down, left.low * sign * down}, sum.size * down};
    V error;
    Split<V> term = SplitStage::logarithm(plain, setting, error);
    Split<V> log = plus(
        times(Split<V>{V(setting.radix.unit_high), V(setting.radix.unit_low)}, exponent), term);
    error = mul_add(magnitude(exponent), V(0x1p-100), with_room(error, log.high, setting));
    V subnormal = if_less_or_zero(magnitude(log.high), V(0x1p-1021 * kScale),
                                  V(0x1p-52));  // it is rounded twice
    error = mul_add(magnitude(log.high), subnormal, error);
    V back = if_equal(is_tiny * one, V(0), V(1), V(1 / kScale));
    Bracket<V> ends{end(log.high, log.low - error, setting) * back,
                    end(log.high, log.low + error, setting) * back};
    if (!setting.is_signed)
      ends = {if_less(sign, V(0), V(kNaN), ends.first), if_less(sign, V(0), V(kNaN), ends.second)};

    V known = if_less_or_zero(sum.size, V(0x1p900), one + plain.rest.high);
    V least = mul_add(plain.size, V(0x1p10 * setting.of_size), V(0x1p-700));
    return {if_less_or_zero(least, known, ends.first), if_less(least, known, ends.second, V(1))};
  }

 private:
  template <class V>
  LOGADDEXP_INLINE static V end(V high, V low, const Setting& setting) {
    return setting.rounds_to_odd ? to_odd(two_sum(high, low)) : high + low;
  }

  template <class V>
  struct Step {
    template <class Bits>
    LOGADDEXP_INLINE Step(const double* heads, const double* tails, const Bits& row) {
      look_up_pair(heads, row, p, t.high);
      look_up_pair(tails, row, t.middle, t.low);
    }

    V p;
    Triple<V> t;
  };

  // x + low - n ln(2) + t. The high part is exact, as a multiple of 2^-70 under 2^-17, or x itself.
  template <class V>
  LOGADDEXP_INLINE static Triple<V> in_base_e(V x, V low, V minus_n, const Triple<V>& t) {
    constexpr double kLn2[] = {Triples::kLn2[0], Triples::kLn2[1], Triples::kLn2[2]};
    Split<V> second = two_product(minus_n, V(kLn2[1]));
    Split<V> with_t = two_sum(second.high, t.middle);
    Split<V> middle = two_sum(with_t.high, low);
    return {mul_add(minus_n, V(kLn2[0]), x) + t.high, middle.high,
            mul_add(minus_n, V(kLn2[2]), t.low) + ((second.low + with_t.low) + middle.low)};
  }

  // (x - n) ln(2) + t.
  template <class V>
  LOGADDEXP_INLINE static Triple<V> in_base_2(V fraction, const Triple<V>& t) {
    constexpr double kLn2[] = {Triples::kLn2[0], Triples::kLn2[1], Triples::kLn2[2]};
    return plus(times(Triple<V>{V(kLn2[0]), V(kLn2[1]), V(kLn2[2])}, fraction), t);
  }
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
