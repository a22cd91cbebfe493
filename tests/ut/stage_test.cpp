// Each stage of correct rounding by itself: end-to-end tests seldom reach the later ones.

#include <algorithm>
#include <array>
#include <cmath>

#include "support/entry.h"
#include "support/stage_error.h"
#include "ut/elements.h"

namespace logaddexp::test {
namespace {

using namespace math::under_test;

template <class T>
class Stages : public testing::Test {
 protected:
  // Calls check(x, y, correctly rounded result) on finite pairs from every region.
  template <class Check>
  void for_finite_pairs(Base base, size_t count, const Check& check) {
    for (const auto& [name, region] : samples::kRegions) {
      const Pairs<T> pairs = sample<T>(region, base, count, 4);
      for (size_t i = 0; i < count && !HasFailure(); ++i) {
        const double x = value_of(pairs.x[i]);
        const double y = value_of(pairs.y[i]);
        if (!std::isfinite(x) || !std::isfinite(y)) continue;
        SCOPED_TRACE(testing::Message() << name << ' ' << std::hexfloat << x << ' ' << y);
        check(x, y, nearest<T>(reference::logaddexp(kFormat<T>, reference_base(base), x, y)));
      }
    }
  }

  template <Base kBase>
  void check_second_stage() {
    int undecided = 0;
    for_finite_pairs(kBase, 1000, [&](double x, double y, T expected) {
      const auto ends = evaluate<SecondStage<T, kBase, double>>(x, y);
      EXPECT_LE(math::rank_of(nearest<T>(ends.first)), math::rank_of(expected));
      EXPECT_GE(math::rank_of(nearest<T>(ends.second)), math::rank_of(expected));
      undecided += static_cast<int>(!same(nearest<T>(ends.first), nearest<T>(ends.second)));
    });
    EXPECT_LT(undecided, 50);
  }
};

using RoundedTypes = testing::Types<float16, bfloat16, float>;
TYPED_TEST_SUITE(Stages, RoundedTypes);

TYPED_TEST(Stages, TermErrorsAreWithinTheirDerivedBounds) {
  const auto check = [&]<Base kBase>() {
    double worst[2] = {};
    this->for_finite_pairs(kBase, 1000, [&](double x, double y, TypeParam) {
      worst[0] = std::max(worst[0], stage_error::first<TypeParam, kBase>(x, y));
      worst[1] = std::max(worst[1], stage_error::second<TypeParam, kBase>(x, y));
    });
    for (const double share : worst) {
      EXPECT_LT(share, 1);
      EXPECT_GT(share, 0.05);  // or the measurement is broken
    }
  };
  check.template operator()<Base::e>();
  check.template operator()<Base::two>();
}

// Before narrowing, which hides nearly every bracket that is too tight.
TYPED_TEST(Stages, FirstStageStrictlyEnclosesTheResult) {
  using Real = FirstLane<TypeParam, Mode::accurate>;
  const auto check = [&]<Base kBase>() {
    for (const auto region : {samples::Region::normal, samples::Region::wide}) {
      const auto pairs = sample<TypeParam>(region, kBase, 20'000, 6);
      for (size_t i = 0; i < pairs.x.size(); ++i) {
        const double x = value_of(pairs.x[i]);
        const double y = value_of(pairs.y[i]);
        if (!(-std::abs(x - y) > kLowestGap<TypeParam, kBase>)) continue;
        const auto ends = evaluate<Screen<TypeParam, kBase, Real>, Real>(x, y);
        ASSERT_TRUE(reference::is_between(reference_base(kBase), x, y, ends.first, ends.second))
            << std::hexfloat << x << ' ' << y;
      }
    }
  };
  check.template operator()<Base::e>();
  check.template operator()<Base::two>();
}

TYPED_TEST(Stages, SecondStageEnclosesTheResult) {
  this->template check_second_stage<Base::e>();
  this->template check_second_stage<Base::two>();
}

TYPED_TEST(Stages, AnyPairMayEnterAtAnyStage) {
  using T = TypeParam;
  constexpr size_t kCount = 1023;
  for (const Base base : {Base::e, Base::two}) {
    for (const auto& [name, region] : samples::kRegions) {
      const Pairs<T> pairs = sample<T>(region, base, kCount, 5);
      std::vector<T> expected;
      for (size_t i = 0; i < kCount; ++i) {
        expected.push_back(nearest<T>(reference::logaddexp(
            kFormat<T>, reference_base(base), value_of(pairs.x[i]), value_of(pairs.y[i]))));
      }
      for (const cpu::Isa isa : cpu::available_isas()) {
        const auto& kernel = cpu::kernels_if_available(isa)->get<T>(base, Mode::accurate);
        for (const Entry entry : kEntries) {
          std::vector<T> out = pairs.x;
          run_from(entry, kernel, out.data(), pairs.y.data(), out.data(), kCount);
          ASSERT_TRUE(std::ranges::equal(out, expected, same<T>))
              << name << ' ' << name_of(isa) << ' ' << static_cast<int>(entry);
        }
      }
    }
  }
}

TEST(Doubts, AStretchOfThemMakesTheKernelsSkipAStage) {
  // Enough to overflow the shortcut's queue, yet too few for NEON's short blocks to reach a retry.
  constexpr int64_t kCount = 1536;
  constexpr float kLogOfHalf = -0.6931472F;
  constexpr float kNearlyCancelling = -0.693F;
  for (const cpu::Isa isa : cpu::available_isas()) {
    for (const float x : {kLogOfHalf, kNearlyCancelling, 1.0F}) {
      const auto& kernel = cpu::kernels_if_available(isa)->get<float>(Base::e, Mode::accurate);
      std::vector<float> values(kCount, x);
      cpu::Doubts<float> doubts;
      kernel.run({values.data(), 1, &x, 0, values.data(), kCount}, doubts);
      EXPECT_EQ(doubts.of_shortcut.blocks_to_skip > 0, x != 1 && isa == cpu::Isa::avx512);
      EXPECT_EQ(doubts.of_first_stage.blocks_to_skip > 0,
                x == kLogOfHalf && isa != cpu::Isa::scalar);
    }
  }
}

// Both queues fill many times over, from stretches that make stages come and go.
TYPED_TEST(Stages, AnyShareOfDoubtsSettlesInPlace) {
  using T = TypeParam;
  constexpr size_t kCount = 300'001;
  const Pairs<T> hard = sample<T>(samples::Region::cancelling, Base::e, 997, 8);
  Pairs<T> pairs = sample<T>(samples::Region::normal, Base::e, kCount, 9);
  std::vector<T> expected;
  for (size_t i = 0; i < kCount; ++i) {
    if (i % std::array{1000, 20, 1, 3, 16, 1000}[i / 60'000] == 0) {
      std::tie(pairs.x[i], pairs.y[i]) = std::pair(hard.x[i % 997], hard.y[i % 997]);
    }
    expected.push_back(nearest<T>(reference::logaddexp(
        kFormat<T>, reference::Base::e, value_of(pairs.x[i]), value_of(pairs.y[i]))));
  }
  for (const cpu::Isa isa : cpu::available_isas()) {
    std::vector<T> out = pairs.y;
    run_on(isa, pairs.x, out, out);
    EXPECT_TRUE(std::ranges::equal(out, expected, same<T>)) << name_of(isa);
  }
}

TYPED_TEST(Stages, ThirdStageFindsTheResultInAWideBracket) {
  for (const Base base : {Base::e, Base::two}) {
    int checked = 0;
    this->for_finite_pairs(base, 60, [&](double x, double y, TypeParam expected) {
      const double larger = std::max(x, y);
      if (std::abs(larger) > 3e4 || std::abs(x - y) > 150 || (base == Base::two && x == y)) return;
      const int64_t rank = math::rank_of(expected);
      const int64_t first = std::max(rank - 3, math::rank_of(nearest<TypeParam>(larger)));
      const auto found =
          math::bisect(base, nearest<TypeParam>(x), nearest<TypeParam>(y),
                       math::value_at<TypeParam>(first), math::value_at<TypeParam>(rank + 2));
      EXPECT_EQ(bits_of(found), bits_of(expected));
      ++checked;
    });
    EXPECT_GT(checked, 300);
  }
}

TEST(FixedPoint, PowersOfTwoAreWithinTheStatedBound) {
  for (const int exponent : {0, 1, 7, 64, 152, 255}) {
    using math::FixedPoint;
    const FixedPoint power = math::negative_power(Base::two, FixedPoint::from(exponent));
    const FixedPoint exact = FixedPoint::from(std::ldexp(1, -exponent));
    const FixedPoint bound = FixedPoint::from(0x1p-297);
    EXPECT_FALSE((bound - (power - exact)).is_negative()) << exponent;
    EXPECT_FALSE((bound - (exact - power)).is_negative()) << exponent;
  }
}

TEST(Conversions, EveryHalfWidensExactly) {
  for (uint64_t bits = 0; bits <= 0xffff; ++bits) {
    const auto half = with_bits<float16>(bits);
    const auto brain = with_bits<bfloat16>(bits);
    ASSERT_TRUE(reference::identical(to_float(half), value_of(half))) << bits;
    ASSERT_TRUE(reference::identical(to_float(brain), value_of(brain))) << bits;
  }
}

TEST(Conversions, NarrowingRoundsToEvenAroundEveryMidpoint) {
  for (uint32_t upper = 0; upper < 1U << 20; ++upper) {
    for (const uint32_t lower : {0U, 1U, 0xfffU}) {
      const auto value = with_bits<float>(upper << 12 | lower);
      if (!same(to_float16(value), nearest<float16>(value))) FAIL() << value;
      if (!same(to_bfloat16(value), nearest<bfloat16>(value))) FAIL() << value;
    }
  }
}

}  // namespace
}  // namespace logaddexp::test
