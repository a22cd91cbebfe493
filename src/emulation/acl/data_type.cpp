// Element sizes, and acl's float16 conversions, which know no infinity or NaN.
#include <algorithm>
#include <cmath>

#include "acl/acl_base.h"

namespace {

constexpr int kFractionBits = 10;
constexpr int kMinExponent = -14;
constexpr int kSignBit = 0x8000;
constexpr float kLargest = 65504;

}  // namespace

size_t aclDataTypeSize(aclDataType dataType) {
  switch (dataType) {
    case ACL_BOOL:
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_HIFLOAT8:
    case ACL_FLOAT8_E5M2:
    case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E8M0:
      return 1;
    case ACL_INT16:
    case ACL_UINT16:
    case ACL_FLOAT16:
    case ACL_BF16:
      return 2;
    case ACL_INT32:
    case ACL_UINT32:
    case ACL_FLOAT:
    case ACL_COMPLEX32:
      return 4;
    case ACL_INT64:
    case ACL_UINT64:
    case ACL_DOUBLE:
    case ACL_COMPLEX64:
      return 8;
    case ACL_COMPLEX128:
      return 16;
    default:
      return 0;
  }
}

// In both directions, the bits of a magnitude are `binade << kFractionBits` plus its size in ULPs,
// where binade 0 holds the subnormal numbers as well as the smallest normal ones.

aclFloat16 aclFloatToFloat16(float value) {
  const float magnitude = std::abs(value) < kLargest ? std::abs(value) : kLargest;
  const int binade = std::max(std::ilogb(magnitude), kMinExponent) - kMinExponent;
  const long ulps = std::lrint(std::ldexp(magnitude, kFractionBits - kMinExponent - binade));
  return static_cast<aclFloat16>((std::signbit(value) ? kSignBit : 0) + (binade << kFractionBits) +
                                 ulps);
}

float aclFloat16ToFloat(aclFloat16 value) {
  const int bits = value & ~kSignBit;
  const int binade = std::max((bits >> kFractionBits) - 1, 0);
  const auto ulps = static_cast<float>(bits - (binade << kFractionBits));
  return std::ldexp((value & kSignBit) != 0 ? -ulps : ulps, binade + kMinExponent - kFractionBits);
}
