// What the vector instructions share: repeats, banks, and access to elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "emulation/sim/allocator.h"
#include "emulation/sim/violation.h"

namespace logaddexp::sim {

inline constexpr uint32_t kRepeatBytes = 256;

inline uint64_t repeats_for(Op op, int64_t count, uint32_t element_bytes = sizeof(float)) {
  if (count < 0 || count > kUsableBufferBytes) violate(name_of(op), "the count is ", count);
  return (static_cast<uint64_t>(count) * element_bytes + kRepeatBytes - 1) / kRepeatBytes;
}

// A destination is a source exactly, or apart from it.
inline void check_overlap(Op op, Span to, Span from, uint64_t bytes) {
  if (to.address != from.address && to.address < from.address + bytes &&
      from.address < to.address + bytes) {
    violate(name_of(op), "a source partly overlaps the destination");
  }
}

// Two reads collide in a bank group unless they are 256 bytes apart modulo 512. Reads of one
// address are taken as a single read.
inline bool reads_collide(Span a, Span b) {
  return a.address != b.address && (a.address - b.address) % (2 * kRepeatBytes) != kRepeatBytes;
}

// A write trails the reads by one repeat, and collides with one in its own 64 KiB region unless
// they are congruent. An operand that spans two regions counts as in the one that has most of it.
inline bool write_collides(Span to, Span from, uint64_t bytes) {
  constexpr uint32_t kRegion = 64 * 1024;
  return (from.address + bytes / 2) / kRegion == (to.address + bytes / 2) / kRegion &&
         (from.address - to.address) % (2 * kRepeatBytes) != 0;
}

template <class T>
T element(const std::byte* bytes, int64_t index) {
  T value;
  std::memcpy(&value, bytes + index * sizeof value, sizeof value);
  return value;
}

template <class T>
void put(std::byte* bytes, int64_t index, T value) {
  std::memcpy(bytes + index * sizeof value, &value, sizeof value);
}

}  // namespace logaddexp::sim
