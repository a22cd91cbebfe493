// The thread pool: who runs the tasks, on which CPUs, with concurrent callers and across fork().

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "cpu/thread_count.h"
#include "cpu/thread_pool.h"

namespace logaddexp::cpu {
namespace {

// Runs `check` on that many threads at once: each task waits until all have begun.
template <class Check>
bool holds_on_threads(int threads, const Check& check) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  std::atomic<int> begun = 0;
  std::atomic<int> passed = 0;
  share_out(parallel_for, threads, threads, [&](int64_t, int64_t) {
    ++begun;
    while (begun < threads && std::chrono::steady_clock::now() < deadline) sched_yield();
    if (begun == threads && check()) ++passed;
  });
  return passed == threads;
}

bool each_task_runs_once(int threads) {
  std::vector<int> runs(300);
  share_out(parallel_for, threads, std::ssize(runs), [&](int64_t first, int64_t end) {
    for (int64_t i = first; i < end; ++i) ++runs[i];
  });
  return std::ranges::all_of(runs, [](int count) { return count == 1; });
}

int own_cpu_count() {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  return CPU_COUNT(&cpus);
}

TEST(Threads, StartOnlyWhenTheWorkRepaysThem) {
  set_thread_limit(4);
  EXPECT_EQ(threads_for(199, 100), 1);
  EXPECT_EQ(threads_for(350, 100), 3);
  EXPECT_EQ(threads_for(10'000, 100), 4);
  set_thread_limit(0);
}

TEST(Threads, FollowTheCallersAffinityMask) {
  const int cpus = own_cpu_count();
  ASSERT_TRUE(holds_on_threads(3, [&] { return own_cpu_count() == cpus; }));
  std::thread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    if (std::getenv("LOGADDEXP_NUM_THREADS") == nullptr) {
      EXPECT_EQ(thread_limit(), 1);
    }
    EXPECT_TRUE(holds_on_threads(3, [] { return own_cpu_count() == 1; }));
  }).join();
  EXPECT_TRUE(holds_on_threads(3, [&] { return own_cpu_count() == cpus; }));
}

TEST(Threads, ServeConcurrentCallers) {
  std::vector<std::jthread> callers;
  for (int caller = 1; caller <= 4; ++caller) {
    callers.emplace_back([caller] {
      for (int call = 0; call < 500; ++call) ASSERT_TRUE(each_task_runs_once(caller));
    });
  }
}

TEST(Threads, WorkInAChildForkedDuringACall) {
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) each_task_runs_once(3);
  });
  for (int child = 0; child < 20; ++child) {
    const pid_t pid = fork();
    ASSERT_GE(pid, 0);
    if (pid == 0) {
      alarm(100);
      _exit(holds_on_threads(2, [] { return true; }) && each_task_runs_once(3) ? 0 : 1);
    }
    int status = -1;
    waitpid(pid, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

}  // namespace
}  // namespace logaddexp::cpu
