// The instructions that make and use a bit for each element, lowest bit first.
#include <cmath>
#include <cstring>

#include "emulation/sim/core.h"
#include "emulation/sim/lanes.h"
#include "emulation/sim/violation.h"
#include "math/format.h"

namespace logaddexp::sim {
namespace {

// Even NE is false for a NaN.
bool holds(float a, Comparison comparison, float b) {
  switch (comparison) {
    // clang-format off
    case Comparison::LT: return a < b;
    case Comparison::GT: return a > b;
    case Comparison::EQ: return a == b;
    case Comparison::LE: return a <= b;
    case Comparison::GE: return a >= b;
    default: return std::islessgreater(a, b);
      // clang-format on
  }
}

}  // namespace

// A caller has to round its count up, so it may pass undefined lanes. Their bits come out set,
// which is the worst for a kernel that goes on to use them.
void compare(const Local& mask, const Local& a, const Local* b, float scalar, Type type,
             Comparison comparison, int64_t count) {
  Core& core = this_core();
  const uint32_t size = size_of(type);
  const uint64_t repeats = repeats_for(Op::Compare, count, size);
  const uint64_t bytes = count * size;
  if (bytes % kRepeatBytes != 0) {
    violate("Compare", "the count is ", count,
            ", and the device would drop what is short of 256 bytes");
  }
  const Span first = core.span_of(Op::Compare, a);
  const Span second = core.span_of(Op::Compare, b != nullptr ? *b : a);
  const Stamp now = core.pipes.issue(Pipe::V, Op::Compare, repeats, reads_collide(first, second));
  const std::byte* const as = core.local.read_even_undefined(now, first, bytes);
  const std::byte* const bs = core.local.read_even_undefined(now, second, bytes);
  std::byte* const bits = core.local.write(now, core.span_of(Op::Compare, mask), 0, count / 8);
  const auto value = [&](const std::byte* values, int64_t i) {
    return type == Type::half ? math::widen(element<float16>(values, i))
                              : element<float>(values, i);
  };
  std::memset(bits, 0, count / 8);
  for (uint32_t i = 0; i < count; ++i) {
    const bool is_defined = core.local.is_defined(first.address + i * size, size) &&
                            core.local.is_defined(second.address + i * size, size);
    if (!is_defined || holds(value(as, i), comparison, b != nullptr ? value(bs, i) : scalar)) {
      bits[i / 8] |= std::byte{1} << i % 8;
    }
  }
}

// Nothing is promised of the destination past the kept elements, so it must have room for all.
uint64_t gather_mask(const Local& to, const Local& from, const Local& mask, uint32_t element_bytes,
                     const GatherMaskShape& shape) {
  Core& core = this_core();
  if (!shape.is_counter_mode || shape.repeats != 1 || shape.block_stride != 1) {
    violate("GatherMask", "only one dense repeat in counter mode is simulated");
  }
  if (shape.count == 0) violate("GatherMask", "the mask is 0, which counter mode does not take");
  const Stamp now = core.pipes.issue(Pipe::V, Op::GatherMask,
                                     repeats_for(Op::GatherMask, shape.count, element_bytes));
  const uint32_t bytes = shape.count * element_bytes;
  const Span out = core.span_of(Op::GatherMask, to);
  const std::byte* const values =
      core.local.read(now, core.span_of(Op::GatherMask, from), 0, bytes);
  const std::byte* const bits =
      core.local.read(now, core.span_of(Op::GatherMask, mask), 0, (shape.count + 7) / 8);
  std::byte* const packed = core.local.write(now, out, 0, bytes);
  uint32_t used = 0;
  for (uint32_t i = 0; i < shape.count; ++i) {
    if ((bits[i / 8] >> i % 8 & std::byte{1}) == std::byte{}) continue;
    std::memcpy(packed + used, values + size_t{i} * element_bytes, element_bytes);
    used += element_bytes;
  }
  core.local.poison(out.address + used, bytes - used);
  core.pipes.stall_scalar_unit(Pipe::V);
  return used / element_bytes;
}

}  // namespace logaddexp::sim
