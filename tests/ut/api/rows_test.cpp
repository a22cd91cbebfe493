// The public sums and scans.

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

#include "dispatch/dispatch.h"
#include "logaddexp/cuda.h"
#include "logaddexp/logaddexp.h"
#include "logaddexp/scalar.h"
#include "support/rows.h"
#include "ut/throws.h"

namespace logaddexp::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(RowApi, EachFunctionTakesItsArguments) {
  const float x[] = {0, 0, 0, 0, -INFINITY, 0};
  const float weights[] = {1, -2, 0};
  const float ones[] = {1, 1, 1};
  double wide[2];
  float out[3];
  float sign[2];
  float gradient[6];
  logsumexp({x, {2, 3}}, -1, wide);
  EXPECT_THAT(wide, ElementsAre(1.0986122886681098, 0.6931471805599453));
  logsumexp({x, {2, 3}}, weights, 1, {wide, {2, 1}}, View(sign));
  EXPECT_THAT(wide, Each(0));
  EXPECT_THAT(sign, ElementsAre(-1, 1));
  logsumexp({x, {2, 3}}, weights, 1, wide);
  EXPECT_TRUE(std::isnan(wide[0]));
  logcumsumexp({x + 3, 3}, 0, out, Direction::reverse);
  EXPECT_THAT(out, ElementsAre(0.6931472F, 0, 0));

  logsumexp_backward(ones, {x, {2, 3}}, 0, {gradient, {2, 3}});
  EXPECT_THAT(gradient, ElementsAre(0.5, 1, 0.5, 0.5, 0, 0.5));
  logsumexp_backward({ones, 2}, {x, {2, 3}}, weights, 1, std::nullopt, View(out));
  EXPECT_THAT(out, ElementsAre(0, -1, 0));
  logcumsumexp_backward(ones, {x + 3, 3}, 0, out);
  EXPECT_THAT(out, ElementsAre(2.5, 0, 0.5));
  logsumexp_backward({ones, 0}, {x, {0, 3}}, weights, 1, std::nullopt, View(out));
  EXPECT_THAT(out, Each(0));
}

TEST(RowApi, MatrixProducts) {
  const float a[] = {0, -120};
  const float b[] = {-121, 0};
  const float one = 1;
  float out = 7;
  float gradient[2];
  EXPECT_TRUE(throws<ArgumentError>("cannot be multiplied", [&] {
    logmatmulexp(a, {b, 1}, {&out, {}});
  }));
  EXPECT_TRUE(throws<ArgumentError>("needs [1]", [&] {
    logmatmulexp({a, {1, 2}}, b, {&out, {}});
  }));
  EXPECT_EQ(out, 7);
  logmatmulexp(a, b, {&out, {}});
  EXPECT_EQ(out, -119.68674F);
  logmatmulexp_backward({&one, 1}, a, {b, {2, 1}}, View(gradient), std::nullopt);
  EXPECT_THAT(gradient, ElementsAre(0.26894143F, 0.7310586F));
  logmatmulexp({a, 0}, {b, 0}, {&out, {}});
  EXPECT_EQ(out, -INFINITY);
  logmatmulexp_backward({&one, 0}, a, {b, {2, 0}}, View(gradient), std::nullopt);
  EXPECT_THAT(gradient, Each(0));
}

TEST(RowApi, AProductsMessagesNameTheOperand) {
  const float x[6] = {};
  float out = 7;
  const auto refuses = [&](const char* text, const Dims& a, const Dims& b) {
    return throws<ArgumentError>(text, [&] { logmatmulexp({x, a}, {x, b}, {&out, {}}); });
  };
  EXPECT_TRUE(refuses("a's rows have length 2, but b's columns have length 3", {1, 2}, {3, 1}));
  EXPECT_TRUE(refuses("batch axes of a and b: shapes [2] and [3]", {2, 1, 1}, {3, 1, 1}));
  EXPECT_TRUE(refuses("a has 0 axes", {}, 1));
  EXPECT_TRUE(refuses("b has 64 axes", 1, std::vector(64, 1)));
  const Dims highest = std::vector(63, 1);
  logmatmulexp({x, highest}, {x, highest}, {&out, highest});
  EXPECT_EQ(out, 0);
}

TEST(RowApi, AGpuRefusesWhatItCannotCompute) {
  const float x[] = {1, 2};
  float out[2];
  for (const core::Options& options : {core::Options{.base = Base::two}, {.initial = 0}}) {
    EXPECT_TRUE(throws<ArgumentError>("on a GPU cannot take", [&] {
      dispatch::run<ops::LogCumSumExp>({x, out}, 0, options, dispatch::Gpu{});
    }));
  }
}

TEST(RowApi, AnOperandMustBeOfItsKind) {
  static constexpr core::Parameter kParameters[] = {
      {"x", core::Role::values},
      core::kWhereParameter,
      {"index", core::Role::row_input, false, core::Kind::index},
      {"out", core::Role::row_output}};
  static constexpr core::Signature kSignature{core::Driver::reduce, kParameters, 4};
  const float x[] = {1, 2};
  const bool where[] = {true, false};
  const int64_t position = 1;
  const ConstView index(&position, DType::int64, {});
  float result = 0;
  const auto plan = [&](const core::Argument& a, const core::Argument& b, const core::Argument& c) {
    const core::Argument arguments[] = {a, b, c, ConstView(&result, {})};
    return core::Rows({kSignature, arguments, 0, {}}).bytes;
  };
  EXPECT_EQ(plan(x, where, index), (core::PerOperand<int64_t>{4, 1, 8, 4}));
  EXPECT_TRUE(throws<ArgumentError>("x has the type bool, but needs a floating type",
                                    [&] { plan(where, where, index); }));
  EXPECT_TRUE(throws<ArgumentError>("where has the type float32, but needs bool",
                                    [&] { plan(x, x, index); }));
  EXPECT_TRUE(throws<ArgumentError>("index has the type float32, but needs int64",
                                    [&] { plan(x, {}, ConstView(x, {})); }));
  EXPECT_TRUE(throws<ArgumentError>("index is missing", [&] { plan(x, {}, {}); }));
}

// Around the lengths at which the way changes, and with rows that reach each stage.
TEST(RowApi, TheSumOfASequence) {
  std::mt19937_64 random;
  for (const size_t size : {1, 4, 32, 33, 300, 1023, 1024}) {
    for (const std::string_view region :
         {"normal", "normalised", "midpoint", "masked", "special"}) {
      const reference::Row wide = sample_row(reference::kFloat64, region, false, size, random);
      const double expected = rounded(reference::kFloat64, wide).value;
      EXPECT_TRUE(reference::identical(logsumexp(wide.values), expected)) << size << region;
      EXPECT_TRUE(reference::identical(lae_logsumexp(&wide.values.back(), size, -1), expected));

      const reference::Row narrow = sample_row(reference::kFloat32, region, false, size, random);
      const std::vector<float> floats(narrow.values.begin(), narrow.values.end());
      EXPECT_TRUE(
          reference::identical(logsumexp(floats), rounded(reference::kFloat32, narrow).value));
      EXPECT_TRUE(reference::identical(lae_logsumexpf(floats.data(), size, 1), logsumexp(floats)));
    }
  }
  EXPECT_EQ(logsumexp(std::span<const double>()), -HUGE_VAL);
  EXPECT_EQ(lae_logsumexpf(nullptr, 0, 1), -INFINITY);
}

TEST(RowApi, SoftmaxTakesAMaskAndATemperature) {
  const float x[] = {60, 10, NAN, 8};
  const bool where[] = {true, true, false, true};
  const float grad[] = {1, 0, 0, 0};
  const SoftmaxOptions options{.where = where, .temperature = 2};
  float out[4];
  log_softmax(x, 0, out, options);
  EXPECT_THAT(out, ElementsAre(-1.8997033e-11F, -25, -INFINITY, -26));
  softmax(x, 0, out, options);
  EXPECT_THAT(out, ElementsAre(1, 1.3887944e-11F, 0, 5.109089e-12F));
  for (const auto backward : {log_softmax_backward, softmax_backward}) {
    backward(grad, x, 0, out, options);
    EXPECT_THAT(out, ElementsAre(1.8997033e-11F / 2, -1.3887944e-11F / 2, 0, -5.109089e-12F / 2));
  }
}

TEST(RowApi, BadInputLeavesTheOutputUntouched) {
  float x[] = {1, 1, 1, 1};
  float out[] = {7, 7, 7, 7};
  const ConstView matrix(x, {2, 2});
  EXPECT_TRUE(throws<ArgumentError>("axis 2 is out of range", [&] {
    logsumexp(matrix, 2, {out, 2});
  }));
  EXPECT_TRUE(throws<ArgumentError>("axis -3 is out of range", [&] {
    logcumsumexp(matrix, -3, {out, {2, 2}});
  }));
  EXPECT_TRUE(throws<ArgumentError>("twice", [&] { logsumexp(matrix, {1, -1}, {out, 2}); }));
  EXPECT_TRUE(throws<ArgumentError>("out has shape [4], but needs [2]",
                                    [&] { logsumexp(matrix, 0, out); }));
  EXPECT_TRUE(throws<ArgumentError>("their weights: shapes [2, 2] and [4] do not broadcast", [&] {
    logsumexp(matrix, x, 0, {out, 2});
  }));
  EXPECT_TRUE(throws<ArgumentError>("unknown mode", [&] {
    logsumexp(x, 0, {out, {}}, static_cast<Mode>(2));
  }));
  EXPECT_TRUE(throws<ArgumentError>("unknown direction",
                                    [&] { logcumsumexp(x, 0, out, static_cast<Direction>(2)); }));
  EXPECT_TRUE(throws<ArgumentError>("null", [&] {
    logsumexp({x, 0}, 0, {nullptr, DType::float32, {}});
  }));
  EXPECT_TRUE(throws<ArgumentError>("grad_x has shape", [&] {
    logsumexp_backward({x, 2}, matrix, 0, out);
  }));
  for (const double temperature : {0.0, -1.0, HUGE_VAL, double{NAN}}) {
    EXPECT_TRUE(throws<ArgumentError>("temperature",
                                      [&] { softmax(x, 0, out, {.temperature = temperature}); }));
  }
  EXPECT_TRUE(throws<OverlapError>("overlaps", [&] { log_softmax(out, 0, out); }));
  EXPECT_TRUE(throws<OverlapError>("overlaps", [&] { logcumsumexp(out, 0, out); }));
  EXPECT_TRUE(throws<OverlapError>("overlaps", [&] { logsumexp(out, 0, {out + 3, {}}); }));
  EXPECT_THROW(cuda::logsumexp(x, 0, {out, {}}, nullptr), Error);  // no GPU, or not its memory
  EXPECT_THAT(out, Each(7));
}

}  // namespace
}  // namespace logaddexp::test
