// logaddexp in float32, within 16 ULP of S, the larger of the result and the term log(1 + t):
//   larger + 2 atanh(s),   s = t / (2 + t) in [0, 1/3],   t = exp(-|x - y|).
// It does without Ln, whose accuracy near 1 is not published, and which would lose a small t.
//
// Error in ULP of S, if Exp and Div are within 2 ULP:
//                              t < 2^-11   t near 1
//   rounding of x - y              8          0.5
//   Exp                            2          3.2
//   2 + t, and Div                 3          5.4
//   the series                     0          4.1
//   the two sums                   1          1
// Rounding x - y costs no more than that because it is off by |larger| at most, and matters only
// while that is as small as t. A t just above a power of two doubles Exp's share, but 2 + t is then
// exact.
#ifndef LOGADDEXP_ARCH32_ARITHMETIC_H
#define LOGADDEXP_ARCH32_ARITHMETIC_H

#include "basics.h"
#include "constants.h"

namespace logaddexp {
namespace ascend {

constexpr float kLargestFloat = 0x1.fffffep+127f;

// Two sources that are congruent modulo 512 bytes halve an instruction's rate. Here one source is
// always `a` or x, and those two lie 256 bytes off from all the others.
struct Scratch {
  Floats a;  // may hold x
  Floats b;  // may hold y
  Floats c;
  Floats sum;
};

// The only step that reads the operands.
__aicore__ inline void order_operands(const Scratch& scratch, const Floats& x, const Floats& y,
                                      int32_t count) {
  AscendC::Max(scratch.sum, x, y, count);
  AscendC::Min(scratch.c, x, y, count);
  vector_barrier();
}

// Leaves the results in scratch.sum.
__aicore__ inline void add_term(const Scratch& scratch, int32_t count) {
  const Floats& a = scratch.a;
  const Floats& b = scratch.b;
  const Floats& c = scratch.c;
  const Floats& sum = scratch.sum;

  // Equal infinities would make the gap NaN. This makes it -inf, so the term is 0.
  AscendC::Maxs(a, sum, -kLargestFloat, count);
  AscendC::Mins(c, c, kLargestFloat, count);
  vector_barrier();
  AscendC::Sub(a, c, a, count);
  vector_barrier();
  AscendC::Exp(a, a, count);  // t
  vector_barrier();
  AscendC::Adds(b, a, 2.0f, count);
  vector_barrier();
  AscendC::Div(a, a, b, count);  // s
  vector_barrier();

  AscendC::Axpy(sum, a, 2.0f, count);
  AscendC::Mul(b, a, a, count);
  vector_barrier();
  AscendC::Mul(a, a, b, count);  // s^3
  AscendC::Adds(c, b, kSeriesShift, count);
  vector_barrier();
  AscendC::Mul(c, c, c, count);
  vector_barrier();
  AscendC::Adds(c, c, kSeriesOffset, count);
  vector_barrier();
  AscendC::Mul(a, a, c, count);
  vector_barrier();
  AscendC::Axpy(sum, a, kSeriesScale, count);
  vector_barrier();
}

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_ARITHMETIC_H
