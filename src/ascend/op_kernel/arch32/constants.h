// Written by constants.sollya: change that, and run tools/generate_constants.py.
#ifndef LOGADDEXP_ARCH32_CONSTANTS_H
#define LOGADDEXP_ARCH32_CONSTANTS_H

namespace logaddexp {
namespace ascend {

// 2 atanh(s) ~ 2 s + s^3 scale ((s^2 + shift)^2 + offset) for 0 <= s <= 0.3334,
// with a certified relative error of at most 3.3 2^-24.
constexpr float kSeriesScale = 0x1.5c047ep-2f;
constexpr float kSeriesShift = 0x1.2a8e24p-1f;
constexpr float kSeriesOffset = 0x1.9f2beap0f;

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_CONSTANTS_H
