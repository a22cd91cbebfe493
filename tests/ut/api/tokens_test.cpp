// The public functions on tokens.

#include "logaddexp/tokens.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstdint>

#include "ut/throws.h"

namespace logaddexp::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr float kLn2 = 0.6931472F;

TEST(TokenApi, EachFunctionTakesItsArguments) {
  const float logits[] = {-200, -226, 3, 3};
  const float sure[] = {0, -INFINITY, 5, 5};
  const float even[] = {0, 0, 1, 1};
  const float ones[] = {1, 1};
  const int64_t index[] = {0, 1};
  double summary[2 * kKlSummarySize];
  float out[2];
  float entropy[2];
  float gradient[4];
  const ConstView x(logits, {2, 2});
  const View gradients(gradient, {2, 2});

  const TokenOptions options{.temperature = 2, .summary = View(summary, {2, kTokenSummarySize})};
  selective_log_softmax(x, index, -1, out, View(entropy), options);
  EXPECT_THAT(out, ElementsAre(-2.2603269e-6F, -kLn2));
  EXPECT_EQ(entropy[1], kLn2);
  selective_log_softmax_backward(ones, x, index, -1, gradients, std::nullopt, options);
  EXPECT_THAT(gradient, ElementsAre(1.1301621e-6F, -1.1301621e-6F, -0.25, 0.25));
  selective_log_softmax(x, index, 1, out, std::nullopt, {.ignore_index = 0});
  EXPECT_THAT(out, ElementsAre(0, -kLn2));

  softmax_entropy({sure, {2, 2}}, 1, out);
  EXPECT_THAT(out, ElementsAre(0, kLn2));
  softmax_entropy_backward(ones, {sure, {2, 2}}, 1, gradients);
  EXPECT_THAT(gradient, Each(0));

  softmax_kl({sure, {2, 2}}, {even, {2, 2}}, 1, out);
  EXPECT_THAT(out, ElementsAre(kLn2, 0));
  softmax_kl_backward(ones, {sure, {2, 2}}, {even, {2, 2}}, 1, std::nullopt, gradients);
  EXPECT_THAT(gradient, ElementsAre(-0.5, 0.5, 0, 0));
}

TEST(TokenApi, ABadCallWritesNothing) {
  float logits[] = {7, 7, 7, 7, 7, 7};
  float out[] = {7, 7};
  float gradient[] = {7, 7, 7, 7, 7, 7};
  double summary[2 * kTokenSummarySize];
  const int64_t good[] = {0, 1, 2};
  const int64_t bad[] = {0, 3};
  const ConstView x(logits, {2, 3});
  const ConstView index(good, 2);
  const auto with = [&](const ConstView& own, const TokenOptions& options = {}) {
    return [=, &out] { selective_log_softmax(x, own, 1, out, std::nullopt, options); };
  };
  EXPECT_TRUE(throws<IndexError>("index 3 is out of range for a row of 3", with(bad)));
  EXPECT_TRUE(throws<IndexError>("index 3 is out of range", [&] {
    selective_log_softmax_backward(out, x, bad, 1, {gradient, {2, 3}});
  }));
  EXPECT_TRUE(throws<ArgumentError>("index has the type float32", with({logits, 2})));
  EXPECT_TRUE(throws<ArgumentError>("index has shape [3], but needs [2]", with(good)));
  EXPECT_TRUE(throws<ArgumentError>("temperature", with(index, {.temperature = 0})));
  EXPECT_TRUE(throws<ArgumentError>("summary has shape [2, 4]",
                                    with(index, {.summary = View(summary, {2, 4})})));
  EXPECT_TRUE(throws<ArgumentError>("q has shape", [&] {
    softmax_kl(x, {logits, {2, 2}}, 1, out);
  }));
  EXPECT_TRUE(throws<Error>("overlap", [&] {
    selective_log_softmax(x, index, 1, {logits + 1, 2});
  }));
  EXPECT_THAT(logits, Each(7));
  EXPECT_THAT(out, Each(7));
  EXPECT_THAT(gradient, Each(7));
}

}  // namespace
}  // namespace logaddexp::test
