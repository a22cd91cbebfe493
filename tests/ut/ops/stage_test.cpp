// Each stage of correct rounding by itself, before rounding can hide an excess over its bound.
// End-to-end tests seldom reach the later ones.

#include <algorithm>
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
  double (*first_error)(double x, double y);
  double (*second_error)(double x, double y);
  bool (*has_bound)(double x, double y);
  Bracket<double> (*first)(double x, double y);
  Bracket<double> (*second)(double x, double y);
  double (*third)(double x, double y, double first, double last);
};

template <class Op, class T>
constexpr StagesOf kStages{
    !std::is_void_v<typename Formulas<Op>::template ShortcutLane<T>>,
    stage_error::shortcut<Op, T>,
    stage_error::first<Op, T>,
    stage_error::second<Op, T>,
    stage_error::has_bound<Op, T>,
    [](double x, double y) -> Bracket<double> {
      using Real = FirstLane<T>;
      const auto ends = evaluate<typename Formulas<Op>::template FirstStage<T, Real>, Real>(x, y);
      return {ends.first, ends.second};
    },
    [](double x, double y) { return evaluate<SecondFormula<Op, T, double>>(x, y); },
    [](double x, double y, double first, double last) -> double {
      const auto narrow = math::round_from_double<T>;
      return widen(bisect<Op>(narrow(x), narrow(y), narrow(first), narrow(last)));
    }};

StagesOf stages_of(const TypedSubject& typed) {
  StagesOf stages{};
  with_descriptor(*typed.subject, [&]<class Op>(Op) {
    stages = typed.type == DType::float16    ? kStages<Op, float16>
             : typed.type == DType::bfloat16 ? kStages<Op, bfloat16>
                                             : kStages<Op, float>;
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

  // The values in order, with -0 before +0.
  int64_t rank(double value) const {
    const auto size = static_cast<int64_t>(encode(format_, std::abs(value)));
    return std::signbit(value) ? -1 - size : size;
  }
  double at_rank(int64_t rank) const {
    return rank < 0 ? -decode(format_, -1 - rank) : decode(format_, rank);
  }

  const reference::Op op_ = subject_.reference;
  const StagesOf stages_ = stages_of(GetParam());
};
LOGADDEXP_RUN_FOR(Stages, in_correctly_rounded_types());

TEST_P(Stages, ErrorsAreWithinTheirDerivedBounds) {
  double worst[2] = {};
  for_each_pair(1000, [&](double x, double y) {
    worst[0] = std::max(worst[0], stages_.first_error(x, y));
    worst[1] = std::max(worst[1], stages_.second_error(x, y));
    EXPECT_LT(std::max({worst[0], worst[1], stages_.shortcut_error(x, y)}), 1);
  });
  for (const double share : worst) EXPECT_GT(share, 0.05);  // or the measurement is broken
}

TEST_P(Stages, FirstStrictlyEnclosesTheResult) {
  for (const auto region : {samples::Region::normal, samples::Region::wide}) {
    const Pairs pairs = sample(region, 20'000, 6);
    for (int64_t i = 0; i < pairs.size(); ++i) {
      const double x = pairs.x[i];
      const double y = pairs.y[i];
      if (!stages_.has_bound(x, y)) continue;
      const auto [low, high] = stages_.first(x, y);
      ASSERT_LT(share_of_bracket(op_, x, y, low, high), 1) << x << ' ' << y;
    }
  }
}

TEST_P(Stages, SecondEnclosesTheResultAndNearlyAlwaysSettlesIt) {
  int undecided = 0;
  for_each_pair(1000, [&](double x, double y) {
    const double expected = rounded(format_, op_, x, y);
    const auto [low, high] = stages_.second(x, y);
    if (std::isnan(expected)) {
      EXPECT_TRUE(std::isnan(low) && std::isnan(high));
      return;
    }
    EXPECT_LE(rank(low), rank(expected));
    EXPECT_GE(rank(high), rank(expected));
    undecided += static_cast<int>(rank(low) != rank(high));
  });
  EXPECT_LT(undecided, 50);
}

// Within what exceeds() asks for: moderate values, no tie, and no end across the larger operand.
TEST_P(Stages, ThirdFindsTheResultInAWideBracket) {
  int checked = 0;
  for_each_pair(60, [&](double x, double y) {
    const double larger = std::max(x, y);
    if (!is_regular(op_, x, y) || std::abs(larger) > 3e4 || std::abs(x - y) > 150) return;
    if (subject_.op.base == Base::two && x == y) return;
    const double expected = rounded(format_, op_, x, y);
    const auto find = [&](int64_t first, int64_t last) {
      subject_.op.is_sum ? first = std::max(first, rank(larger))
                         : last = std::min(last, rank(larger));
      return rank(stages_.third(x, y, at_rank(first), at_rank(last)));
    };
    EXPECT_EQ(find(rank(expected) - 3, rank(expected) + 2), rank(expected));
    EXPECT_EQ(find(rank(expected - 40), rank(expected + 30)), rank(expected));
    ++checked;
  });
  EXPECT_GT(checked, 300);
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
