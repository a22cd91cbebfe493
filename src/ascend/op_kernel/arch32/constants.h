// Written by tools/generate_constants.py: change that, not this.
#ifndef LOGADDEXP_ARCH32_CONSTANTS_H
#define LOGADDEXP_ARCH32_CONSTANTS_H

namespace logaddexp {
namespace ascend {

// 2 atanh(s) ~ 2 s + s^3 scale ((s^2 + shift)^2 + offset) for 0 <= s <= 0.3334,
// with a relative error of 3.3 2^-24.
constexpr float kSeriesScale = 0x1.5c3466p-2f;
constexpr float kSeriesShift = 0x1.2a5facp-1f;
constexpr float kSeriesOffset = 0x1.9f021cp+0f;

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_CONSTANTS_H
