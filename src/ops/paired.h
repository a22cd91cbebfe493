// A stage for float32 in pairs of floats, for every pairwise operation. It goes first on a GPU.
#pragma once

#include "math/float_lanes.h"

namespace logaddexp::ops::single_lane {

using namespace math;
using namespace math::single_lane;

// With t negated for a difference, the term is log(1 + t). An error in t counts 1 / (1 + t) times.
// Base 2's last product adds 4 u^2 of the head, and rounds the low part twice more.
template <class Op>
struct PairedStage {
  static constexpr bool kIsNatural = Op::kBase == Base::e;

  LOGADDEXP_INLINE void start(float x, float y) {
    constexpr float kDown = (Op::kIsSum ? 1 : -1) / Paired::kScale;
    constexpr float kLeast = 1.01 * (Paired::kError + PairedLogarithm::kErrorPerRest);
    constexpr float kPerGap =
        1.01 * (kIsNatural ? Paired::kErrorPerGap : Paired::kErrorPerScaledGap);
    constexpr FloatPair kLn2{Ln2<float>::kHigh, Ln2<float>::kLow};
    constexpr FloatPair kLog2OfE = float_pair_of(Ln2<double>::kInverse);

    larger = Op::kIsSum ? larger_of(x, y) : x;
    const float top = lesser(greater(larger_of(x, y), -0x1.fffffep127F), 0x1.fffffep127F);
    const float bottom = magnitude(x - y) < kFloatInfinity ? lesser(x, y) : -kFloatInfinity;
    const FloatPair scaled =
        kIsNatural ? Paired::power(bottom, top) : Paired::power(bottom, top, kLn2);
    const FloatPair t{scaled.high * kDown, scaled.low * kDown};
    const PairedLogarithm log(t);

    const float relative = mul_add(capped_magnitude(x - y, 200), kPerGap, kLeast);
    const float underflow = unless_zero(scaled.high, 0x1p-145F);
    float error = mul_add(magnitude(t.high) * log.inverse, relative, log.error + underflow);
    if constexpr (!kIsNatural) error *= 2.5F;
    spread = spread_of_sum(larger, kIsNatural ? log.value : times(log.value, kLog2OfE), error);
    if (!log.is_sound || !(error < 0x1p-16F)) spread = {0, {0, 1}};
  }

  static constexpr int kSteps = 0;

  // Each is the float nearest to an end.
  LOGADDEXP_INLINE Bracket<float> finish() const {
    return {spread.high + spread.lows.first, spread.high + spread.lows.second};
  }

  float larger;
  Spread spread;
};

}  // namespace logaddexp::ops::single_lane
