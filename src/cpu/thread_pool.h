// A small pool of threads, started on first need. It takes concurrent callers and survives fork().
#pragma once

#include <cstdint>

namespace logaddexp::cpu {

// Calls task(context, i) for each i below `count`, on the calling thread and on up to `threads` - 1
// others that take on its affinity mask. If they are busy or cannot start, the caller does it all.
void parallel_for(int threads, int64_t count, void (*task)(const void* context, int64_t i) noexcept,
                  const void* context);

template <class Task>
void parallel_for(int threads, int64_t count, const Task& task) {
  const auto call = [](const void* context, int64_t i) noexcept {
    (*static_cast<const Task*>(context))(i);
  };
  parallel_for(threads, count, call, &task);
}

}  // namespace logaddexp::cpu
