// How much of the caller's stack a call takes, against the limit in docs/api.md.

#include <pthread.h>

#include <algorithm>
#include <functional>

#include "cpu/thread_count.h"
#include "ut/elements.h"

namespace logaddexp::test {
namespace {

// Runs `work` on a painted stack, and returns how many bytes of paint are gone.
ptrdiff_t stack_depth(std::function<void()> work) {
  constexpr unsigned char kPaint = 0xa5;
  std::vector<unsigned char> stack(size_t{1} << 20, kPaint);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  EXPECT_EQ(pthread_attr_setstack(&attributes, stack.data(), stack.size()), 0);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, start, &work) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return stack.end() - std::ranges::find_if(stack, [](auto byte) { return byte != kPaint; });
}

template <class T>
class Stack : public testing::Test {
 protected:
  void SetUp() override { cpu::set_thread_limit(1); }
  void TearDown() override { cpu::set_thread_limit(0); }
};
TYPED_TEST_SUITE(Stack, AllTypes);

// Strided operands need copies, and these pairs reach every stage.
TYPED_TEST(Stack, StaysWithinTheDocumentedLimit) {
  using T = TypeParam;
  constexpr int64_t kSide = 100;
  const ptrdiff_t idle = stack_depth([] {});
  for (const cpu::Isa isa : cpu::available_isas()) {
    for (const auto& [name, region] : samples::kRegions) {
      const Pairs<T> pairs = sample<T>(region, Base::two, 2 * kSide * kSide, 3);
      std::vector<T> results(pairs.x.size());
      const ConstView x(pairs.x.data(), {kSide, kSide}, {2 * kSide, 2});
      const ConstView y(pairs.y.data(), {kSide, kSide}, {2 * kSide, 2});
      const View out(results.data(), {kSide, kSide}, {2 * kSide, 2});
      const View row(results.data() + 1, {kSide}, {2});
      const ptrdiff_t depth = stack_depth([&] {
        for (const Base base : {Base::e, Base::two}) {
          for (const Mode mode : {Mode::accurate, Mode::fast}) run_on(isa, x, y, out, base, mode);
          cpu::run(core::make_backward_plan(y, x, ConstView(pairs.y.data(), kSide), out, row), base,
                   *cpu::kernels_if_available(isa));
        }
      });
      EXPECT_GT(depth, idle);
      EXPECT_LE(depth - idle, 120 * 1024) << name << ' ' << name_of(isa);
    }
  }
}

}  // namespace
}  // namespace logaddexp::test
