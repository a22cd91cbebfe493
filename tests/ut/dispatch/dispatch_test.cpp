// The ways to a kernel that the conformance suite does not take.

#include "dispatch/dispatch.h"

#include <vector>

#include "dispatch/sequential_loop.h"
#include "ut/cases.h"
#include "ut/each_operation.h"
#include "ut/one_by_one.h"

namespace logaddexp::test {
namespace {

using SinglePairs = EachOperation<>;
LOGADDEXP_RUN_FOR(SinglePairs, in_all_types());

TEST_P(SinglePairs, HaveTheBitsOfArrays) {
  std::vector<Pairs> batches{read_cases(subject_.op, type_).pairs};
  for (const auto& [name, region] : samples::kRegions) batches.push_back(sample(region, 2000, 1));
  for (const Pairs& pairs : batches) {
    for (const Mode mode : {Mode::accurate, Mode::fast}) {
      Array expected = pairs.x;
      forward(subject_.op, pairs.x.view(), pairs.y.view(), expected.view(), mode, {});
      for (const cpu::Isa isa : cpu::available_isas()) {
        ASSERT_TRUE(same(one_by_one(subject_.op, pairs, mode, {isa}), expected)) << name_of(isa);
      }
    }
  }
}

using Dispatch = EachOperation<>;
LOGADDEXP_RUN_FOR(Dispatch, subjects_in({DType::float64}));

TEST_P(Dispatch, LongDoubleIsWithinAnUlpOfFloat64) {
  for (const auto& [name, region] : samples::kRegions) {
    const Pairs pairs = sample(region, 300, 2);
    for (int64_t i = 0; i < pairs.size(); ++i) {
      const double x = pairs.x[i];
      const double y = pairs.y[i];
      const auto result = static_cast<double>(subject_.op.in_long_double(x, y));
      if (result == 0 && rounded(format_, subject_.reference, x, y) == 0) continue;  // either sign
      ASSERT_LT(error_in_ulps(format_, subject_.reference, x, y, result), 1) << x << ' ' << y;
    }
  }
}

TEST_P(Dispatch, AShortRunIsDeclinedIfItNeedsAPlan) {
  double x[] = {2, 3, 4};
  const double y = 1;
  const auto runs = [&](double* out) {
    return dispatch::try_short_run(subject_.op, type_, {{x, 1}, {&y, 0}, out, 2}, Mode::accurate);
  };
  EXPECT_FALSE(runs(x + 1));
  EXPECT_EQ(x[1], 3);
  EXPECT_TRUE(runs(x));
  EXPECT_EQ(x[1], dispatch::pair(subject_.op.on_cpu(cpu::default_isa()), 3.0, y, Mode::accurate));
}

TEST_P(Dispatch, ThreadsComeFromTheCallersPool) {
  static int calls;
  calls = 0;
  dispatch::Cpu cpu;
  cpu.pool = [](int, int64_t count, void (*task)(const void*, int64_t) noexcept,
                const void* context) {
    ++calls;
    while (count-- > 0) task(context, count);
  };
  dispatch::set_thread_limit(2);
  const Pairs pairs = sample(samples::Region::normal, 100'000, 3);
  Array results[] = {pairs.x, pairs.x};
  const auto run = [&](Array& out, const dispatch::Cpu& on) {
    forward(subject_.op, pairs.x.view(), pairs.y.view(), out.view(), Mode::accurate, on);
    backward(subject_.op, out.view(), pairs.x.view(), pairs.y.view(), out.view(), {}, on);
  };
  run(results[0], cpu);
  run(results[1], {});
  EXPECT_EQ(calls, 2);
  EXPECT_TRUE(same(results[0], results[1]));
}

// tests/python has `reduce` and `accumulate`, whose running value is wider than the elements.
TEST_P(Dispatch, ASequentialLoopSeesItsOwnWrites) {
  constexpr int64_t kSize = 50;
  constexpr int64_t kMiddle = 3 * kSize;
  const Pairs pairs = sample(samples::Region::normal, 2 * kMiddle, 4);
  const std::vector<double> y(kSize, -30);
  for (const int64_t in_step : {-1, 0, 1, 2}) {
    for (const int64_t out_step : {-2, 1, 2}) {
      for (int64_t lead = -4; lead <= 4; ++lead) {
        if (subject_.op.is_sum && in_step == out_step && lead == -in_step) continue;
        Array arrays[] = {pairs.x, pairs.x};
        double* const actual = static_cast<double*>(arrays[0].address(kMiddle));
        double* const expected = static_cast<double*>(arrays[1].address(kMiddle));
        dispatch::SequentialLoop<double>(subject_.op, Mode::accurate)
            .run({actual + lead, in_step}, {y.data(), 1}, {actual, out_step}, kSize);
        for (int64_t i = 0; i < kSize; ++i) {
          expected[i * out_step] =
              dispatch::pair(subject_.op.on_cpu(cpu::default_isa()), expected[lead + i * in_step],
                             y[i], Mode::accurate);
        }
        ASSERT_TRUE(same(arrays[0], arrays[1])) << in_step << ' ' << out_step << ' ' << lead;
      }
    }
  }
}

}  // namespace
}  // namespace logaddexp::test
