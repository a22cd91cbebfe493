// A small pool of threads, started on first need. It takes concurrent callers and survives fork().
#pragma once

#include <algorithm>
#include <cstdint>

namespace logaddexp::cpu {

// Calls task(context, i) for each i below `count`, on the calling thread and on up to `threads` - 1
// others that take on its affinity mask. If they are busy or cannot start, the caller does it all.
void parallel_for(int threads, int64_t count, void (*task)(const void* context, int64_t i) noexcept,
                  const void* context);

// This pool, or one that a front end borrows from its framework.
using ParallelFor = decltype(&parallel_for);

// Calls walk(first, end) on ranges that cover 0 to `count`.
template <class Walk>
void share_out(ParallelFor pool, int threads, int64_t count, const Walk& walk) {
  if (threads == 1) return walk(0, count);
  constexpr int64_t kTasksPerThread = 32;  // several even out a late start or a busy core
  const int64_t share = (count - 1) / (threads * kTasksPerThread) + 1;
  const auto task = [&](int64_t i) { walk(i * share, std::min((i + 1) * share, count)); };
  const auto call = [](const void* context, int64_t i) noexcept {
    (*static_cast<decltype(&task)>(context))(i);
  };
  pool(threads, (count - 1) / share + 1, call, &task);
}

}  // namespace logaddexp::cpu
