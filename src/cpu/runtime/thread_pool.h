// A small pool of threads, started on first need. It takes concurrent callers and survives fork().
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>

namespace logaddexp::cpu {

// Calls task(context, i) for each i below `count`, on the calling thread and on up to `threads` - 1
// others that take on its affinity mask. If they are busy or cannot start, the caller does it all.
void parallel_for(int threads, int64_t count, void (*task)(const void* context, int64_t i) noexcept,
                  const void* context);

// This pool, or one that a front end borrows from its framework.
using ParallelFor = decltype(&parallel_for);

// Inlined, its frame would lie unused beneath those of a shared walk.
template <class Walk>
[[gnu::noinline]] void walk_alone(const Walk& walk, int64_t count) {
  walk(0, count);
}

// Calls walk(first, end) on ranges that cover 0 to `count`, and passes on the first exception.
template <class Walk>
void share_out(ParallelFor pool, int threads, int64_t count, const Walk& walk) {
  if (threads == 1) return walk_alone(walk, count);
  constexpr int64_t kTasksPerThread = 32;  // several even out a late start or a busy core
  const int64_t share = (count - 1) / (threads * kTasksPerThread) + 1;
  std::exception_ptr failure;
  std::atomic_flag has_failed;
  const auto task = [&](int64_t i) {
    try {
      walk(i * share, std::min((i + 1) * share, count));
    } catch (...) {
      if (!has_failed.test_and_set()) failure = std::current_exception();
    }
  };
  const auto call = [](const void* context, int64_t i) noexcept {
    (*static_cast<decltype(&task)>(context))(i);
  };
  pool(threads, (count - 1) / share + 1, call, &task);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace logaddexp::cpu
