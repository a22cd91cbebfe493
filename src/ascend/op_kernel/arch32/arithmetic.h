// The result in float32, within 16 ULP of S, the larger of the result and the term log(1 + t):
//   larger + 2 atanh(s) / ln(base),   s = t / (2 + t) in [0, 1/3],   t = base^-|x - y|.
// It does without Ln, whose accuracy near 1 is not published, and which would lose a small t.
//
// Error in ULP of S, if Exp and Div are within 2 ULP:
//                                     base e               base 2
//                              t < 2^-11   t near 1    any t
//   rounding of the exponent       8          0.5        1
//   Exp                            2          3.2        3.3
//   2 + t, and Div                 3          5.4        4.2
//   the series                     0          4.1        5.5
//   the two sums                   1          1          1
// Rounding x - y costs no more than that because it is off by |larger| at most, and matters only
// while that is as small as t. A t just above a power of two doubles Exp's share, but 2 + t is then
// exact.
#ifndef LOGADDEXP_ARCH32_ARITHMETIC_H
#define LOGADDEXP_ARCH32_ARITHMETIC_H

#include "constants.h"
#include "steps.h"

namespace logaddexp {
namespace ascend {

constexpr float kLargestFloat = 0x1.fffffep+127f;

// Two sources that are congruent modulo 512 bytes halve an instruction's rate. Here one source is
// always `a` or x, and those two lie 256 bytes off from all the others.
struct Scratch {
  Floats a;  // may hold x in the fast mode
  Floats b;  // may hold y in the fast mode
  Floats c;  // is `b` unless kHasThirdScratch
  Floats sum;
};

// Equal infinities would make the gap NaN. Clamping one operand prevents that, and changes no
// 16-bit result, since the largest float rounds to infinity.
__aicore__ inline void clamp_to_finite(const Floats& values, int32_t count) {
  const Steps steps{count};
  steps.clamp(values, values, -kLargestFloat, kLargestFloat);
}

// Never the same infinity.
struct Ordered {
  Floats smaller;
  Floats larger;
};

// Starts scratch.sum at the larger operand.
template <Mode kMode>
__aicore__ inline Ordered order_operands(const Scratch& scratch, const Floats& x, const Floats& y,
                                         bool one_is_finite, int32_t count) {
  const Steps steps{count};
  (one_is_finite && kMode == Mode::fast ? steps : steps.meanwhile()).max(scratch.sum, x, y);
  if (one_is_finite) {
    steps.min(scratch.a, x, y);
    return {scratch.a, scratch.sum};
  }
  steps.min(scratch.c, x, y);
  steps.meanwhile().max(scratch.a, scratch.sum, -kLargestFloat);
  steps.min(scratch.c, scratch.c, kLargestFloat);
  return {scratch.c, scratch.a};
}

// Leaves t in scratch.a.
template <Base kBase>
__aicore__ inline void raise_to_gap(const Scratch& scratch, const Ordered& operands,
                                    int32_t count) {
  const Steps steps{count};
  const Floats& a = scratch.a;
  if constexpr (kBase == Base::e) {
    steps.sub(a, operands.smaller, operands.larger);
    steps.exp(a, a);
  } else {
    // Only the gap's fraction is rounded, and multiplied by ln 2.
    const Floats& k = scratch.b;
    steps.sub(k, operands.smaller, operands.larger);
    steps.max(k, k, -170.0f);
    steps.round(k, k);
    steps.sub(scratch.c, operands.smaller, k);
    steps.sub(a, scratch.c, operands.larger);
    steps.meanwhile().add(k, k, 127.0f + 64.0f);
    steps.mul(a, a, kLn2);
    steps.meanwhile().mul(k, k, 0x1p23f);
    steps.exp(a, a);
    steps.cast(k.ReinterpretCast<int32_t>(), k);  // the bits of 2^(k + 64)
    steps.mul(a, a, k);
    steps.mul(a, a, 0x1p-64f);
  }
}

// From t to s, in scratch.a.
__aicore__ inline void reduce_for_atanh(const Scratch& scratch, float divisor, int32_t count) {
  const Steps steps{count};
  steps.add(scratch.b, scratch.a, divisor);
  steps.div(scratch.a, scratch.a, scratch.b);
}

// From s in scratch.a to the results in scratch.sum.
template <Base kBase, Mode kMode>
__aicore__ inline void add_term(const Scratch& scratch, int32_t count) {
  using Constants = AtanhConstants<kBase>;
  const Steps steps{count};
  const Floats& a = scratch.a;
  const Floats& b = scratch.b;
  const Floats& c = scratch.c;
  steps.meanwhile().add_scaled(scratch.sum, a, Constants::kSeriesSlope);
  steps.mul(b, a, a);
  (kHasThirdScratch<kBase, kMode> ? steps.meanwhile() : steps).mul(a, a, b);  // s^3
  steps.add(c, b, Constants::kSeriesShift);
  steps.mul(c, c, c);
  steps.add(c, c, Constants::kSeriesOffset);
  steps.mul(a, a, c);
  steps.add_scaled(scratch.sum, a, Constants::kSeriesScale);
}

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_ARITHMETIC_H
