// The accuracy contract, on every instruction set that this machine runs.

#include <cfenv>
#include <cmath>
#include <limits>

#include "ut/cases.h"
#include "ut/elements.h"

namespace logaddexp::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Checks the portable kernel against MPFR, and everything else against the portable kernel.
template <class T>
void expect_contract(const Pairs<T>& pairs, Base base, Mode mode) {
  std::vector<T> expected(pairs.x.size());
  run_on(cpu::Isa::scalar, pairs.x, pairs.y, expected, base, mode);
  for (size_t i = 0; i < expected.size(); ++i) {
    ASSERT_TRUE(meets_contract(base, mode, pairs.x[i], pairs.y[i], expected[i]));
  }
  for (const cpu::Isa isa : cpu::available_isas()) {
    const cpu::Kernels& kernels = *cpu::kernels_if_available(isa);
    std::vector<T> out(expected.size());
    run_on(isa, pairs.x, pairs.y, out, base, mode);
    for (size_t i = 0; i < out.size(); ++i) {
      const T alone = cpu::run_pair(pairs.x[i], pairs.y[i], base, mode, kernels);
      ASSERT_TRUE(same(out[i], expected[i]) && same(alone, expected[i]))
          << name_of(isa) << std::hex << " on " << bits_of(pairs.x[i]) << ", "
          << bits_of(pairs.y[i]);
    }
  }
}

template <class T>
class Values : public testing::Test {};
TYPED_TEST_SUITE(Values, AllTypes);

TYPED_TEST(Values, ReferenceAgreesWithTheTable) {
  size_t rows = 0;
  for (const auto& [base, table] : read_cases<TypeParam>()) {
    for (size_t i = 0; i < table.expected.size(); ++i, ++rows) {
      const double result =
          reference::logaddexp(kFormat<TypeParam>, reference_base(base), value_of(table.pairs.x[i]),
                               value_of(table.pairs.y[i]));
      EXPECT_TRUE(reference::identical(result, value_of(table.expected[i]))) << "row " << i;
    }
  }
  EXPECT_GE(rows, 495U);
}

TYPED_TEST(Values, TableRowsMeetTheContract) {
  for (const auto& [base, table] : read_cases<TypeParam>()) {
    expect_contract(table.pairs, base, Mode::accurate);
    expect_contract(table.pairs, base, Mode::fast);
  }
}

TYPED_TEST(Values, SampledPairsMeetTheContract) {
  for (const auto& [name, region] : samples::kRegions) {
    SCOPED_TRACE(name);
    for (const Base base : {Base::e, Base::two}) {
      expect_contract(sample<TypeParam>(region, base, 6000, 1), base, Mode::accurate);
      expect_contract(sample<TypeParam>(region, base, 2000, 2), base, Mode::fast);
    }
  }
}

TYPED_TEST(Values, RoundingModeIsIgnoredAndKept) {
  const auto pairs = sample<TypeParam>(samples::Region::wide, Base::e, 500, 3);
  for (const int rounding : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::vector<TypeParam> out(pairs.x.size());
    std::fesetround(rounding);
    logaddexp(pairs.x, pairs.y, out);
    out[0] = logaddexp(pairs.x[0], pairs.y[0]);
    const volatile float tiny = 0x1p-30F;
    const volatile float above = 1 + tiny;
    const volatile float below = 1 - tiny;
    std::fesetround(FE_TONEAREST);
    EXPECT_TRUE(rounding == FE_UPWARD ? above > 1 : below < 1);
    for (size_t i = 0; i < out.size(); ++i) {
      ASSERT_TRUE(same(out[i], logaddexp(pairs.x[i], pairs.y[i])));
    }
  }
}

// Inputs that other libraries get or got wrong. The expected values are from mpmath.

TEST(KnownTraps, InfinitiesInArrays) {
  const float x[] = {-kInfinity, -1, kInfinity, kInfinity};
  const float y[] = {-kInfinity, -1, kInfinity, 1};
  std::vector<float> out(4);
  logaddexp(x, y, out);
  EXPECT_EQ(out, (std::vector{-kInfinity, -0.30685282F, kInfinity, kInfinity}));
}

TEST(KnownTraps, NoOverflowOnTheWay) {
  EXPECT_EQ(logaddexp(100.0F, 100.0F), 100.693146F);
  EXPECT_EQ(logaddexp(-200.0F, -200.0F), -199.30685F);
}

TEST(KnownTraps, SmallTermsSurvive) {
  EXPECT_EQ(logaddexp(-20.0F, 0.0F), 2.0611537e-9F);
  EXPECT_EQ(logaddexp(0.0F, -100.0F), 3.8e-44F);
}

TEST(KnownTraps, ProbabilitiesThatSumToOne) {
  EXPECT_EQ(logaddexp(-0.6931472F, -0.6931472F), -1.9046542e-9F);
  EXPECT_EQ(logaddexp(-1.2039728F, -0.35667494F), -4.6109008e-10F);
}

TEST(KnownTraps, WorstKnownPairOfTheFastMode) {
  expect_contract<float>({{-0x1.fffffep-7F}, {-0x1.5010f6p-6F}}, Base::two, Mode::fast);
}

TEST(KnownTraps, Float16) {
  EXPECT_EQ(value_of(logaddexp(nearest<float16>(12), nearest<float16>(12))), 12.6953125);
}

TEST(KnownTraps, Integers) { EXPECT_EQ(logaddexp(1, 2), 2.31326168751822283405); }

TEST(KnownTraps, NoFloatingPointFlagIsRaisedOrCleared) {
  std::vector<float> values(100, -kInfinity);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::feraiseexcept(FE_DIVBYZERO);
  logaddexp(values, values, values);
  const float alone = logaddexp(-kInfinity, -kInfinity);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), FE_DIVBYZERO);
  EXPECT_EQ(values, std::vector(100, -kInfinity));
  EXPECT_EQ(alone, -kInfinity);
}

}  // namespace
}  // namespace logaddexp::test
