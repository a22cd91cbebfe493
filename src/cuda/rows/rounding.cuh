// Ziv's test, for a result's type that is known at run time.
#pragma once

#include "cuda/rows/layout.cuh"
#include "math/float_lanes.h"

namespace logaddexp::cuda::rows {

// A number that rounds to the result. An uncertain one is NaN, which marks it for the next stage.
template <class Lane>
struct Outcome {
  Lane value;
  bool is_certain;
};

LOGADDEXP_RARE Outcome<double> rounded(Bracket<double> ends, DType type) {
  return with_type(type, [&]<class T>(T) -> Outcome<double> {
    const T first = round_from_double<T>(demotable_end<T>(ends.first));
    const T second = round_from_double<T>(demotable_end<T>(ends.second));
    if (to_bits(first) == to_bits(second)) return {widen(first), true};
    return {NAN, std::isnan(ends.first) && std::isnan(ends.second)};
  });
}

// Float lanes are never certain of a NaN, so anything that goes wrong in them may give one.
template <class T>
LOGADDEXP_INLINE float rounded(const Spread& spread) {
  if constexpr (sizeof(T) == 4) {
    const float first = spread.high + spread.lows.first;
    return to_bits(first) == to_bits(spread.high + spread.lows.second) ? first : NAN;
  } else {
    // An odd float is on the same side of every midpoint as the numbers just above its magnitude.
    const auto odd = [&](float low) { return to_bits(__fadd_rz(spread.high, low)) | 1; };
    const auto narrow = [](uint32_t bits) {
      return std::is_same_v<T, bfloat16> ? (bits + 0x8000) >> 16
                                         : to_bits(demote<float16>(from_bits(bits)));
    };
    const uint32_t first = odd(spread.lows.first);
    const float result =
        magnitude(spread.high) == INFINITY ? spread.high + spread.lows.first : from_bits(first);
    return narrow(first) == narrow(odd(spread.lows.second)) ? result : NAN;
  }
}

template <int kSize>
LOGADDEXP_INLINE void round_each(const Spread (&spreads)[kSize], DType type,
                                 float (&results)[kSize]) {
  with_type(type, [&]<class T>(T) {
    if constexpr (sizeof(T) < 8) {
      for (int i = 0; i < kSize; ++i) results[i] = rounded<T>(spreads[i]);
    }
  });
}

LOGADDEXP_INLINE Outcome<float> rounded(const Spread& spread, DType type) {
  float results[1] = {};
  round_each({spread}, type, results);
  return {results[0], !std::isnan(results[0])};
}

// Tells whether a float is further than some of its ULP from every midpoint of a 16-bit type.
class MidpointGuard {
 public:
  static constexpr float kLeast = 0x1p-14F;  // the magnitude from which float16 is normal

  LOGADDEXP_INLINE MidpointGuard(DType type, float ulps)
      : mask_(type == DType::bfloat16 ? 0xffff : 0x1fff),
        margin_(static_cast<uint32_t>(lesser(ulps, 0x1p16F)) + 1) {}

  // Never for NaN.
  LOGADDEXP_INLINE bool is_clear(float a) const {
    return ((to_bits(a) + (margin_ + mask_ / 2 + 1) & mask_) > 2 * margin_) &
           (magnitude(a) > kLeast);
  }

 private:
  uint32_t mask_;
  uint32_t margin_;
};

}  // namespace logaddexp::cuda::rows
