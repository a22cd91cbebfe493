// Far more results than MPFR has time for, bit for bit against the CPU. The two back ends have
// different first stages, so a bound that is too tight in either one shows here.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ptx/build.h"
#include "ut/rows/fixture.h"

namespace logaddexp::test {
namespace {

class CudaAgreement : public testing::TestWithParam<DType> {
 protected:
  void SetUp() override {
    if (const auto& why = ptx::obstacle()) GTEST_SKIP() << *why;
  }

  // Rows of one kind and scale, as a model would give them.
  Array some_rows(DType type, int64_t count, int64_t length) {
    const int64_t kind = pick(random_, 0, 5);
    const double mask = pick(random_, 0, 1) == 0 ? -HUGE_VAL : -6e4;
    std::normal_distribution<double> normal(kind == 1 ? -100 : 0, std::exp2(pick(random_, -3, 4)));
    std::vector<double> values(count * length);
    for (double& value : values) value = normal(random_);
    for (auto row = values.begin(); row != values.end(); row += length) {
      const std::span own(row, row + length);
      const double log_sum = std::log(std::transform_reduce(
          row, row + length, 0.0, std::plus(), [](double value) { return std::exp(value); }));
      for (double& value : own) {
        if (kind == 2) value -= log_sum;
        if (kind == 3 && pick(random_, 0, 3) != 0) value = mask;
      }
      if (kind == 4) own[pick(random_, 0, length - 1)] += 30;
      if (kind == 5) std::ranges::sort(own);
    }
    return Array::of(type, values);
  }

  // run(backend, out) fills an array of that size.
  template <class Run>
  testing::AssertionResult agree(int64_t size, const Run& run) {
    Array results[] = {Array(GetParam(), size), Array(GetParam(), size)};
    run(row_backends().back(), results[0]);
    run(row_backends().front(), results[1]);
    return same(results[0], results[1]);
  }

  Random random_ = seeded(static_cast<uint64_t>(GetParam()));
};

INSTANTIATE_TEST_SUITE_P(, CudaAgreement,
                         testing::Values(DType::float16, DType::bfloat16, DType::float32,
                                         DType::float64),
                         [](const auto& each) { return format_of(each.param).name; });

TEST_P(CudaAgreement, OnRowsOfEveryLength) {
  const DType type = GetParam();
  const int64_t elements = type == DType::float64 ? 20'000 : 60'000;
  for (const int64_t most : {4, 16, 64, 256, 1024, 4096, 16384, 60'000}) {
    const int64_t length = pick(random_, most / 4, most);
    const int64_t count = std::max<int64_t>(elements / length, 1);
    const DType input = type != DType::float64 && pick(random_, 0, 2) == 0
                            ? static_cast<DType>(pick(random_, 0, 2))
                            : type;
    const Array x = some_rows(input, count, length);
    std::vector<int64_t> picks(count);
    for (int64_t& index : picks) index = pick(random_, 0, length - 1);
    const ConstView index(picks.data(), DType::int64, {count, 1});
    const core::Options options{.temperature = pick(random_, 0, 1) == 0 ? 1 : 0.7};
    const auto as_rows = [count](const Array& array, DType own, int64_t width) {
      return ConstView(array.address(0), own, {count, width});
    };
    const ConstView rows = as_rows(x, input, length);
    SCOPED_TRACE(testing::Message() << count << " rows of " << length);

    EXPECT_TRUE(agree(count, [&](const RowBackend& backend, Array& out) {
      backend.run<ops::LogSumExp>({rows, {}, {}, as_rows(out, type, 1), {}}, 1);
    }));
    EXPECT_TRUE(agree(count * length, [&](const RowBackend& backend, Array& out) {
      backend.run<ops::LogCumSumExp>({rows, as_rows(out, type, length)}, 1);
    }));
    EXPECT_TRUE(agree(count * length, [&](const RowBackend& backend, Array& out) {
      backend.run<ops::LogSoftmax>({rows, {}, as_rows(out, type, length)}, 1, options);
    }));
    EXPECT_TRUE(agree(count * length, [&](const RowBackend& backend, Array& out) {
      backend.run<ops::Softmax>({rows, {}, as_rows(out, type, length)}, 1, options);
    }));
    EXPECT_TRUE(agree(2 * count, [&](const RowBackend& backend, Array& out) {
      const ConstView entropy(out.address(count), type, {count, 1});
      backend.run<ops::SelectiveLogSoftmax>({rows, index, as_rows(out, type, 1), entropy, {}}, 1,
                                            options);
    }));
  }
}

}  // namespace
}  // namespace logaddexp::test
