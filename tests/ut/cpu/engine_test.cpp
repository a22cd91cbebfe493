// What only the CPU has: queues between the stages, a caller's stack, and a caller's floating-point
// environment.

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>
#include <functional>

#include "core/dtype.h"
#include "core/float_environment.h"
#include "support/entry.h"
#include "ut/each_operation.h"
#include "ut/one_by_one.h"

namespace logaddexp::test {
namespace {

using Queues = EachOperation<>;
LOGADDEXP_RUN_FOR(Queues, in_all_types());

TEST_P(Queues, AnyPairMayEnterAtAnyStage) {
  for (const auto& [name, region] : samples::kRegions) {
    const Pairs pairs = sample(region, 1023, 5);
    const Array expected = correctly_rounded(subject_.reference, pairs);
    for (const cpu::Isa isa : cpu::available_isas()) {
      for (const Entry entry : kEntries) {
        Array out = pairs.x;
        core::visit(type_, [&]<class T>(T) {
          T* const values = static_cast<T*>(out.address(0));
          run_from(entry, subject_.op.on_cpu(isa).template get<T>(Mode::accurate), values,
                   static_cast<const T*>(pairs.y.address(0)), values, out.size());
        });
        ASSERT_TRUE(same(out, expected))
            << name << ' ' << name_of(isa) << ' ' << static_cast<int>(entry);
      }
    }
  }
}

// Both queues fill many times over, from stretches that make stages come and go.
TEST_P(Queues, AnyShareOfHardCasesSettlesInPlace) {
  constexpr int64_t kCount = 300'001;
  const Pairs pools[] = {sample(samples::Region::normal, 9973, 9),
                         sample(samples::Region::cancelling, 997, 8)};
  const Array results[] = {correctly_rounded(subject_.reference, pools[0]),
                           correctly_rounded(subject_.reference, pools[1])};
  Array expected(type_, kCount);
  Pairs pairs{expected, expected};
  for (int64_t i = 0; i < kCount; ++i) {
    const bool is_hard = i % std::array{1000, 20, 1, 3, 16, 1000}[i / 60'000] == 0;
    const Pairs& pool = pools[is_hard];
    pairs.x.set_bits(i, pool.x.bits(i % pool.size()));
    pairs.y.set_bits(i, pool.y.bits(i % pool.size()));
    expected.set_bits(i, results[is_hard].bits(i % pool.size()));
  }
  for (const cpu::Isa isa : cpu::available_isas()) {
    Array out = pairs.y;
    forward(subject_.op, pairs.x.view(), out.view(), out.view(), Mode::accurate,
            dispatch::Cpu{isa});
    EXPECT_TRUE(same(out, expected)) << name_of(isa);
  }
}

TEST(HardCases, AStretchOfThemMakesTheKernelsSkipAStage) {
  // Enough to overflow the shortcut's queue, yet too few to reach a retry.
  constexpr int64_t kCount = 1536;
  constexpr float kLogOfHalf = -0.6931472F;
  constexpr float kNearlyCancelling = -0.693F;
  for (const cpu::Isa isa : cpu::available_isas()) {
    for (const float x : {kLogOfHalf, kNearlyCancelling, 1.0F}) {
      const auto& kernel = cpu::kernels_of<ops::LogAddExp>(isa).get<float>(Mode::accurate);
      std::vector<float> values(kCount, x);
      cpu::Backlog<float> backlog;
      kernel.run({{values.data(), 1}, {&x, 0}, values.data(), kCount}, backlog);
      EXPECT_EQ(backlog.for_first_stage.blocks_to_skip > 0, x != 1 && isa == cpu::Isa::avx512);
      EXPECT_EQ(backlog.for_second_stage.blocks_to_skip > 0,
                x == kLogOfHalf && isa != cpu::Isa::scalar);
    }
  }
}

// Runs `work` on a painted stack, and returns how many bytes of paint are gone.
ptrdiff_t stack_depth(std::function<void()> work) {
  constexpr unsigned char kPaint = 0xa5;
  std::vector<unsigned char> stack(size_t{1} << 19, kPaint);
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

using Stack = EachOperation<>;
LOGADDEXP_RUN_FOR(Stack, in_all_types());

constexpr ptrdiff_t kStackLimit = ptrdiff_t{44} * 1024;  // that of docs/api.md

// Strided operands need copies, and these pairs reach every
// stage.
TEST_P(Stack, StaysWithinTheDocumentedLimit) {
  constexpr int64_t kSide = 100;
  const Layout matrix{{kSide, kSide}, {2 * kSide, 2}, 0, 2 * kSide * kSide};
  dispatch::set_thread_limit(1);
  const ptrdiff_t idle = stack_depth([] {});
  for (const auto& [name, region] : samples::kRegions) {
    const Pairs pairs = sample(region, matrix.storage_size, 3);
    Array results = pairs.x;
    const ConstView x = pairs.x.view(matrix);
    const ConstView y = pairs.y.view(matrix);
    const ConstView row = pairs.y.view({kSide, 1, 0, kSide});
    const View out = results.view(matrix);
    const std::optional<View> gradients[] = {out, results.view({kSide, 2, 1, 2 * kSide})};
    for (const cpu::Isa isa : cpu::available_isas()) {
      const ptrdiff_t depth = stack_depth([&] {
        for (const Mode mode : {Mode::accurate, Mode::fast}) {
          forward(subject_.op, x, y, out, mode, dispatch::Cpu{isa});
        }
        backward(subject_.op, y, x, row, gradients[0], gradients[1], dispatch::Cpu{isa});
      });
      EXPECT_GT(depth, idle);
      EXPECT_LE(depth - idle, kStackLimit) << name << ' ' << name_of(isa);
    }
  }
}

TEST_P(Stack, IsNoDeeperWithThreads) {
  const Pairs few = sample(samples::Region::cancelling, 1000, 3);
  Array out(type_, 100 * few.size());
  const View rows(out.address(0), type_, {100, few.size()});
  const ConstView x(few.x.address(0), type_, {100, few.size()}, {0, 1});
  dispatch::set_thread_limit(2);
  const auto call = [&] { forward(subject_.op, x, few.y.view(), rows, Mode::accurate, {}); };
  EXPECT_LE(stack_depth(call) - stack_depth([] {}), kStackLimit);
}

#if defined(__x86_64__)
using Masks = EachOperation<>;
LOGADDEXP_RUN_FOR(Masks, in_all_types());

// Intel's processors take a hundred cycles or more over each subnormal number.
TEST_P(Masks, GiveNoInstructionASubnormalOperand) {
  std::vector<double> x(1024, 0);
  std::vector<double> y(x.size(), -HUGE_VAL);
  for (size_t i = 0; i < x.size(); i += 2) y[i] = i % 4 == 0 ? -6e4 : -1e9;
  for (size_t i = 0; i < x.size(); i += 3) x[i] = -1.5;
  for (size_t i = 0; i < x.size(); i += 7) y[i] = -2;  // or whole vectors would be passed over
  const Pairs pairs{Array::of(type_, x), Array::of(type_, y)};
  Array out = pairs.x;
  for (const cpu::Isa isa : cpu::available_isas()) {
    if (isa == cpu::Isa::scalar) continue;
    for (const Mode mode : {Mode::accurate, Mode::fast}) {
      const core::DefaultFloatEnvironment environment;
      _MM_SET_EXCEPTION_STATE(0);
      core::visit(type_, [&]<class T>(T) {
        run_from(Entry::shortcut, subject_.op.on_cpu(isa).template get<T>(mode),
                 static_cast<const T*>(pairs.x.address(0)),
                 static_cast<const T*>(pairs.y.address(0)), static_cast<T*>(out.address(0)),
                 out.size());
      });
      EXPECT_EQ(_mm_getcsr() & _MM_EXCEPT_DENORM, 0U) << name_of(isa) << static_cast<int>(mode);
    }
  }
}
#endif

class FloatEnvironment : public EachOperation<> {
 protected:
  // Through every way into the kernels: arrays, single pairs and the backward pass.
  std::array<Array, 3> results_of(const Pairs& pairs, const Pairs& few) const {
    std::array<Array, 3> results{pairs.x, one_by_one(subject_.op, few, Mode::accurate), few.x};
    forward(subject_.op, pairs.x.view(), pairs.y.view(), results[0].view(), Mode::accurate, {});
    backward(subject_.op, few.x.view(), few.x.view(), few.y.view(), {}, results[2].view(), {});
    return results;
  }

  static void expect_same(const std::array<Array, 3>& a, const std::array<Array, 3>& b) {
    for (size_t i = 0; i < a.size(); ++i) EXPECT_TRUE(same(a[i], b[i])) << i;
  }
};
LOGADDEXP_RUN_FOR(FloatEnvironment, in_all_types());

TEST_P(FloatEnvironment, RoundingModeIsIgnoredAndKept) {
  const Pairs pairs = sample(samples::Region::wide, 500, 3);
  const auto expected = results_of(pairs, pairs);
  for (const int rounding : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(rounding);
    const auto actual = results_of(pairs, pairs);
    const volatile float tiny = 0x1p-30F;
    const volatile float above = 1 + tiny;
    const volatile float below = 1 - tiny;
    std::fesetround(FE_TONEAREST);
    EXPECT_TRUE(rounding == FE_UPWARD ? above > 1 : below < 1);
    expect_same(actual, expected);
  }
}

TEST_P(FloatEnvironment, NoFlagIsRaisedOrCleared) {
  const Pairs pairs = sample(samples::Region::special, 1000, 3);
  for (const int flag : {FE_DIVBYZERO, FE_INVALID}) {
    std::feclearexcept(FE_ALL_EXCEPT);
    std::feraiseexcept(flag);
    results_of(pairs, pairs);
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), flag);
  }
}

void flush_subnormals_to_zero() {
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__)
  asm volatile("msr fpcr, %0" ::"r"(uint64_t{1} << 24));
#endif
}

TEST_P(FloatEnvironment, FlushToZeroIsIgnoredAndKeptOnAllThreads) {
  const Pairs few = sample(samples::Region::subnormal, 1000, 13);
  Pairs pairs{{type_, 300'000}, {type_, 300'000}};
  for (int64_t i = 0; i < pairs.size(); ++i) {
    pairs.x.set_bits(i, few.x.bits(i % few.size()));
    pairs.y.set_bits(i, few.y.bits(i % few.size()));
  }
  dispatch::set_thread_limit(1);
  const auto expected = results_of(pairs, few);

  std::fenv_t saved;
  std::fegetenv(&saved);
  flush_subnormals_to_zero();
  // Threads inherit the setting, and each type asks for one more than any test before it.
  dispatch::set_thread_limit(4 + static_cast<int>(type_));
  const auto actual = results_of(pairs, few);
  const volatile float smallest_normal = 0x1p-126F;
  const volatile float half_of_it = smallest_normal / 2;
  std::fesetenv(&saved);
  EXPECT_EQ(half_of_it, 0);
  expect_same(actual, expected);
}

}  // namespace
}  // namespace logaddexp::test
