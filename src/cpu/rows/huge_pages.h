// The C library maps each large tensor anew, and its page faults take several times as long as
// computing a gradient into it. With huge pages there are 512 times fewer.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

#include "core/rows.h"

namespace logaddexp::cpu::rows {

// For an output of the terms' shape. Only one without gaps is advised: all of that will be written,
// so it takes no more memory. A system without huge pages refuses, which does no harm.
inline void ask_for_huge_pages(const core::Rows& rows, size_t output) {
  constexpr int64_t kPage = 2 << 20;
  constexpr int64_t kLeast = 32 << 20;  // glibc learns to keep smaller blocks
  const int64_t count = rows.across.size * rows.along.size;
  if (!rows.has(output) || count * rows.bytes[output] < kLeast) return;
  int64_t span = 1;
  for (const auto* loops : {&rows.across, &rows.along}) {
    for (size_t i = 0; i < loops->rank; ++i) {
      const core::Axis& axis = loops->axes[i];
      if (axis.stride[output] < 0) return;
      span += (axis.extent - 1) * axis.stride[output];
    }
  }
  if (span != count) return;
  char* const first = rows.data[output];
  const int64_t before = -reinterpret_cast<intptr_t>(first) & (kPage - 1);
  madvise(first + before, (count * rows.bytes[output] - before) & -kPage, MADV_HUGEPAGE);
}

}  // namespace logaddexp::cpu::rows
