// The arithmetic that only GPUs use, against its derived bounds and before any rounding.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "math/fixed_sum.h"
#include "math/float_lanes.h"
#include "ops/all.h"
#include "ops/paired.h"
#include "support/operations.h"
#include "support/rows.h"

namespace logaddexp::test {
namespace {

using namespace math::single_lane;

class GpuArithmetic : public testing::Test {
 protected:
  // Of either sign, with a magnitude of 2^least to 2^most.
  double any(double least, double most) {
    const double size = std::exp2(std::uniform_real_distribution(least, most)(random_));
    return random_() % 2 == 0 ? size : -size;
  }

  // A bound that is met with far too much room may not have been measured at all.
  void TearDown() override { EXPECT_GT(worst_, 0.05); }

  bool is_within(double error, double bound) {
    worst_ = std::max(worst_, std::abs(error) / bound);
    return std::abs(error) < bound;
  }

  template <class Op>
  void check_pairs() {
    for (int i = 0; i < 20000; ++i) {
      const auto x = static_cast<float>(any(-12, 7));
      const auto y = static_cast<float>(x - std::abs(any(-12, 6.5)));
      if (y == x) continue;
      ops::single_lane::PairedStage<Op> stage{};
      stage.start(x, y);
      const auto [high, lows] = stage.spread;
      if (lows.second == 1) continue;  // it gave up
      const double share =
          reference::share_of_bracket(kReference<Op>, x, y, lows.first, lows.second, high);
      ASSERT_TRUE(is_within(share, 1)) << x << ' ' << y;
    }
  }

  std::mt19937_64 random_{1};
  double worst_ = 0;
};

TEST_F(GpuArithmetic, PairedPowersAreWithinTheirBound) {
  for (int i = 0; i < 20000; ++i) {
    const auto shift = static_cast<float>(any(-20, 8));
    const auto x = static_cast<float>(shift - std::abs(any(-20, 6.9)));
    const FloatPair power = Paired::power(x, shift);
    const double error =
        reference::sum_less({{x}, {}, false, {-shift}}, Paired::kBinades, {power.high, power.low});
    const double bound = Paired::kError + (double{shift} - x) * Paired::kErrorPerGap;
    ASSERT_TRUE(is_within(error, bound * power.high + Paired::kDropped * Paired::kScale))
        << x << ' ' << shift;
  }
}

TEST_F(GpuArithmetic, FixedSumsAreWithinTheirBound) {
  for (int i = 0; i < 5000; ++i) {
    const double shift = any(-80, 40);
    FixedSum sum(shift);
    reference::Row row;
    for (int terms = i % 4 == 0 ? FixedSum::kMostTerms : i % 4; terms > 0; --terms) {
      const double x = std::nextafter(shift - std::abs(any(-10, 9.2)), -HUGE_VAL);
      sum.add(x);
      row.values.push_back(x);
      row.addends.push_back(-shift);
    }
    const auto [high, low] = sum.total();
    ASSERT_TRUE(is_within(reference::sum_less(row, 0, {high, low}), FixedSum::kError * high)) << i;
  }
}

TEST_F(GpuArithmetic, ThePairedStageEnclosesEachResult) {
#define LOGADDEXP_CHECK(name, Op) check_pairs<ops::Op>();
  LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_CHECK)
}

}  // namespace
}  // namespace logaddexp::test
