// The accurate mode's pass over a whole tile. It leaves estimates in scratch.sum, and marks the
// doubts: those that may miss the contract. Special values are never marked.
#ifndef LOGADDEXP_ARCH32_FIRST_STAGE_H
#define LOGADDEXP_ARCH32_FIRST_STAGE_H

#include "arithmetic.h"

namespace logaddexp {
namespace ascend {

// A float32 estimate r takes the fast mode's formula, within 16 ULP of S. That is under 0.98e-4 |r|
// unless
//   it cancels:        |r| < -0.02 larger; or
//   it is subnormal:   |r| < 2^-131, and the term is not too small to move it.
// There `larger` is tiny, so x + y is the gap, and one sum tests both.
template <Base kBase>
__aicore__ inline void estimate_float32(const Scratch& scratch, const Floats& x, const Floats& y,
                                        const Mask& doubts, int32_t count) {
  // At one above this gap, the term is under half of the smallest subnormal.
  constexpr float kVanishingGap = kBase == Base::e ? -105.0f : -152.0f;
  const Steps steps{count};
  const Floats& a = scratch.a;
  const Floats& b = scratch.b;
  // Exp may give its 2 ULP for a vanishing term, which has to stay 0. A quarter of that rounds to
  // 0.
  // This adds 2 ULP to a subnormal t, where the gap is exact.
  if constexpr (kBase == Base::e) steps.mul(a, a, 0.25f);
  reduce_for_atanh(scratch, kBase == Base::e ? 0.5f : 2.0f, count);
  add_term<kBase, Mode::accurate>(scratch, count);

  steps.meanwhile().max(b, x, y);
  steps.abs(a, scratch.sum);
  steps.add_scaled(a, b, 0.02f);
  steps.add(b, x, y);
  steps.add_scaled(a, b, -0x1p-131f);
  steps.compare(doubts, a, AscendC::CMPMODE::LT, -kVanishingGap * 0x1p-131f);
}

// A 16-bit estimate takes a shorter formula, slope s + residue s / (s^2 - pole). This leaves that
// quotient, which is not positive, in scratch.a.
template <Base kBase>
__aicore__ inline void estimate_16_bits(const Scratch& scratch, int32_t count) {
  using Constants = AtanhConstants<kBase>;
  const Steps steps{count};
  const Floats& a = scratch.a;
  const Floats& b = scratch.b;
  reduce_for_atanh(scratch, Constants::kRationalDivisor, count);
  steps.meanwhile().add_scaled(scratch.sum, a, Constants::kRationalSlope);
  steps.mul(b, a, a);
  steps.add(b, b, -Constants::kRationalPole);
  steps.div(a, a, b);
  steps.add_scaled(scratch.sum, a, Constants::kRationalResidue);
}

// Such an estimate r is in doubt if the ends of the bracket of |r| round apart. With u = 2^-24, and
// 2 ULP at most 4 u, its error is:
//                                                of the term       of |r|
//   the approximation, and rounding the gap      kRationalError      u
//   Exp, divisor + t, and Div                        9.3 u
//   s^2 - pole, and Div, on 0.57 of the term         3 u
//   the two products and sums                        1.6 u         2 u
//   the two ends                                                   2 u
// A gap over 16 is off by |larger| at most, and the term is then under 2 u. Subnormal terms err by
// a few 2^-149 instead, and no bfloat16 result is so near a midpoint.
template <Base kBase, class T>
__aicore__ inline void mark_16_bits(const Scratch& scratch, const AscendC::LocalTensor<T>& spare,
                                    const Mask& doubts, int32_t count) {
  using Constants = AtanhConstants<kBase>;
  constexpr float kOfTerm =
      (13.9f * 0x1p-24f + Constants::kRationalError) * Constants::kTermPerPart;
  constexpr float kOfResult = 5.1f * 0x1p-24f;
  const Steps steps{count};
  const Floats& a = scratch.a;
  const Floats& b = scratch.b;
  const AscendC::LocalTensor<T> outer = a.ReinterpretCast<T>();
  steps.abs(b, scratch.sum);
  steps.add_scaled(a, b, -kOfResult / kOfTerm);
  steps.add_scaled(b, a, kOfTerm);
  steps.cast(spare, b);
  // An inner end of -0 leaves the sign in doubt, but would compare equal to +0.
  const AscendC::LocalTensor<int16_t> inner_bits = spare.template ReinterpretCast<int16_t>();
  AscendC::Maxs(inner_bits, inner_bits, int16_t{-0x7fff}, count);
  steps.add_scaled(b, a, -2.0f * kOfTerm);
  steps.cast(outer, b);
  // There is no comparison of bfloat16. The values that look like NaN here are too large to doubt.
  steps.compare(doubts, spare.template ReinterpretCast<half>(), AscendC::CMPMODE::NE,
                a.ReinterpretCast<half>());
}

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_FIRST_STAGE_H
