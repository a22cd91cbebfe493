// The last stage of a pair, which is that of a row of two.
//
// Its error is under 2^-210 of the term, and its best guess is taken to be right. By chance the
// closest of all float64 pairs should be about 2^-180 of its term from a midpoint. Base 2 has closer
// ones by design, at 2^-213.5 from neighbours around -2^-54, but their sum is near 2 and loses nothing.
#pragma once

#include "math/big_float.h"
#include "ops/logsumexp/big_sum.h"

namespace logaddexp::ops {

// For finite operands and a finite result.
template <class Op>
LOGADDEXP_RARE double exact_pair(double x, double y, math::Precision to) {
  constexpr int kLimbs = 4;
  using Number = math::BigFloat<kLimbs>;
  row::BigSum<kLimbs> sum(Op::kBase);
  if (!Op::kIsSum && x - y < 0x1p-20) {  // the two powers would cancel
    sum.add(x, row::BigMath<kLimbs>::one_less_power(Number::from(x) - Number::from(y)));
  } else {
    sum.add(math::greater(x, y), Number::from(1));
    sum.add(math::lesser(x, y), Number::from(Op::kIsSum ? 1 : -1));
  }
  return sum.round(to).value;
}

}  // namespace logaddexp::ops
