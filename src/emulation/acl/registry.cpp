#include "emulation/acl/registry.h"

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <new>

namespace logaddexp::acl {
namespace {

std::recursive_mutex mutex;

// The child's thread has a new identity and so cannot unlock what its parent locked.
[[maybe_unused]] const int fork_handlers = pthread_atfork(
    [] { mutex.lock(); }, [] { mutex.unlock(); }, [] { new (&mutex) std::recursive_mutex; });

}  // namespace

void* new_handle() {
  static std::atomic<uintptr_t> next{0xac100000};  // far from any small integer passed by mistake
  return reinterpret_cast<void*>(next.fetch_add(1));  // NOLINT(performance-no-int-to-ptr)
}

std::recursive_mutex& runtime_mutex() { return mutex; }

}  // namespace logaddexp::acl
