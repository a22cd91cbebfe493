// A kernel skips stages by how many hard cases it meets. This makes every pair enter where a test
// says.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/engine/kernel.h"

namespace logaddexp::test {

enum class Entry { shortcut, first_stage, second_stage };
inline constexpr Entry kEntries[] = {Entry::shortcut, Entry::first_stage, Entry::second_stage};

// A kernel without the shortcut takes the first stage instead.
template <class T>
void run_from(Entry entry, const cpu::Kernel<T>& kernel, const T* x, const T* y, T* out,
              int64_t size) {
  constexpr int64_t kPart = 128;  // no stage is given up within so few
  cpu::Backlog<T> backlog;
  for (int64_t i = 0; i < size; i += kPart) {
    backlog.for_first_stage.blocks_to_skip = entry > Entry::shortcut ? kPart : 0;
    backlog.for_second_stage.blocks_to_skip = entry > Entry::first_stage ? kPart : 0;
    kernel.run({{x + i, 1}, {y + i, 1}, out + i, std::min(kPart, size - i)}, backlog);
  }
  kernel.flush(backlog);
}

}  // namespace logaddexp::test
