// Hostile surroundings: protected pages, flush-to-zero, and no memory for threads.

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cfenv>
#include <cstdlib>

#include "core/dtype.h"
#include "cpu/thread_count.h"
#include "ut/elements.h"

namespace logaddexp::test {
namespace {

// Elements between two pages that cannot be touched.
template <class T>
class Fenced {
 public:
  static constexpr size_t kBytes = size_t{64} * 1024;  // whole pages of any size

  Fenced()
      : mapping_(static_cast<char*>(
            mmap(nullptr, 3 * kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(mapping_ + kBytes, kBytes, PROT_READ | PROT_WRITE);
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(mapping_, 3 * kBytes); }

  // Against the upper fence, or the lower.
  T* place(int64_t count, bool at_end) const {
    return reinterpret_cast<T*>(mapping_ + (at_end ? 2 * kBytes - count * sizeof(T) : kBytes));
  }

 private:
  char* mapping_;
};

template <class T>
class Hostile : public testing::Test {
 protected:
  void TearDown() override { cpu::set_thread_limit(0); }
};
TYPED_TEST_SUITE(Hostile, AllTypes);

TYPED_TEST(Hostile, NothingBeyondATensorIsTouched) {
  using T = TypeParam;
  const Fenced<T> memory[3];
  for (const cpu::Isa isa : cpu::available_isas()) {
    for (const int64_t m : {1, 3, 9, 17}) {
      for (const int64_t n : {1, 2, 3, 5, 8, 15, 33, 255, 257}) {
        for (const bool at_end : {false, true}) {
          const View out(memory[2].place(m * n, at_end), {m, n});
          const ConstView matrix(memory[0].place(m * n, at_end), {m, n});
          for (const ConstView& other :
               {ConstView(memory[1].place(n, at_end), n),
                ConstView(memory[1].place(m, at_end), {m, 1}),
                ConstView(memory[1].place(m * n, at_end), {m, n}, {1, m})}) {
            std::fill_n(static_cast<T*>(out.data), m * n, T{});
            run_on(isa, matrix, other, out, Base::two);
            ASSERT_EQ(value_of(static_cast<T*>(out.data)[m * n - 1]), 1);
          }
        }
      }
    }
  }
}

void flush_subnormals_to_zero() {
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__)
  asm volatile("msr fpcr, %0" ::"r"(uint64_t{1} << 24));
#endif
}

TYPED_TEST(Hostile, FlushToZeroIsIgnoredAndKeptOnAllThreads) {
  using T = TypeParam;
  const Pairs<T> pairs = sample<T>(samples::Region::subnormal, Base::e, 300'000, 13);
  std::vector<T> expected(pairs.x.size());
  std::vector<T> actual(pairs.x.size());
  cpu::set_thread_limit(1);
  run_on(cpu::default_isa(), pairs.x, pairs.y, expected);

  std::fenv_t saved;
  std::fegetenv(&saved);
  flush_subnormals_to_zero();
  // Threads inherit the setting, and each type asks for one more than any test before it.
  cpu::set_thread_limit(4 + static_cast<int>(core::kDType<T>));
  run_on(cpu::default_isa(), pairs.x, pairs.y, actual);
  actual[0] = logaddexp(pairs.x[0], pairs.y[0]);
  const volatile float smallest_normal = 0x1p-126F;
  const volatile float half_of_it = smallest_normal / 2;
  std::fesetenv(&saved);
  EXPECT_EQ(half_of_it, 0);
  EXPECT_TRUE(std::ranges::equal(actual, expected, same<T>));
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

}  // namespace
}  // namespace logaddexp::test
