// What the plan makes of shapes and strides, and what it refuses.

#include "core/plan.h"

#include <gmock/gmock.h>

#include <set>

#include "logaddexp/logaddexp.h"
#include "ut/layouts.h"

namespace logaddexp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

ConstView shaped(const Dims& shape, const Dims& strides = {}) {
  return {nullptr, DType::float32, shape, strides};
}

// Each axis as {extent, x stride, y stride, out stride}.
std::vector<std::array<int64_t, 4>> axes_of(const core::Loops& loops) {
  std::vector<std::array<int64_t, 4>> axes;
  for (size_t i = 0; i < loops.rank; ++i) {
    const auto& [extent, stride] = loops.axes[i];
    axes.push_back({extent, stride[0], stride[1], stride[2]});
  }
  return axes;
}

TEST(Plan, MergesDenseAxes) {
  const auto loops =
      core::make_loops(shaped({2, 1, 3, 4}), shaped({2, 1, 3, 4}), shaped({2, 1, 3, 4}));
  EXPECT_THAT(axes_of(loops), ElementsAre(ElementsAre(24, 1, 1, 1)));
}

TEST(Plan, BroadcastsByZeroStrides) {
  const auto loops = core::make_loops(shaped({1, 1, 5}), shaped({2, 3, 5}), shaped({2, 3, 5}));
  EXPECT_THAT(axes_of(loops), ElementsAre(ElementsAre(5, 1, 1, 1), ElementsAre(6, 0, 5, 5)));
}

TEST(Plan, FollowsTheOutputsMemoryOrder) {
  const ConstView reversed_transpose = shaped({3, 4}, {-1, -3});
  const auto loops = core::make_loops(reversed_transpose, shaped({}), reversed_transpose);
  EXPECT_THAT(axes_of(loops), ElementsAre(ElementsAre(12, 1, 0, 1)));
  EXPECT_THAT(loops.offset, ElementsAre(-11, 0, -11));
}

TEST(Plan, CountsBeyond32Bits) {
  const int64_t side = int64_t{1} << 20;
  EXPECT_EQ(core::make_loops(shaped({side, 1}), shaped({side}), shaped({side, side})).size,
            side * side);
}

class Refusal : public testing::Test {
 protected:
  void expect(const ConstView& x, const ConstView& y, const View& out, const char* message) {
    EXPECT_THAT([&] { logaddexp(x, y, out); }, testing::ThrowsMessage<Error>(HasSubstr(message)));
    EXPECT_EQ(memory_, std::vector<float>(64, 7));
  }

  std::vector<float> memory_ = std::vector<float>(64, 7);
  float* const x_ = memory_.data();
  float* const out_ = memory_.data() + 32;
};

TEST_F(Refusal, MixedTypes) {
  expect({x_, 2}, {x_, DType::bfloat16, 2}, {out_, 2}, "float32, bfloat16 and float32");
}

TEST_F(Refusal, UnknownType) {
  const auto type = static_cast<DType>(9);
  expect({x_, type, 2}, {x_, type, 2}, {out_, type, 2}, "unknown element type 9");
  expect({x_, type, 0}, {x_, type, 0}, {out_, type, 0}, "unknown element type 9");
}

TEST_F(Refusal, ShapesThatDoNotBroadcast) {
  expect({x_, {2, 3}}, {x_, 2}, {out_, {2, 3}}, "[2, 3] and [2] do not broadcast");
  expect({x_, 0}, {x_, 2}, {out_, 0}, "[0] and [2] do not broadcast");
}

TEST_F(Refusal, WrongOutputShape) {
  expect({x_, 3}, {x_, 3}, {out_, {2, 3}},
         "out has shape [2, 3], but [3] and [3] broadcast to [3]");
}

TEST_F(Refusal, NegativeExtent) { expect({x_, 1}, {x_, -2}, {out_, -2}, "y has shape [-2]"); }

TEST_F(Refusal, Overflow) {
  const int64_t huge = int64_t{1} << 40;
  expect({x_, {huge, 1}, {0, 0}}, {x_, huge, 0}, {out_, {huge, huge}}, "element count overflows");
  expect({x_, 3, INT64_MIN}, {x_, 3}, {out_, 3}, "offsets overflow");
}

TEST_F(Refusal, WrongNumberOfStrides) {
  expect({x_, {2, 3}, 1}, {x_, 3}, {out_, {2, 3}}, "x has shape [2, 3] but strides [1]");
}

TEST_F(Refusal, NullOrMisalignedData) {
  expect({x_, 3}, shaped({3}), {out_, 3}, "y has a null data pointer");
  expect({x_, 3}, {x_, 3}, {reinterpret_cast<char*>(out_) + 2, DType::float32, 3}, "not aligned");
}

TEST_F(Refusal, OutputThatOverlapsItself) {
  expect({x_, 3}, {x_, 3}, {out_, 3, 0}, "overlaps itself");
  expect({x_, {3, 3}}, {x_, 3}, {out_, {3, 3}, {2, 1}}, "overlaps itself");
}

TEST_F(Refusal, OutputThatPartlyOverlapsAnInput) {
  expect({x_, 3, 2}, {out_, {}}, {x_ + 2, 3, 2}, "overlaps x");
  expect({x_, {2, 3}}, {out_, 3}, {out_, {2, 3}}, "overlaps y");
  expect({out_, {3, 3}, {1, 3}}, {x_, 3}, {out_, {3, 3}}, "overlaps x");
}

TEST(Overlap, InterleavedHalvesOfAHugeArrayAreApart) {
  // Planning never touches the elements, so they need not exist.
  float pair[2];
  const Dims shape{int64_t{1} << 20, int64_t{1} << 20};
  const ConstView even(&pair[0], shape, {2, int64_t{1} << 21});
  EXPECT_NO_THROW(core::make_plan(even, even, {&pair[1], shape, {int64_t{1} << 21, 2}}));
}

TEST(Overlap, ColumnPairsAtDifferentRowStepsAreApart) {
  float row[4];
  const Dims shape{int64_t{1} << 32, 2};
  const ConstView left(&row[0], shape, {4, 1});
  EXPECT_NO_THROW(core::make_plan(left, left, {&row[2], shape, {8, 1}}));
}

TEST(Overlap, MatchesEnumerationOnRandomViews) {
  Random random(5);
  std::vector<float> memory(600);
  int accepted = 0;
  constexpr int kTrials = 20000;
  for (int trial = 0; trial < kTrials; ++trial) {
    Layout x{{}, {}, pick(random, 290, 310), 0};
    Layout out{{}, {}, pick(random, 290, 310), 0};
    for (int64_t rank = pick(random, 0, 3); rank > 0; --rank) {
      x.shape.push_back(pick(random, 1, 5));
      x.strides.push_back(pick(random, -20, 20));
      out.strides.push_back(pick(random, -20, 20));
    }
    out.shape = x.shape;
    std::set<int64_t> written;
    bool same_view = true;
    bool shared = false;
    const int64_t count = count_of(x.shape);
    for (int64_t n = 0; n < count; ++n) written.insert(out.position(x.shape, n));
    for (int64_t n = 0; n < count; ++n) {
      same_view = same_view && x.position(x.shape, n) == out.position(x.shape, n);
      shared = shared || written.contains(x.position(x.shape, n));
    }
    const ConstView input(&memory[x.offset], x.shape, x.strides);
    const View output(&memory[out.offset], out.shape, out.strides);
    if (std::ssize(written) == count && (same_view || !shared)) {
      ASSERT_NO_THROW(core::make_plan(input, input, output)) << "trial " << trial;
      ++accepted;
    } else {
      ASSERT_THROW(core::make_plan(input, input, output), Error) << "trial " << trial;
    }
  }
  EXPECT_GT(accepted, kTrials / 4);
  EXPECT_LT(accepted, kTrials * 3 / 4);
}

}  // namespace
}  // namespace logaddexp::test
