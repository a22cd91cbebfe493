// The thread pool: who runs the tasks, on which CPUs, with concurrent callers and across fork().
// Then the settings.

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <climits>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "cpu/runtime/context.h"
#include "cpu/runtime/cpu_quota.h"
#include "cpu/runtime/thread_count.h"
#include "cpu/runtime/thread_pool.h"
#include "cpu/simd/isa.h"
#include "logaddexp/logaddexp.h"
#include "ut/throws.h"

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
  std::array<int, 300> runs{};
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
  EXPECT_EQ(Context().threads_for(199, 100), 1);
  EXPECT_EQ(Context().threads_for(350, 100), 3);
  EXPECT_EQ(Context().threads_for(10'000, 100), 4);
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

// The address sanitizer's allocator stays locked in a child if another thread was inside it. So
// every thread has started before the first fork, and none allocates after that.
TEST(Threads, WorkInAChildForkedDuringACall) {
  std::atomic<bool> has_started = false;
  const std::jthread busy([&](const std::stop_token& stop) {
    EXPECT_TRUE(holds_on_threads(3, [] { return true; }));
    for (has_started = true; !stop.stop_requested();) each_task_runs_once(3);
  });
  while (!has_started) sched_yield();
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

// In a child process, whose address space has no room for a thread's stack.
TEST(StarvedDeathTest, ThreadsThatCannotStartLeaveTheWorkToTheCaller) {
  const auto child = [] {
    std::vector<float> values(size_t{1} << 22, 3);
    set_num_threads(100);
    const rlimit none{0, 0};
    setrlimit(RLIMIT_AS, &none);
    logaddexp2(values, values, values);
    _exit(std::ranges::count(values, 4) == std::ssize(values) ? 0 : 1);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
}

class Quota : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text << '\n';
  }

  int quota() const { return cpu_quota(root_ / "cgroup", root_); }

 private:
  std::filesystem::path root_ = testing::TempDir() + "quota" + std::to_string(getpid());
};

TEST_F(Quota, IsTheTightestOfAllAncestorsRoundedUp) {
  EXPECT_EQ(quota(), INT_MAX);
  write("cgroup", "0::/pod/job");
  write("pod/job/cpu.max", "max 100000");
  EXPECT_EQ(quota(), INT_MAX);
  write("pod/cpu.max", "250000 100000");
  EXPECT_EQ(quota(), 3);
  write("pod/job/cpu.max", "100000 50000");
  EXPECT_EQ(quota(), 2);
  write("cpu.max", "1000 100000");
  EXPECT_EQ(quota(), 1);
}

TEST_F(Quota, IsFoundInVersion1WhereTheGroupIsMountedAsTheRoot) {
  write("cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc");
  write("cpu/other/cpu.cfs_quota_us", "100000");
  write("cpu/other/cpu.cfs_period_us", "100000");
  write("cpu/cpu.cfs_period_us", "100000");
  write("cpu/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(quota(), INT_MAX);
  write("cpu/cpu.cfs_quota_us", "400000");
  EXPECT_EQ(quota(), 4);
}

TEST(Settings, ThreadCountText) {
  EXPECT_EQ(parse_thread_count("12"), 12);
  EXPECT_EQ(parse_thread_count(""), 0);
  for (const char* text : {"0", "-1", "two", "2x", "1.5", "99999999999"}) {
    EXPECT_TRUE(test::throws<ArgumentError>(text, [&] { parse_thread_count(text); }));
  }
}

TEST(Settings, IsaIsAnUpperLimit) {
  const Isa widest = available_isas().back();
  EXPECT_EQ(choose_isa(nullptr), widest);
  EXPECT_EQ(choose_isa("avx512"), widest);
  for (const Isa isa : available_isas()) EXPECT_EQ(choose_isa(name_of(isa)), isa);
  EXPECT_TRUE(
      test::throws<ArgumentError>("avx512, avx2, neon and scalar", [] { choose_isa("sse2"); }));
}

}  // namespace
}  // namespace logaddexp::cpu
