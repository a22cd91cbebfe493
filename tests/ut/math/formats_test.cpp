// The 16-bit conversions.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>

#include "logaddexp/logaddexp.h"
#include "support/reference.h"

namespace logaddexp::test {
namespace {

using reference::kBfloat16;
using reference::kFloat16;

TEST(Conversions, EveryHalfWidensExactly) {
  for (uint32_t each = 0; each <= 0xffff; ++each) {
    const auto bits = static_cast<uint16_t>(each);
    ASSERT_TRUE(reference::identical(to_float(float16{bits}), decode(kFloat16, bits))) << bits;
    ASSERT_TRUE(reference::identical(to_float(bfloat16{bits}), decode(kBfloat16, bits))) << bits;
  }
}

TEST(Conversions, NarrowingRoundsToEvenAroundEveryMidpoint) {
  const auto is_nearest = [](const reference::Format& format, uint64_t bits, float value) {
    return std::isnan(value) ? std::isnan(decode(format, bits)) : bits == encode(format, value);
  };
  for (uint32_t upper = 0; upper < 1U << 20; ++upper) {
    for (const uint32_t lower : {0U, 1U, 0xfffU}) {
      const auto value = std::bit_cast<float>(upper << 12 | lower);
      if (!is_nearest(kFloat16, to_float16(value).bits, value)) FAIL() << value;
      if (!is_nearest(kBfloat16, to_bfloat16(value).bits, value)) FAIL() << value;
    }
  }
}

}  // namespace
}  // namespace logaddexp::test
