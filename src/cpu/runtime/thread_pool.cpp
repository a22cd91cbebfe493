#include "cpu/runtime/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <mutex>
#include <new>
#include <thread>

namespace logaddexp::cpu {
namespace {

struct Job {
  void (*task)(const void*, int64_t) noexcept;
  const void* context;
  int64_t count;
  int free_seats;
  std::atomic<int64_t> next_task = 0;
  std::atomic<int> helpers = 0;
  cpu_set_t cpus{};
  Job* older = nullptr;

  void work() {
    for (int64_t i = next_task++; i < count; i = next_task++) task(context, i);
  }
};

// Waking a sleeping thread takes about this long, so a wait that may be shorter is spent awake.
template <class Condition>
void spin_briefly_until(const Condition& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (!done() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

class Pool {
 public:
  void run(Job& job) {
    const int seats = job.free_seats;
    std::unique_lock lock(mutex_);
    grow_to(seats);
    job.older = newest_;
    newest_ = &job;
    ++jobs_posted_;
    lock.unlock();
    for (int i = 0; i < seats; ++i) job_posted_.notify_one();

    job.work();

    spin_briefly_until([&] { return job.helpers == 0; });
    lock.lock();
    Job** link = &newest_;
    while (*link != &job) link = &(*link)->older;
    *link = job.older;
    helper_left_.wait(lock, [&] { return job.helpers == 0; });
  }

 private:
  void grow_to(int workers) {
    if (workers_ >= workers) return;
    // Workers inherit this mask, so the program's signals never land on them; faults still do.
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    try {
      for (; workers_ < workers; ++workers_) std::thread([this] { serve(); }).detach();
    } catch (const std::exception&) {
      // Out of threads or memory: those that exist do the work.
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  Job* open_job() const {
    Job* job = newest_;
    while (job != nullptr && (job->free_seats == 0 || job->next_task >= job->count)) {
      job = job->older;
    }
    return job;
  }

  [[noreturn]] void serve() {
    pthread_setname_np(pthread_self(), "logaddexp");
    cpu_set_t cpus{};
    std::unique_lock lock(mutex_);
    for (;;) {
      Job* job = open_job();
      if (job == nullptr) {
        const uint64_t seen = jobs_posted_;
        lock.unlock();
        spin_briefly_until([&] { return jobs_posted_ != seen; });
        lock.lock();
        job_posted_.wait(lock, [&] { return jobs_posted_ != seen; });
        continue;
      }
      --job->free_seats;
      ++job->helpers;
      lock.unlock();
      if (!CPU_EQUAL(&cpus, &job->cpus)) {
        cpus = job->cpus;
        sched_setaffinity(0, sizeof cpus, &cpus);
      }
      job->work();
      lock.lock();
      if (--job->helpers == 0) helper_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::condition_variable helper_left_;
  std::atomic<uint64_t> jobs_posted_ = 0;
  Job* newest_ = nullptr;
  int workers_ = 0;
};

// Never destroyed, since the workers outlive main(). A forked child has none of them, and perhaps
// a mutex that one of them held, so it builds a new pool over the old one.
alignas(Pool) char pool_storage[sizeof(Pool)];

Pool* create_pool() { return new (pool_storage) Pool; }

Pool& pool() {
  static Pool* const instance = [] {
    pthread_atfork(nullptr, nullptr, [] { create_pool(); });
    return create_pool();
  }();
  return *instance;
}

// At load time, so that no fork() can catch another thread inside the initialisation above.
[[maybe_unused]] const Pool& created_at_load = pool();

}  // namespace

void parallel_for(int threads, int64_t count, void (*task)(const void*, int64_t) noexcept,
                  const void* context) {
  Job job{task, context, count, static_cast<int>(std::min<int64_t>(threads, count)) - 1};
  if (job.free_seats <= 0) return job.work();
  sched_getaffinity(0, sizeof job.cpus, &job.cpus);
  pool().run(job);
}

}  // namespace logaddexp::cpu
