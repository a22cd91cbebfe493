#include "cpu/runtime/thread_count.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

#include "logaddexp/types.h"

namespace logaddexp::cpu {
namespace {

constexpr int kMostThreads = 1024;

std::atomic<int> set_by_program = 0;

// 0 if neither the program nor the environment says.
int requested() {
  if (const int count = set_by_program.load(std::memory_order_relaxed); count != 0) return count;
  static const int from_environment = parse_thread_count(std::getenv("LOGADDEXP_NUM_THREADS"));
  return from_environment;
}

int allowed_cpus() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, kMostThreads);
}

}  // namespace

int parse_thread_count(const char* text) {
  if (text == nullptr || *text == '\0') return 0;
  int count = 0;
  const char* const end = text + std::strlen(text);
  if (std::from_chars(text, end, count).ptr != end || count < 1 || count > kMostThreads) {
    throw ArgumentError(std::string("LOGADDEXP_NUM_THREADS is \"") + text +
                        "\"; the choices are the whole numbers from 1 to " +
                        std::to_string(kMostThreads));
  }
  return count;
}

void set_thread_limit(int count) {
  if (count < 0 || count > kMostThreads) {
    throw ArgumentError("cannot use " + std::to_string(count) + " threads; the choices are 1 to " +
                        std::to_string(kMostThreads) + ", or 0 for the default");
  }
  set_by_program.store(count, std::memory_order_relaxed);
}

int thread_limit() {
  const int count = requested();
  return count != 0 ? count : allowed_cpus();
}

int threads_for(int64_t work, int64_t least_share) {
  requested();  // a bad setting is an error at every size, not only once the tensors grow
  if (work < 2 * least_share) return 1;
  return static_cast<int>(std::min<int64_t>(thread_limit(), work / least_share));
}

}  // namespace logaddexp::cpu
