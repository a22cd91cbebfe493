// What the plan makes of shapes, strides and addresses. The conformance suite has the refusals.

#include "core/plan.h"

#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "core/dtype.h"
#include "core/pairwise.h"
#include "ut/layout.h"
#include "ut/throws.h"

namespace logaddexp::test {
namespace {

using core::Use;
using Axes = std::vector<std::vector<int64_t>>;

ConstView shaped(const Dims& shape, const Dims& strides = {}) {
  return {nullptr, DType::float32, shape, strides};
}

// Each as its extent, then the operands' strides.
Axes axes_of(const core::Loops& loops) {
  Axes axes;
  for (size_t i = 0; i < loops.rank; ++i) {
    const auto& [extent, stride] = loops.axes[i];
    axes.push_back({extent});
    axes.back().insert(axes.back().end(), stride.begin(), stride.begin() + loops.operands);
  }
  return axes;
}

TEST(Plan, MergesDenseAxes) {
  const auto loops =
      core::make_loops(shaped({2, 1, 3, 4}), shaped({2, 1, 3, 4}), shaped({2, 1, 3, 4}));
  EXPECT_EQ(axes_of(loops), (Axes{{24, 1, 1, 1}}));
}

TEST(Plan, BroadcastsByZeroStrides) {
  const auto loops = core::make_loops(shaped({1, 1, 5}), shaped({2, 3, 5}), shaped({2, 3, 5}));
  EXPECT_EQ(axes_of(loops), (Axes{{5, 1, 1, 1}, {6, 0, 5, 5}}));
}

TEST(Plan, FollowsTheOutputsMemoryOrder) {
  const ConstView reversed_transpose = shaped({3, 4}, {-1, -3});
  const auto loops = core::make_loops(reversed_transpose, shaped({}), reversed_transpose);
  EXPECT_EQ(axes_of(loops), (Axes{{12, 1, 0, 1}}));
  EXPECT_EQ(loops.offset, (core::PerOperand<int64_t>{-11, 0, -11}));
}

TEST(Plan, CountsBeyond32Bits) {
  const int64_t side = int64_t{1} << 20;
  EXPECT_EQ(core::make_loops(shaped({side, 1}), shaped({side}), shaped({side, side})).size,
            side * side);
}

TEST(Plan, TakesOneOperandOrTheMostWithATypeEach) {
  double wide[6];
  float narrow[6];
  float16 half[3];
  bfloat16 brain[2];
  float results[2][6];
  const ConstView views[] = {
      {wide, {2, 3}},  {narrow, {2, 3}, {1, 2}}, {half, 3},
      {brain, {2, 1}}, {results[0], {2, 3}},     {results[1] + 5, {2, 3}, {-3, -1}}};
  EXPECT_EQ(axes_of(core::make_plan({2, 3}, {{"out", &views[1], Use::output}}).loops),
            (Axes{{6, 1}}));

  static_assert(core::kMaxOperands == 8);
  const core::Plan plan = core::make_plan({2, 3}, {{"a", &views[0], Use::input},
                                                   {"b", &views[1], Use::input},
                                                   {"c", &views[2], Use::input},
                                                   {"d", nullptr, Use::input},
                                                   {"e", &views[3], Use::reusable_input},
                                                   {"f", &views[5], Use::output},
                                                   {"g", &views[4], Use::output},
                                                   {"h", nullptr, Use::output}});
  EXPECT_EQ(axes_of(plan.loops),
            (Axes{{3, 1, 2, 1, 0, 0, -1, 1, 0}, {2, 3, 1, 0, 0, 1, -3, 3, 0}}));
  EXPECT_EQ(plan.data, (core::PerOperand<void*>{wide, narrow, half, nullptr, brain, results[1] + 5,
                                                results[0]}));
  EXPECT_EQ(plan.inputs, 5U);
  EXPECT_EQ(plan.dtype[0], DType::float64);
  EXPECT_EQ(plan.dtype[4], DType::bfloat16);
  EXPECT_FALSE(plan.reduced);
}

TEST(Plan, ReducesAnOutputThatWouldBeBroadcast) {
  float terms[24];
  double sums[4];
  float copies[24];
  const ConstView views[] = {{terms, {2, 3, 4}}, {copies, {2, 3, 4}}, {sums, 4}};
  const core::Plan plan = core::make_plan({2, 3, 4}, {{"terms", &views[0], Use::input},
                                                      {"copies", &views[1], Use::output},
                                                      {"sums", &views[2], Use::output}});
  EXPECT_EQ(plan.reduced, 2U);
  EXPECT_EQ(axes_of(plan.loops), (Axes{{4, 1, 1, 1}, {6, 4, 4, 0}}));

  const core::Plan rest = core::without(plan, 2);
  EXPECT_FALSE(rest.reduced);
  EXPECT_EQ(rest.data[2], nullptr);
  EXPECT_EQ(axes_of(rest.loops), (Axes{{24, 1, 1, 0}}));
}

TEST(Plan, AReducedOutputCannotReuseAnInput) {
  float row[4];
  const ConstView view(row);
  EXPECT_TRUE(throws<OverlapError>("overlaps in", [&] {
    core::make_plan({3, 4}, {{"in", &view, Use::reusable_input}, {"out", &view, Use::output}});
  }));
}

TEST(Plan, EachSummedGradientHasABackwardPass) {
  float memory[5][6];
  using Reduced = std::vector<std::optional<size_t>>;
  const auto passes = [&](const Dims& x, const Dims& y, bool is_wanted) {
    const auto gradient = [&](int i, const Dims& shape) {
      return is_wanted ? std::optional(View(memory[i], shape)) : std::nullopt;
    };
    Reduced all;
    for (const core::Plan& pass : core::BackwardPasses(
             {memory[0], {2, 3}}, {memory[1], x}, {memory[2], y}, gradient(3, x), gradient(4, y))) {
      all.push_back(pass.reduced);
    }
    return all;
  };
  EXPECT_EQ(passes({2, 3}, {2, 3}, true), Reduced{std::nullopt});
  EXPECT_EQ(passes({2, 3}, 3, true), Reduced{core::kGradY});
  EXPECT_EQ(passes({2, 1}, 3, true), (Reduced{core::kGradX, core::kGradY}));
  EXPECT_EQ(passes({2, 1}, 3, false), Reduced{});
}

TEST(PlanOverlap, InterleavedHalvesOfAHugeArrayAreApart) {
  // Planning never touches the elements, so they need not exist.
  float pair[2];
  const Dims shape{int64_t{1} << 20, int64_t{1} << 20};
  const ConstView even(&pair[0], shape, {2, int64_t{1} << 21});
  EXPECT_NO_THROW(core::make_plan(even, even, {&pair[1], shape, {int64_t{1} << 21, 2}}));
}

TEST(PlanOverlap, ColumnPairsAtDifferentRowStepsAreApart) {
  float row[4];
  const Dims shape{int64_t{1} << 32, 2};
  const ConstView left(&row[0], shape, {4, 1});
  EXPECT_NO_THROW(core::make_plan(left, left, {&row[2], shape, {8, 1}}));
}

// In 2-byte units. The outputs are sometimes reduced, and the element sizes mostly differ.
TEST(PlanOverlap, MatchesEnumerationOnRandomViews) {
  constexpr int kTrials = 40'000;
  Random random(5);
  std::vector<double> memory(1000);
  int accepted = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Dims whole;
    for (int64_t rank = pick(random, 0, 3); rank > 0; --rank) whole.push_back(pick(random, 1, 5));
    std::vector<ConstView> views;
    std::vector<int64_t> units[2];
    bool repeats = false;
    for (const bool is_output : {false, true}) {
      const auto type = static_cast<DType>(pick(random, 0, 3));
      const int64_t width = core::size_of(type) / 2;
      Layout layout{whole, whole, pick(random, 1980, 2020) / width, 0};
      for (size_t axis = 0; axis < whole.size(); ++axis) {
        layout.strides[axis] = pick(random, -20, 20);
        if (pick(random, 0, 9) == 0) layout.shape[axis] = 1;
      }
      views.emplace_back(reinterpret_cast<uint16_t*>(memory.data()) + layout.offset * width, type,
                         layout.shape, layout.strides);
      for (const int64_t at : layout.positions(whole)) {
        for (int64_t i = 0; i < width; ++i) units[is_output].push_back(at * width + i);
      }
      const std::vector<int64_t> own = layout.positions(layout.shape);
      repeats = std::set(own.begin(), own.end()).size() != own.size();
    }
    const std::set written(units[1].begin(), units[1].end());
    const bool is_reusable = pick(random, 0, 1) == 0;
    const bool reuses = is_reusable && units[0] == units[1] && written.size() == units[1].size();
    const bool shares =
        std::ranges::any_of(units[0], [&](int64_t at) { return written.contains(at); });
    const auto plan = [&] {
      core::make_plan(whole, {{"in", &views[0], is_reusable ? Use::reusable_input : Use::input},
                              {"out", &views[1], Use::output}});
    };
    if (repeats || (shares && !reuses)) {
      ASSERT_TRUE(throws<OverlapError>(repeats ? "overlaps itself" : "overlaps in", plan)) << trial;
    } else {
      ASSERT_NO_THROW(plan()) << trial;
      ++accepted;
    }
  }
  EXPECT_GT(accepted, kTrials / 4);
  EXPECT_LT(accepted, kTrials * 3 / 4);
}

TEST(PlanOverlap, ANarrowElementMayFillTheGapBetweenWideOnes) {
  double memory[8];
  const ConstView wide(memory, 4, 2);
  const auto plan = [&](int64_t start) {
    const ConstView narrow(reinterpret_cast<float16*>(memory) + start, 4, 8);
    core::make_plan(4, {{"in", &wide, Use::reusable_input}, {"out", &narrow, Use::output}});
  };
  for (int64_t start = 0; start < 4; ++start) {
    EXPECT_THROW(plan(start), OverlapError) << start;
    EXPECT_NO_THROW(plan(start + 4)) << start;
  }
}

}  // namespace
}  // namespace logaddexp::test
