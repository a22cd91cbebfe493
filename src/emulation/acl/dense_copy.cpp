#include "emulation/acl/dense_copy.h"

#include <cmath>
#include <cstring>
#include <type_traits>

#include "core/float_environment.h"
#include "core/shape.h"
#include "emulation/for_each_offset.h"
#include "math/format.h"

namespace logaddexp::acl {
namespace {

// Any byte but 0 is true.
struct Bool {
  uint8_t byte;
};

// Narrowing in two steps is harmless if the first rounds to odd: it cuts bits off, and sets the
// last one kept if any was set.
template <class From>
double to_double_or_odd(From value) {
  if constexpr (std::is_same_v<From, Bool>) {
    return value.byte != 0 ? 1 : 0;
  } else if constexpr (!std::is_integral_v<From>) {
    return math::widen(value);
  } else if constexpr (sizeof(From) < 8) {
    return value;
  } else {
    constexpr From kCut = 0x7ff;
    const bool is_exact = std::abs(static_cast<double>(value)) < 0x1p53 || (value & kCut) == 0;
    return static_cast<double>(is_exact ? value : (value & ~kCut) | (kCut + 1));
  }
}

template <class To>
To round_once(double value) {
  const auto nearest = static_cast<float>(value);
  if constexpr (std::is_same_v<To, float>) {
    return nearest;
  } else {
    const uint32_t cut = math::to_bits(nearest) - (std::abs(nearest) > std::abs(value) ? 1 : 0);
    return math::nearest<To>(math::from_bits(nearest == value ? cut : cut | 1));
  }
}

template <class To, class From>
void copy_as(const Tensor& from, void* to) {
  const auto* const source = static_cast<const From*>(from.data());
  auto* next = static_cast<char*>(to);
  emulation::for_each_offset(from.shape, from.strides, [&](int64_t offset) {
    if constexpr (std::is_same_v<To, From>) {
      std::memcpy(next, source + offset, sizeof(To));
    } else {
      const To value = round_once<To>(to_double_or_odd(source[offset]));
      std::memcpy(next, &value, sizeof value);
    }
    next += sizeof(To);
  });
}

template <class From>
void copy_from(const Tensor& from, aclDataType type, void* to) {
  if (type == from.type) return copy_as<From, From>(from, to);
  if (type == ACL_FLOAT) return copy_as<float, From>(from, to);
  if (type == ACL_FLOAT16) return copy_as<float16, From>(from, to);
  copy_as<bfloat16, From>(from, to);
}

}  // namespace

uint64_t bytes_of_copy(const Dims& shape, aclDataType type) {
  constexpr int64_t kMostElements = int64_t{1} << 56;  // so that sums of bytes cannot overflow
  const int64_t count = core::element_count("an input", shape);
  if (count > kMostElements) {
    throw ArgumentError("an input of shape " + core::to_string(shape) + " is too large to copy");
  }
  return static_cast<uint64_t>(count * size_of(type));
}

void copy_densely(const Tensor& from, aclDataType type, void* to) {
  const core::DefaultFloatEnvironment environment;
  switch (from.type) {
    // clang-format off
    case ACL_FLOAT: return copy_from<float>(from, type, to);
    case ACL_FLOAT16: return copy_from<float16>(from, type, to);
    case ACL_BF16: return copy_from<bfloat16>(from, type, to);
    case ACL_DOUBLE: return copy_from<double>(from, type, to);
    case ACL_INT8: return copy_from<int8_t>(from, type, to);
    case ACL_INT16: return copy_from<int16_t>(from, type, to);
    case ACL_INT32: return copy_from<int32_t>(from, type, to);
    case ACL_INT64: return copy_from<int64_t>(from, type, to);
    case ACL_UINT8: return copy_from<uint8_t>(from, type, to);
    case ACL_UINT16: return copy_from<uint16_t>(from, type, to);
    case ACL_UINT32: return copy_from<uint32_t>(from, type, to);
    case ACL_UINT64: return copy_from<uint64_t>(from, type, to);
    default: return copy_from<Bool>(from, type, to);
      // clang-format on
  }
}

}  // namespace logaddexp::acl
