// Views of one storage, overlapping as they will. A call gives what a naive loop over copies of the
// inputs gives, or is refused and changes nothing.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "ut/conformance/palette.h"

namespace logaddexp::test {

class Overlap : public WithPalette {
 protected:
  using Views = std::array<Layout, 3>;  // x, y, out

  void SetUp() override { choose_values(Mode::accurate); }

  // Returns whether the call is allowed.
  bool check(const Views& views, int64_t size) {
    const Painted before = paint(size);
    Array actual = before.values;
    Array expected = before.values;
    const auto call = [&] {
      backend_.forward(actual.view(views[0]), actual.view(views[1]), actual.view(views[2]), mode_);
    };
    const auto description = [&] {
      return describe(views[0]) + describe(views[1]) + describe(views[2]);
    };
    const bool is_allowed = !has_forbidden_overlap(views, size);
    if (is_allowed) {
      write_expected(before, views[0], before, views[1], expected, views[2]);
      call();
    } else {
      EXPECT_TRUE(refuses<OverlapError>(" overlaps ", call)) << description();
    }
    EXPECT_TRUE(same(actual, expected)) << description();
    return is_allowed;
  }

 private:
  // Whether the output repeats an element, or shares one with an input that is not the same view.
  static bool has_forbidden_overlap(const Views& views, int64_t size) {
    const std::vector<int64_t> outputs = views[2].positions(views[2].shape);
    std::vector<char> written(size);
    for (const int64_t at : outputs) {
      if (written[at]++ != 0) return true;
    }
    return std::any_of(&views[0], &views[2], [&](const Layout& input) {
      const std::vector<int64_t> inputs = input.positions(views[2].shape);
      return inputs != outputs &&
             std::any_of(inputs.begin(), inputs.end(), [&](int64_t at) { return written[at]; });
    });
  }
};

TEST_P(Overlap, InPlaceOrInterleaved) {
  const auto every_third = [](int64_t first) { return Layout{300, 3, first, 0}; };
  EXPECT_TRUE(check({every_third(0), every_third(1), every_third(2)}, 900));
  EXPECT_TRUE(check({every_third(0), every_third(1), every_third(0)}, 900));
  EXPECT_TRUE(check({every_third(0), every_third(1), every_third(1)}, 900));
  EXPECT_TRUE(check({every_third(0), every_third(0), every_third(0)}, 900));
  EXPECT_FALSE(check({every_third(0), every_third(1), every_third(3)}, 903));
}

TEST_P(Overlap, RandomViewsOfOneStorage) {
  constexpr int kTrials = 300;
  int accepted = 0;
  for (int trial = 0; trial < kTrials && !HasFailure(); ++trial) {
    const Dims whole = any_shape(trial % 100 == 0 ? 100'000 : 1000);
    const auto [x, y] = random_operand_shapes(random_, whole);
    Views views{any_layout(x, true), any_layout(y, true),
                any_layout(whole, pick(random_, 0, 4) == 0)};
    int64_t size = 0;
    for (Layout& view : views) {  // mostly one after another, sometimes on top of each other
      const int64_t start = pick(random_, 0, 3) == 0 ? pick(random_, 0, size) : size;
      view.offset += start;
      size = std::max(size, start + view.storage_size);
    }
    if (pick(random_, 0, 4) == 0) views[pick(random_, 0, 1)] = views[2];
    accepted += check(views, size) ? 1 : 0;
  }
  EXPECT_GT(accepted, kTrials / 2);
  EXPECT_LT(accepted, kTrials - 5);
}

}  // namespace logaddexp::test
