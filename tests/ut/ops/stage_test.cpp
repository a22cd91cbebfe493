// Each stage of correct rounding by itself, before rounding can hide an excess over its bound.
// End-to-end tests seldom reach the later ones.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <random>

#include "core/dtype.h"
#include "support/stage_error.h"
#include "ut/each_operation.h"

namespace logaddexp::test {
namespace {

using namespace ops::LOGADDEXP_TARGET;

// An operation's stages for one type, on doubles that hold values of that type.
struct StagesOf {
  bool has_shortcut;
  double (*shortcut_error)(double x, double y);
  std::array<double, 4> (*errors)(double x, double y);
  Bracket<double> (*first)(double x, double y);
  Bracket<double> (*second)(double x, double y);
  Bracket<double> (*third)(double x, double y);
  double (*last)(double x, double y, math::Precision to);
};

template <class Op, class T>
constexpr StagesOf kStages{
    !std::is_void_v<typename Formulas<Op>::template ShortcutLane<T>>,
    stage_error::shortcut<Op, T>,
    stage_error::of_each<Op, T>,
    [](double x, double y) -> Bracket<double> {
      const auto ends = evaluate<FirstStage<Op, T, FirstLane<T>>, FirstLane<T>>(x, y);
      return {ends.first, ends.second};
    },
    [](double x, double y) { return evaluate<SecondStage<Op, T, double>>(x, y); },
    sizeof(T) < 8 ? third_stage<Op> : nullptr,
    ops::exact_pair<Op>};

StagesOf stages_of(const TypedSubject& typed) {
  StagesOf stages{};
  with_descriptor(*typed.subject, [&]<class Op>(Op) {
    core::visit(typed.type, [&]<class T>(T) { stages = kStages<Op, T>; });
  });
  return stages;
}

class Stages : public EachOperation<> {
 protected:
  void for_each_pair(int64_t count, const std::function<void(double x, double y)>& check) const {
    for (const auto& [name, region] : samples::kRegions) {
      const Pairs pairs = sample(region, count, 4);
      for (int64_t i = 0; i < count; ++i) {
        check(pairs.x[i], pairs.y[i]);
        ASSERT_FALSE(HasFailure()) << name << ' ' << pairs.x[i] << ' ' << pairs.y[i];
      }
    }
  }

  // Once they are rounded. The values are in order, with -0 before +0.
  int64_t rank(double value) const {
    const auto size = static_cast<int64_t>(encode(format_, std::abs(value)));
    return std::signbit(value) ? -1 - size : size;
  }

  const reference::Op op_ = subject_.reference;
  const StagesOf stages_ = stages_of(GetParam());
};
LOGADDEXP_RUN_FOR(Stages, in_all_types());

TEST_P(Stages, ErrorsAreWithinTheirDerivedBounds) {
  std::array<double, 4> worst{};
  for_each_pair(500, [&](double x, double y) {
    const std::array<double, 4> errors = stages_.errors(x, y);
    for (size_t i = 0; i < errors.size(); ++i) {
      EXPECT_LT(errors[i], 1) << "stage " << i;
      worst[i] = std::max(worst[i], errors[i]);
    }
  });
  EXPECT_GT(std::min(worst[1], worst[2]), 0.01);  // or the measurement is broken
}

TEST_P(Stages, EachEnclosesTheResultAndLeavesFewerDoubts) {
  int doubts[3] = {};
  for_each_pair(1000, [&](double x, double y) {
    const double expected = rounded(format_, op_, x, y);
    int stage = 0;
    for (const auto bracket : {stages_.first, stages_.second, stages_.third}) {
      if (bracket == nullptr) break;
      const auto [low, high] = bracket(x, y);
      if (std::isnan(expected)) {
        EXPECT_TRUE(std::isnan(low) && std::isnan(high));
        continue;
      }
      EXPECT_LE(rank(low), rank(expected)) << "stage " << stage;
      EXPECT_GE(rank(high), rank(expected)) << "stage " << stage;
      doubts[stage++] += static_cast<int>(rank(low) != rank(high));
    }
  });
  EXPECT_LT(doubts[1], 200);
  EXPECT_LE(doubts[2], doubts[1]);
}

TEST_P(Stages, TheLastRoundsAnyRegularPair) {
  const auto check = [&](double x, double y) {
    if (!is_regular(op_, x, y)) return;
    EXPECT_TRUE(reference::identical(stages_.last(x, y, {format_.precision, format_.min_exponent}),
                                     rounded(format_, op_, x, y)))
        << std::hexfloat << x << ' ' << y;
  };
  for_each_pair(200, check);
  // In base 2 the mean of these, plus 1, is a midpoint. They are the closest calls that are known.
  const uint64_t middle = encode(format_, -std::ldexp(1, -format_.precision - 1));
  for (const uint64_t steps : {1, 2, 3}) {
    check(decode(format_, middle - 2 * steps), decode(format_, middle + steps));
  }
  // And these cancel but for the square of their gap.
  for (double gap = std::ldexp(1, 1 - format_.precision); gap < 0x1p-15; gap *= 3) {
    check(-1 - gap, -1 + gap);
    check(-1 - gap, decode(format_, encode(format_, -1 + gap - 0.35 * 2 * gap * gap)));
  }
}

// The operands are floats in either type, since the shortcut sees only its lanes.
class Shortcut : public Stages {
 protected:
  double share(float x, double gap) const {
    const auto y = static_cast<float>(x - gap);
    const double result = HasFailure() ? 1 : stages_.shortcut_error(x, y);
    EXPECT_TRUE(result < 1 || HasFailure()) << result << " at " << x << ' ' << y;
    return result;
  }

  double uniform(double from, double to) {
    return std::uniform_real_distribution<double>(from, to)(random_);
  }

  float operand(double lowest_exponent, double highest_exponent) {
    const double size = std::exp2(uniform(lowest_exponent, highest_exponent));
    return static_cast<float>(std::copysign(size, uniform(-1, 1)));
  }

 private:
  Random random_{7};
};

std::vector<TypedSubject> with_shortcuts() {
  std::vector<TypedSubject> all = subjects_in({DType::bfloat16, DType::float32});
  std::erase_if(all, [](const TypedSubject& typed) { return !stages_of(typed).has_shortcut; });
  return all;
}
LOGADDEXP_RUN_FOR(Shortcut, with_shortcuts());

// A large operand's own rounding would mask a loose table.
TEST_P(Shortcut, IsWithinItsBoundOnAGridOfGaps) {
  double worst = 0;
  for (int step = 0; step < 20 << 12; ++step) {
    const double gap = std::ldexp(step + uniform(-1, 1), -12);
    const double small = share(operand(-14, 0), gap);
    if (gap < 16) worst = std::max(worst, small);
    share(operand(0, 26), gap);
  }
  EXPECT_GT(worst, 0.5);  // or hard cases are needlessly common
}

// A fit's error, and its rounding, is largest at the edges of a piece.
TEST_P(Shortcut, IsWithinItsBoundAtTheEdgesOfItsPieces) {
  const Pairs pairs = test::sample(op_, DType::float32, samples::Region::pieces, 30'000, 7);
  for (int64_t i = 0; i < pairs.size(); ++i) {
    share(static_cast<float>(pairs.x[i]), pairs.x[i] - pairs.y[i]);
  }
  if (!subject_.op.is_sum) return;
  const auto at_edges = [&]<class Table>(Table) {
    for (auto bits = std::bit_cast<uint32_t>(Table::kOffset);
         std::bit_cast<float>(bits) < Table::kLastStart; bits += 1U << Table::kIndexShift) {
      const double edge = std::bit_cast<float>(bits) - Table::kOffset;
      for (int i = 0; i < 10'000; ++i) share(operand(-14, 0), edge + uniform(-0x1p-11, 0x1p-11));
    }
  };
  subject_.op.base == Base::e ? at_edges(ops::sum::Pieces<Base::e>())
                              : at_edges(ops::sum::Pieces<Base::two>());
}

}  // namespace
}  // namespace logaddexp::test
