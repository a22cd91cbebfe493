#include "cpu/runtime/thread_count.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

#include "cpu/runtime/cpu_quota.h"
#include "logaddexp/types.h"

namespace logaddexp::cpu {
namespace {

constexpr int kMostThreads = 1024;

std::atomic<int> set_by_program = 0;
std::atomic<int> suggested = 0;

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

// The variable is OpenMP's, so a value that makes no sense is not ours to refuse. Of a list, the
// first count is that of the outermost level.
int openmp_limit() {
  static const int64_t count = [] {
    const char* const text = std::getenv("OMP_NUM_THREADS");
    return text == nullptr ? 0 : std::strtoll(text, nullptr, 10);
  }();
  return count < 1 || count > kMostThreads ? kMostThreads : static_cast<int>(count);
}

int limit_of_host(int suggestion) {
  static const int quota = cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
  return std::min({suggestion != 0 ? suggestion : openmp_limit(), quota, allowed_cpus()});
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
  if (count == 0) suggested.store(0, std::memory_order_relaxed);
}

// A manager ends its limit by setting the count that it found. That is not kept as a suggestion,
// since the affinity mask may grow.
void suggest_thread_limit(int count) {
  suggested.store(count < 1 || count == limit_of_host(0) ? 0 : count, std::memory_order_relaxed);
}

int host_thread_limit() { return limit_of_host(suggested.load(std::memory_order_relaxed)); }

int thread_limit(HostLimit host) {
  const int count = requested();
  return count != 0 ? count : host();
}

int threads_for(int64_t work, int64_t least_share, HostLimit host) {
  requested();  // a bad setting is an error at every size, not only once the tensors grow
  if (work < 2 * least_share) return 1;
  return static_cast<int>(std::min<int64_t>(thread_limit(host), work / least_share));
}

}  // namespace logaddexp::cpu
