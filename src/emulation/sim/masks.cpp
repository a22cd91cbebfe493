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

bool is_set(const std::byte* bits, int64_t i) {
  return (bits[i / 8] >> i % 8 & std::byte{1}) != std::byte{};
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

// CANN first writes the mask's address into scratch memory. Its manual claims all that lies past
// 184 KiB for that, and nothing keeps a kernel's buffers out of it.
void select(const Local& to, const Local& mask, const Local& if_set, const Local& if_clear,
            int64_t count) {
  Core& core = this_core();
  constexpr Span kScratch{184 * 1024, kUsableBufferBytes - 184 * 1024};
  core.pipes.spend_latency(Pipe::V, Op::Duplicate);
  core.pipes.spend_latency(Pipe::V, Op::Copy);
  const uint64_t bytes = count * sizeof(float);
  const Span out = core.span_of(Op::Select, to);
  const Span sources[] = {core.span_of(Op::Select, if_clear), core.span_of(Op::Select, if_set)};
  const Stamp now = core.pipes.issue(Pipe::V, Op::Select, repeats_for(Op::Select, count));
  core.local.write(now, kScratch, 0, kScratch.bytes);
  core.local.poison(kScratch.address, kScratch.bytes);
  const std::byte* values[2];
  for (int i = 0; i < 2; ++i) {
    check_overlap(Op::Select, out, sources[i], bytes);
    values[i] = core.local.read(now, sources[i], 0, bytes);
  }
  const std::byte* const bits =
      core.local.read(now, core.span_of(Op::Select, mask), 0, (count + 7) / 8);
  std::byte* const results = core.local.write(now, out, 0, bytes, true);
  for (int64_t i = 0; i < count; ++i) {
    put(results, i, element<uint32_t>(values[is_set(bits, i) ? 1 : 0], i));
  }
}

void bitwise_and(const Local& to, const Local& a, const Local& b, int64_t words) {
  Core& core = this_core();
  const uint64_t bytes = words * sizeof(uint16_t);
  const Stamp now =
      core.pipes.issue(Pipe::V, Op::And, repeats_for(Op::And, words, sizeof(uint16_t)));
  const Span out = core.span_of(Op::And, to);
  const auto read = [&](const Local& source) {
    check_overlap(Op::And, out, core.span_of(Op::And, source), bytes);
    return core.local.read(now, core.span_of(Op::And, source), 0, bytes);
  };
  const std::byte* const as = read(a);
  const std::byte* const bs = read(b);
  std::byte* const results = core.local.write(now, out, 0, bytes, true);
  for (uint64_t i = 0; i < bytes; ++i) results[i] = as[i] & bs[i];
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
    if (!is_set(bits, i)) continue;
    std::memcpy(packed + used, values + size_t{i} * element_bytes, element_bytes);
    used += element_bytes;
  }
  core.local.poison(out.address + used, bytes - used);
  core.pipes.stall_scalar_unit(Pipe::V);
  return used / element_bytes;
}

}  // namespace logaddexp::sim
