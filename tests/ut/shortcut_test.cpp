// The shortcut's real error against its derived bound, before rounding can hide an excess.

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "support/stage_error.h"
#include "ut/elements.h"

namespace logaddexp::test {
namespace {

template <class T, Base kBase>
class BoundCheck {
 public:
  void run() {
    // Every position on the grid. A large operand's own rounding would mask a loose table.
    double worst = 0;
    for (int step = 0; step < 30 << 12; ++step) {
      const double gap = std::ldexp(step + uniform(-1, 1), -12);
      const double small = share(operand(-14, 0), gap);
      if (gap < 16) worst = std::max(worst, small);
      share(operand(0, 26), gap);
    }
    EXPECT_GT(worst, 0.5);  // or doubts are needlessly common

    // The curve, and so its rounding, is largest at the edges of a piece.
    for (float edge = Table::kOffset; edge < Table::kLastStart; edge = next_edge(edge)) {
      for (int i = 0; i < 10'000; ++i) {
        share(operand(-14, 0), edge - Table::kOffset + uniform(-0x1p-11, 0x1p-11));
      }
    }
  }

 private:
  using Table = math::Pieces<kBase>;

  static float next_edge(float edge) {
    return std::bit_cast<float>(std::bit_cast<uint32_t>(edge) + (1U << Table::kIndexShift));
  }

  static double share(float x, double gap) {
    if (testing::Test::HasFailure()) return 1;
    const auto y = static_cast<float>(x - gap);
    const double result = stage_error::of_shortcut<T, kBase>(x, y);
    EXPECT_LT(result, 1) << std::hexfloat << x << ' ' << y;
    return result;
  }

  double uniform(double from, double to) {
    return std::uniform_real_distribution<double>(from, to)(random_);
  }

  float operand(double lowest_exponent, double highest_exponent) {
    const double size = std::exp2(uniform(lowest_exponent, highest_exponent));
    return static_cast<float>(std::copysign(size, uniform(-1, 1)));
  }

  std::mt19937_64 random_{7};
};

TEST(Shortcut, CoarseErrorIsWithinItsBound) {
  BoundCheck<float16, Base::e>().run();
  BoundCheck<float16, Base::two>().run();
}

TEST(Shortcut, FineErrorIsWithinItsBound) {
  BoundCheck<float, Base::e>().run();
  BoundCheck<float, Base::two>().run();
}

}  // namespace
}  // namespace logaddexp::test
