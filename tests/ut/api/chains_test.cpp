// The public functions on chains.

#include <gmock/gmock.h>

#include <cmath>

#include "logaddexp/logaddexp.h"

namespace logaddexp::test {
namespace {

using testing::ElementsAre;

// The paths 00, 01 and 11 have the weights 1, 5 and 2. The third step is not read.
TEST(ChainApi, EachFunctionTakesItsArguments) {
  const float emissions[] = {0, 0, 0, 0, NAN, NAN};
  const float transitions[] = {0, 0, -INFINITY, 0};
  const double start[] = {0, std::log(0.4)};
  const double end[] = {0, std::log(5.0)};
  const int64_t length = 2;
  const Chain chain{.emissions = {emissions, {3, 2}},
                    .transitions = {transitions, {2, 2}},
                    .start = start,
                    .end = end,
                    .lengths = ConstView(&length, DType::int64, {})};
  float total = 0;
  const View out(&total, {});
  chain_logsumexp(chain, out);
  EXPECT_FLOAT_EQ(total, std::log(8.0F));

  float states[6];
  float moves[4];
  chain_marginals(chain, out, View(states, {3, 2}), View(moves, {2, 2}));
  EXPECT_THAT(states, ElementsAre(0.75, 0.25, 0.125, 0.875, 0, 0));
  EXPECT_THAT(moves, ElementsAre(0.125, 0.625, 0, 0.25));

  const float grad = 8;
  float first[2];
  float last[2];
  chain_logsumexp_backward({&grad, {}}, chain,
                           {View(states, {3, 2}), View(moves, {2, 2}), first, last});
  EXPECT_THAT(states, ElementsAre(6, 2, 1, 7, 0, 0));
  EXPECT_THAT(moves, ElementsAre(1, 5, 0, 2));
  EXPECT_THAT(first, ElementsAre(6, 2));
  EXPECT_THAT(last, ElementsAre(1, 7));

  int64_t path[3];
  chain_viterbi(chain, out, View(path, DType::int64, 3));
  EXPECT_FLOAT_EQ(total, std::log(5.0F));
  EXPECT_THAT(path, ElementsAre(0, 1, -1));
}

}  // namespace
}  // namespace logaddexp::test
