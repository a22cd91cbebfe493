#include "pool.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "symbols.h"

namespace logaddexp::python::torch {
namespace {

int32_t (*torch_get_num_threads)(uint32_t* count);
int32_t (*torch_parallel_for)(int64_t first, int64_t end, int64_t grain,
                              void (*call)(int64_t first, int64_t end, void* context),
                              void* context);

// OpenMP hangs in the child of a process that has used it. Our own pool does not.
bool forked = false;
[[maybe_unused]] const int watching_forks = pthread_atfork(nullptr, nullptr, [] { forked = true; });

// Not our own count, since OMP_PROC_BIND narrows this thread's affinity mask to one place.
int torch_limit() {
  uint32_t limit = 1;
  torch_get_num_threads(&limit);
  return static_cast<int>(limit);
}

void on_torch_threads(int threads, int64_t count, void (*task)(const void*, int64_t) noexcept,
                      const void* context) {
  threads = std::min(threads, torch_limit());
  if (forked) {
    return dispatch::parallel_for(std::min(threads, dispatch::thread_limit()), count, task,
                                  context);
  }

  std::atomic<int64_t> next = 0;
  auto work = [&] {
    for (int64_t i = next++; i < count; i = next++) task(context, i);
  };
  const auto call = [](int64_t, int64_t, void* job) { (*static_cast<decltype(&work)>(job))(); };
  if (torch_parallel_for(0, threads, 1, call, &work) != 0) work();
}

}  // namespace

dispatch::Cpu borrow_pool() {
  const bool found = look_up("torch_get_num_threads", torch_get_num_threads) &&
                     look_up("torch_parallel_for", torch_parallel_for);
  return found ? dispatch::Cpu{.pool = on_torch_threads, .host_limit = torch_limit}
               : dispatch::Cpu{};
}

}  // namespace logaddexp::python::torch
