// The last stage of a pair, which is that of a row of two. Its best guess is taken to be right: by
// chance the closest of all float64 pairs should be about 2^-180 of its term from a midpoint.
//
// Each power is within 2^-235 (BigMath::kLost), and a result takes two. A term under 2^-20 needs
// no second power, and a difference with a gap under 2^-20 no first. So at most 21 bits cancel, and
// the error is under 2^-210 of the term.
#pragma once

#include "math/big_float.h"
#include "ops/rows/big_sum.h"

namespace logaddexp::ops {

inline constexpr int kPairLimbs = 4;

// In base 2, close operands come near a midpoint or 0 by design, and nearer than that error:
//
//   result = 1 + (x + y) / 2 + c,   c = log2(cosh(u)) = g^2 ln(2) (1 - u^2 / 6 + ...) / 8
//
// where u = g ln(2) / 2. For a gap g under 2^-20 the rest of the series is under 2^-90.
LOGADDEXP_RARE row::Rounded close_pair_in_base_2(double x, double y, math::Precision to) {
  using Number = math::BigFloat<kPairLimbs>;
  const Number a = Number::from(x);
  const Number b = Number::from(y);
  const Number start = Number::from(1) + (a + b).scaled(-1);
  const Number gap = a - b;
  const double twice_u = (x - y) * row::LnOf2::kHigh;
  const Number lead = (gap * gap * row::BigMath<kPairLimbs>::constant<row::LnOf2>()).scaled(-3);
  const Number c = lead - lead * Number::from(twice_u * twice_u / 24);
  const double low = (start + (c - c.scaled(-88))).rounded(to);
  const double high = (start + (c + c.scaled(-88))).rounded(to);
  return {low, 1, start.is_short() && math::to_bits(low) == math::to_bits(high)};
}

// For finite operands and a finite result.
template <class Op>
LOGADDEXP_RARE double exact_pair(double x, double y, math::Precision to) {
  using Number = math::BigFloat<kPairLimbs>;
  const bool is_close = math::magnitude(x - y) < 0x1p-20;
  if constexpr (Op::kIsSum && Op::kBase == Base::two) {
    const row::Rounded close = is_close ? close_pair_in_base_2(x, y, to) : row::Rounded{};
    if (close.is_certain) return close.value;
  }
  row::BigSum<kPairLimbs> sum(Op::kBase);
  if (!Op::kIsSum && is_close) {  // the two powers would cancel
    sum.add(x, row::BigMath<kPairLimbs>::one_less_power(Number::from(x) - Number::from(y)));
  } else {
    sum.add(math::greater(x, y), Number::from(1));
    sum.add(math::lesser(x, y), Number::from(Op::kIsSum ? 1 : -1));
  }
  return sum.round(to).value;
}

}  // namespace logaddexp::ops
