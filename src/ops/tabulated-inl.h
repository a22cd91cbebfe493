// The stages beyond working precision, for every pairwise operation. With a plain Tail this is the
// first stage of float64 and the second of float32. With a Split one it is the next.
#if defined(LOGADDEXP_OPS_TABULATED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_TABULATED_INL_H
#undef LOGADDEXP_OPS_TABULATED_INL_H
#else
#define LOGADDEXP_OPS_TABULATED_INL_H
#endif

#include <cstdint>
#include <type_traits>

#include "math/bracket-inl.h"
#include "math/exp-inl.h"
#include "math/extended-inl.h"
#include "math/formula-inl.h"
#include "math/polynomial-inl.h"
#include "math/tables.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// With t negated for a difference, the term is log(1 + t):
//
//   t    = p e^r = p (1 + r + r^2 P(r))    p is near 2^n, 256 n is whole, and |r| < 2^-9.5
//   z    = c (1 + t) - 1                   c is 1 / (1 + t) to 9 bits, so |z| < 2^-8.99
//   term = -log(c) + z + z^2 Q(z)
//
// All that is linear in r and z is in the heads, and exact. So the error is in proportion to
// A = |c p r^2 P| and B = |z^2 Q|. A is under 2^-19 of c t, and B under 2^-19. Over the term they
// are largest, at 2^-10, where t is about 2^-9.
//
//   Error of                  over   plain, in u   split, in u^2
//   r and its square          A      3             10
//   P, and r^2 P              A      2.1           30
//   the products by p and c   A      2             40
//   z, Q and z^2 Q            B      5.1           40
//   three sums of tails       both   3             45
//   base 2's last product     both   2.5           80
//   the ends                  both   2             35
//
// A split operation adds at most u to the ratio of its low part to its operands, and its error is
// u times that ratio for each rounding. What else enters a tail is under 2^-33 of the term, but
// for the last sum's rounding error, which is counted by itself.
template <class Op, class T, class Tail, class V>
struct Tabulated {
  static constexpr bool kIsSplit = !std::is_same_v<Tail, V>;
  using Fit = std::conditional_t<kIsSplit, SplitTailFit, PlainTailFit>;
  static constexpr double kError =
      (kIsSplit ? 240 * kUnit<double> : 15) * kUnit<double> +
      (Fit::kExpError > Fit::kLogError ? Fit::kExpError : Fit::kLogError);

  // In float64, 1 + t is carried times 2^kShift, where even a subnormal gap leaves it normal. A t
  // below 2^-200 is raised to that, and its logarithm lowered again, to 2^kTermShift times the
  // term.
  static constexpr bool kIsScaled = sizeof(T) == 8;
  static constexpr int kShift = kIsScaled ? 500 : 0;
  static constexpr int kTermShift = kShift - 200;
  static constexpr double kOne = kPowerOfTwo<double, kShift>;

  using Bits = decltype(to_bits(V()));

  LOGADDEXP_INLINE void start(V x, V y) {
    constexpr double kStepRounder = kRounder<double> / 256 + kExponentBias<double> + kShift;
    Split<V> gap = exact_gap<T, Op::kBase>(x, y);
    larger = Op::kIsSum ? larger_of(x, y) : x;
    V encoded_n;
    if constexpr (Op::kBase == Base::e) {
      constexpr double kLn2[] = {Triples::kLn2[0], Triples::kLn2[1], Triples::kLn2[2]};
      encoded_n = mul_add(gap.high, V(Ln2<double>::kInverse), V(kStepRounder));
      V minus_n = V(kStepRounder) - encoded_n;
      value = {mul_add(minus_n, V(kLn2[0]), gap.high),
               times_plus(tail_of<Tail>(V(kLn2[1]), V(kLn2[2])), minus_n, gap.low)};
    } else {
      encoded_n = gap.high + V(kStepRounder);
      value = times_constant<Triples::kLn2, V, Tail>(
          {gap.high - (encoded_n - V(kStepRounder)), tail_of<Tail>(gap.low, V(0))});
    }

    row = to_bits(encoded_n) & Bits(255U);
    V binade = from_bits(shift_left<52>(shift_right<8>(to_bits(encoded_n))));
    if constexpr (kIsScaled) {
      V least(kPowerOfTwo<double, kTermShift>);
      factor = unless_lowest<T, Op::kBase>(gap.high, lesser(binade, least));
      binade = greater(binade, least);
    }
    power = Op::kIsSum ? binade : -binade;
  }

  static constexpr int kSteps = 3;

  // From r to t. Where p is -1, it is left out of t and the 1 out of 1 + t, so nothing cancels.
  LOGADDEXP_INLINE void step(Step<0>) {
    Extended<V, Tail> fraction = look_up_row<0>(kPowerSteps);
    power = power * fraction.head;
    value.tail = plus(value.tail, fraction.tail);
    Tail r = plus(value.tail, value.head);
    Tail rest = times_plus(times(r, r), exp_series(r), value.tail);
    value = extended_mul_add<Tail>(power, value.head, unless_cancelled(power));
    value.tail = times_plus(rest, power, value.tail);
  }

  // From t to z. Its head is exact, as c is 1 or c t is within a factor 2 of 1 - c. For that a sum
  // rounds c up a little more readily.
  LOGADDEXP_INLINE void step(Step<1>) {
    V one = unless_cancelled(V(kOne));
    V whole = one + value.head;
    if constexpr (!Op::kIsSum) whole = whole + high_part(value.tail);
    constexpr uint64_t kHalfStep = uint64_t{Op::kIsSum ? 257 : 256} << 35;
    Bits top = shift_right<44>(to_bits(V(1) / whole) + Bits(kHalfStep));
    V c = from_bits(shift_left<44>(top));
    locate_c(top);
    Split<V> product = two_product(c, value.head);
    value = {mul_sub(c, one, V(1)) + product.high, times_plus(value.tail, c, product.low)};
  }

  // From z to the term.
  LOGADDEXP_INLINE void step(Step<2>) {
    Extended<V, Tail> coarse = minus_log_of_c();
    Tail z = plus(value.tail, value.head);
    Tail square = times(z, z);
    Split<V> lead = fast_two_sum(coarse.head, value.head);
    size = mul_add(high_part(square), V(0.502), magnitude(high_part(value.tail)));
    size = mul_add(magnitude(lead.high), V(0x1p-31), size);
    value = {lead.high,
             times_plus(square, log_series(z), plus(value.tail, plus(coarse.tail, lead.low)))};
    if constexpr (Op::kBase == Base::two) value = times_constant<Triples::kLog2OfE>(value);
  }

  // The result is within `error` of sum + tail, of which float64's are times 2^kTermShift.
  struct Estimate {
    V sum;
    Tail tail;
    V error;
  };

  LOGADDEXP_INLINE Estimate estimate() const {
    constexpr double kPerSize = kError * (Op::kBase == Base::two ? 1.45 : 1);
    Split<V> sum = add(larger, kIsScaled ? value.head * factor : value.head);
    sum.low = greater(sum.low, V(-0x1p400));  // it is NaN if the sum is not finite
    if constexpr (kIsScaled) {
      return {sum.high, times_plus(value.tail, factor, sum.low),
              mul_add(size, factor, magnitude(sum.low)) * V(kPerSize)};
    } else {
      return {sum.high, plus(value.tail, sum.low), (size + magnitude(sum.low)) * V(kPerSize)};
    }
  }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    // Only base 2 has many floats' results next to a midpoint. Otherwise the two sums and each end
    // may round, as the first is exact where it cancels.
    if constexpr (!kIsScaled && !kIsSplit && Op::kBase == Base::e) {
      V sum = (larger + value.head) + value.tail;
      return around(sum, mul_add(size_of_sum(sum), V(4 * kUnit<double> / kError), size), V(kError));
    }
    Estimate e = estimate();
    if constexpr (kIsSplit) {
      Split<V> sum = add(e.sum, e.tail.high);
      sum.low = greater(sum.low, V(-0x1p400));
      return {end(sum.high, to_odd(two_sum(sum.low, e.tail.low - e.error))),
              end(sum.high, to_odd(two_sum(sum.low, e.tail.low + e.error)))};
    } else {
      return {end(e.sum, e.tail - e.error), end(e.sum, e.tail + e.error)};
    }
  }

  V larger;
  V power;                  // p 2^kShift; at first just its power of two
  V factor;                 // takes the term of the raised t to the true one, times 2^kTermShift
  Extended<V, Tail> value;  // r, t, z and the term in turn
  Bits row;                 // of the table that the next step reads
  V minus_k;                // a difference's c is 2^k times one from the table
  V size;                   // A + B, and the term's share

 private:
  template <int kWhichLow>
  LOGADDEXP_INLINE Extended<V, Tail> look_up_row(const double* table) const {
    V head;
    V high;
    V lows[2] = {V(0), V(0)};
    look_up_pair(table, row, head, high);
    if constexpr (kIsSplit) look_up_pair(kStepLows, row, lows[0], lows[1]);
    return {head, tail_of<Tail>(high, lows[kWhichLow])};
  }

  // Given the highest 20 bits of c 2^-kShift.
  LOGADDEXP_INLINE void locate_c(Bits top) {
    if constexpr (Op::kIsSum) {
      row = top - Bits((kExponentBias<double> - 1 - kShift) << 8);
    } else {
      Bits below = top - Bits(1U);
      row = (below & Bits(255U)) + Bits(1U);
      minus_k = V(0x1p52 + kExponentBias<double> - 1 - kShift) -
                from_bits(shift_right<8>(below) | to_bits(V(0x1p52)));
    }
  }

  LOGADDEXP_INLINE Extended<V, Tail> minus_log_of_c() const {
    Extended<V, Tail> entry = look_up_row<1>(kLogSteps);
    if constexpr (Op::kIsSum) {
      return entry;
    } else {
      constexpr double kLn2[] = {Triples::kShortLn2[0], Triples::kShortLn2[1],
                                 Triples::kShortLn2[2]};
      return {mul_add(minus_k, V(kLn2[0]), entry.head),
              times_plus(tail_of<Tail>(V(kLn2[1]), V(kLn2[2])), minus_k, entry.tail)};
    }
  }

  LOGADDEXP_INLINE V unless_cancelled(V a) const {
    return Op::kIsSum ? a : unless_equal(power, V(-kOne), a);
  }

  LOGADDEXP_INLINE static Tail exp_series(Tail r) {
    if constexpr (kIsSplit) {
      return split_horner<Fit::kExp, Fit::kExpLow>(r.high, r.low);
    } else {
      return horner<Fit::kExp>(r);
    }
  }

  LOGADDEXP_INLINE static Tail log_series(Tail z) {
    if constexpr (kIsSplit) {
      return split_horner<Fit::kLog, Fit::kLogLow>(z.high, z.low);
    } else {
      return horner<Fit::kLog>(z);
    }
  }

  LOGADDEXP_INLINE static Split<V> add(V a, V term) {
    if constexpr (kIsScaled) {
      return scaled_two_sum<kTermShift>(a, term);
    } else {
      return two_sum(a, term);
    }
  }

  // A sum that is smaller than `low` has cancelled, and so is a multiple of its ULP.
  LOGADDEXP_INLINE static V end(V sum, V low) {
    if constexpr (kIsScaled) {
      return mul_add(low, V(kPowerOfTwo<double, -kTermShift>), sum);
    } else {
      return to_odd(fast_two_sum(sum, low));
    }
  }
};

}  // namespace logaddexp::ops::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
