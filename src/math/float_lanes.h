// Powers and logarithms that use no doubles, for GPUs: most of those run 64 floats in the time of
// one double. Errors are in u = 2^-24, and G is the magnitude of a gap.
#pragma once

#include <cmath>
#include <limits>

#include "math/bracket-inl.h"
#include "math/float_steps.h"
#include "math/polynomial-inl.h"

namespace logaddexp::math::single_lane {

using FloatPair = Split<float>;

inline constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kFloatNaN = std::numeric_limits<float>::quiet_NaN();

#ifdef __CUDACC__
// Scattered reads are far quicker from shared memory.
static __shared__ float2 shared_float_steps[256];

// Every thread of a block calls this before it takes a power or a logarithm of a pair.
LOGADDEXP_INLINE void share_float_steps() {
  for (uint32_t j = threadIdx.x; j < 256; j += blockDim.x)
    shared_float_steps[j] = {kFloatSteps[2 * j], kFloatSteps[2 * j + 1]};
  __syncthreads();
}
#endif

// To u^2, short of underflow.
LOGADDEXP_ANYWHERE constexpr FloatPair float_pair_of(double a) {
  const auto high = static_cast<float>(a);
  return {high, static_cast<float>(a - high)};
}

LOGADDEXP_INLINE float normalised(float a) { return a; }
LOGADDEXP_INLINE FloatPair normalised(FloatPair a) { return fast_two_sum(a.high, a.low); }

// 2^n = p e^excess, where 256 n is whole.
struct FloatStep {
  // Adding this rounds to such an n.
  static constexpr float kRounder = 0x1.8p15F;

  LOGADDEXP_INLINE explicit FloatStep(float rounder_plus_n) {
    const uint32_t j = to_bits(rounder_plus_n) % 256;
#ifdef __CUDA_ARCH__
    const auto [fraction, own_excess] = shared_float_steps[j];
#else
    const float fraction = kFloatSteps[size_t{2} * j];
    const float own_excess = kFloatSteps[size_t{2} * j + 1];
#endif
    p = from_bits(to_bits(fraction) + ((to_bits(rounder_plus_n) - j) << 15));
    excess = own_excess;
  }

  float p;
  float excess;
};

// What the two precisions below share. Their power(x, shift) is e^(x - shift) kScale for x up to
// the shift, and NaN for equal infinities. A third argument multiplies the gap. Its relative error
// is under kError + G kErrorPerGap, or with that argument G kErrorPerScaledGap.
struct FloatPowers {
  static constexpr float kLowestGap = -132;  // from here down a power is only below kDropped
  static constexpr double kDropped = 0x1p-190;
  static constexpr int kBinades = 70;
  static constexpr float kScale = kPowerOfTwo<float, kBinades>;
  static constexpr double kU = kUnit<float>;
};

// The GPU's own approximations, with the errors that NVIDIA's PTX manual gives them. The power is
// within 2 ULP of the nearest float, and 0 if that is subnormal.
inline constexpr double kErrorOfRoughExp2 = 5 * kUnit<float>;
inline constexpr float kErrorOfRoughLog2 = 0x1p-22F;  // times the greater of 1 and its magnitude

LOGADDEXP_INLINE float rough_exp2(float a) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(a));
  return a;
#else
  return std::exp2(a);
#endif
}

LOGADDEXP_INLINE float rough_log2(float a) {
#ifdef __CUDA_ARCH__
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(a));
  return a;
#else
  return std::log2(a);
#endif
}

// The square of e^(gap / 2), which does not underflow too soon. Each rounding of the gap adds G,
// and that of log2(e) adds 0.25 G.
struct Single : FloatPowers {
  using Number = float;
  static constexpr double kError = 2 * kErrorOfRoughExp2 + kU;
  static constexpr double kErrorPerGap = 2.3 * kU;
  static constexpr double kErrorPerScaledGap = 4.3 * kU;

  // Of one addition, and of adding up 32 numbers by fours.
  static constexpr double kErrorOfAddition = kU;
  static constexpr double kErrorOfSum = 9 * kU;

  LOGADDEXP_INLINE static float power(float x, float shift, FloatPair factor = {1, 0}) {
    const float root = rough_exp2((x - shift) * (factor.high * (Ln2<float>::kInverse / 2)));
    return root * kScale * root;
  }
};

// e^gap = p e^(r + e) = p (1 + r + w). r is exact and under 0.00136. The small parts are in e,
// which is under (1.05 G + 1) u, and s = r + e has a square under 32 u.
//
//   step                        error, in u^2
//   e: the table, two sums      2.1 G + 3
//   s, its square and kExp(s)   64
//   the fit                     11
//   w                           1.05 G + 17
//   the two sums of low parts   1.05 G + 20
//
// A factor adds 7 G: 1 for its own rounding, 5 for those of the low part, and 1 for what that
// omits.
struct Paired : FloatPowers {
  using Number = FloatPair;
  static constexpr double kError = 116 * kU * kU;
  static constexpr double kErrorPerGap = 4.3 * kU * kU;
  static constexpr double kErrorPerScaledGap = 11.4 * kU * kU;
  static_assert(FloatStepFit::kExpError < 11 * kU * kU);

  // An addition rounds twice: by u + b's low part, and by the sum's. Each level adds u to that.
  static constexpr double kErrorOfAddition = 8 * kU * kU;
  static constexpr double kErrorOfSum = 90 * kU * kU;

  LOGADDEXP_INLINE static FloatPair power(float x, float shift) {
    const FloatPair gap = two_sum(x, -shift);
    return of_gap(gap, gap.high);
  }
  LOGADDEXP_INLINE static FloatPair power(float x, float shift, FloatPair factor) {
    const FloatPair gap = times(two_sum(x, -shift), factor);
    return of_gap(normalised(gap), gap.high);
  }

 private:
  // The gap is NaN where `rough` is infinite.
  LOGADDEXP_INLINE static FloatPair of_gap(FloatPair gap, float rough) {
    constexpr float kBiased = FloatStep::kRounder + kBinades;
    const float encoded_n = mul_add(gap.high, Ln2<float>::kInverse, kBiased);
    const float n = encoded_n - kBiased;
    const FloatStep step(encoded_n);
    const float r = less_multiple<Base::e>(gap.high, n);
    const float e = low_part_of_r<Base::e>(n, gap.low) + step.excess;
    const float s = r + e;
    const float w = mul_add(s * s, horner<FloatStepFit::kExp>(s), e);
    const float high = mul_add(step.p, r + w, step.p);
    const float low = mul_add(step.p, w, mul_add(step.p, r, step.p - high));
    return rough <= kLowestGap ? FloatPair{0, 0} : FloatPair{high, low};
  }
};

// log(1 + rest) = -n ln(2) + excess + log(1 + z), where 1 + z = (1 + rest) p. The rest's low part
// is under 2 u of it. The error, with the one rounding of the low part that a caller adds:
//
//   z, its square, kLog(z) and the fit   3.1 u z^2
//   the sums of the low parts            2 u z^2 + 6 u^2 |head|
//   unless n is 0, z's low part          24 u^2 + 10 u^2 |rest| p
//
// The last of those is left to the caller, since it acts as an error in the rest.
struct PairedLogarithm {
  static constexpr double kErrorPerRest = 10 * kUnit<float> * kUnit<float>;

  LOGADDEXP_INLINE explicit PairedLogarithm(FloatPair rest) {
    constexpr float kU = kUnit<float>;
    const FloatPair sum = plus(FloatPair{1, rest.low}, rest.high);
    const float encoded_n = FloatStep::kRounder - rough_log2(sum.high);
    const float n = encoded_n - FloatStep::kRounder;
    const FloatStep step(encoded_n);
    const FloatPair product = times(sum, step.p);
    const FloatPair small = n == 0 ? rest : FloatPair{product.high - 1, product.low};
    const float z = small.high + small.low;
    const float head = less_multiple<Base::e>(small.high, n);
    const float lost = less_multiple<Base::e>(-head, n) + small.high;  // exact
    const float tail = small.low + low_part_of_r<Base::e>(n, step.excess);
    value = {head, lost + mul_add(z * z, horner<FloatStepFit::kLog>(z), tail)};
    error =
        mul_add(z * z, 5.2F * kU, mul_add(magnitude(head), 6 * kU * kU, n == 0 ? 0 : 24 * kU * kU));
    inverse = step.p;
    is_sound = magnitude(z) < 0.00149F;
  }

  FloatPair value;
  float error;
  float inverse;  // of 1 + rest, to 0.2%
  bool is_sound;  // so nothing depends on how good the rough logarithm is
};

// A result that lies strictly between high + lows.first and high + lows.second, or is `high`.
struct Spread {
  float high;
  Bracket<float> lows;
};

// Around a + term. The error must cover one rounding of the term's low part.
LOGADDEXP_INLINE Spread spread_of_sum(float a, FloatPair term, float error) {
  constexpr float kRoom = 2.1 * kUnit<float> * kUnit<float>;
  const FloatPair sum = two_sum(a, term.high);
  if (magnitude(a) == kFloatInfinity) return {sum.high, {0, 0}};
  const float low = sum.low + term.low;
  error = mul_add(magnitude(sum.high), kRoom, error);
  return {sum.high, {low - error, low + error}};
}

}  // namespace logaddexp::math::single_lane
