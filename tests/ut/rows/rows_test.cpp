// Sums, scans and their derivatives against MPFR, in random layouts, on every back end.

#include <cmath>
#include <limits>
#include <map>

#include "ut/rows/fixture.h"

namespace logaddexp::test {
namespace {

using ops::LogCumSumExp;
using ops::LogCumSumExpBackward;
using ops::LogCumSumExpTangent;
using ops::LogSumExp;
using reference::Row;

INSTANTIATE_TEST_SUITE_P(, Rows, Rows::all(), Rows::name);

TEST_P(Rows, SumsAreCorrectlyRounded) {
  for (int trial = 0; trial < 40; ++trial) {
    const Dims shape = random_shape(random_, trial % 10 == 0 ? 9000 : 600, {});
    const Dims axes = some_axes(shape);
    const bool is_weighted = trial % 3 == 1;
    const auto shapes = random_operand_shapes(random_, shape);
    Tensor x = tensor(is_weighted ? shapes.first : shape, true);
    Tensor weights = tensor(shapes.second, true);
    const DType wide = trial % 4 == 0 ? static_cast<DType>(pick(random_, 0, 3)) : type_;
    Tensor out(wide, random_layout(random_, kept(shape, axes), false, {}));
    Tensor sign = tensor(out.layout.shape);
    Array expected[] = {out.array, sign.array};
    const std::vector<Row> rows =
        fill(shape, axes, x, is_weighted ? &weights : nullptr, every_region_);
    const std::vector<int64_t> at[] = {out.layout.positions(out.layout.shape),
                                       sign.layout.positions(out.layout.shape)};
    for (size_t r = 0; r < rows.size(); ++r) {
      const reference::Signed result = rounded(format_of(wide), rows[r]);
      expected[0].set(at[0][r], result.value);
      if (is_weighted) expected[1].set(at[1][r], result.sign);
    }
    backend_.run<LogSumExp>(
        {x.view(), if_so(is_weighted, weights), {}, out.view(), if_so(is_weighted, sign)}, axes);
    ASSERT_TRUE(same(out.array, expected[0]))
        << trial << ' ' << describe(x.layout) << core::to_string(axes);
    ASSERT_TRUE(same(sign.array, expected[1])) << trial;
  }
}

TEST_P(Rows, SumsAndScansInBaseTwo) {
  if (backend_.name == "cuda") GTEST_SKIP() << "only NumPy's ufuncs ask for base 2";
  for (const std::string_view region : {"normal", "normalised", "midpoint", "masked", "ties"}) {
    const Row row = sample_row(format_, region, true, pick(random_, 2, 90), random_);
    const Array x = Array::of(type_, row.values);
    Array total(type_, 1);
    Array prefixes = x;
    backend_.run<LogSumExp>({x.view(), {}, {}, total.view(), {}}, 0, {.base = Base::two});
    backend_.run<LogCumSumExp>({x.view(), prefixes.view()}, 0, {.base = Base::two});
    EXPECT_EQ(total[0], rounded(format_, row).value) << region;
    EXPECT_EQ(prefixes[x.size() - 1], total[0]) << region;
  }
}

// Prefixes that are left unchecked are taken as they come, so the guards are still compared.
TEST_P(Rows, ScansAreCorrectlyRounded) {
  for (int trial = 0; trial < 30; ++trial) {
    Dims shape = random_shape(random_, trial % 10 == 0 ? 4000 : 300, {});
    if (shape.empty()) shape = 1;
    const int64_t axis = pick(random_, 0, std::ssize(shape) - 1);
    const bool is_reversed = trial % 2 == 1;
    Tensor x = tensor(shape, true);
    Tensor out = tensor(shape);
    Array expected = out.array;
    std::vector<Row> rows = fill(shape, axis, x, nullptr, every_region_);
    backend_.run<LogCumSumExp>(
        {x.view(), out.view()}, axis,
        {.direction = is_reversed ? Direction::reverse : Direction::forward});
    const std::vector<int64_t> at = out.layout.positions(shape);
    auto numbers = rows_of(shape, axis);
    for (size_t r = 0; r < rows.size(); ++r) {
      if (is_reversed) std::ranges::reverse(rows[r].values);
      if (is_reversed) std::ranges::reverse(numbers[r]);
      for (int64_t i = 0; i < shape[axis]; ++i) {
        const bool is_checked = i + 1 == shape[axis] || pick(random_, 0, shape[axis]) < 5;
        const int64_t position = at[numbers[r][i]];
        expected.set(position, is_checked ? rounded(format_, rows[r].prefix(i + 1)).value
                                          : out.array[position]);
      }
    }
    ASSERT_TRUE(same(out.array, expected)) << trial << ' ' << describe(x.layout) << axis;
  }
}

TEST_P(Rows, GradientsOfSums) {
  for (int trial = 0; trial < 24; ++trial) {
    const Dims shape = random_shape(random_, trial % 12 == 0 ? 9000 : 300, {});
    const Dims axes = some_axes(shape);
    const bool is_weighted = trial % 2 == 1;
    const auto shapes = random_operand_shapes(random_, shape);
    Tensor inputs[] = {tensor(is_weighted ? shapes.first : shape, true),
                       tensor(shapes.second, true)};
    Tensor gradients[] = {tensor(inputs[0].layout.shape), tensor(shapes.second)};
    Tensor grad = tensor(kept(shape, axes), true);
    randomise(grad);
    const std::vector<Row> rows =
        fill(shape, axes, inputs[0], is_weighted ? &inputs[1] : nullptr,
             trial % 4 == 3 ? std::vector<std::string_view>{"cancelling"} : finite_);
    if (is_weighted) {
      backend_.run<ops::WeightedLogSumExpBackward>({inputs[0].view(), inputs[1].view(), grad.view(),
                                                    gradients[0].view(), gradients[1].view()},
                                                   axes);
    } else {
      backend_.run<ops::LogSumExpBackward>({inputs[0].view(), grad.view(), gradients[0].view()},
                                           axes);
    }
    const auto numbers = rows_of(shape, axes);
    const std::vector<int64_t> cotangents = grad.layout.positions(grad.layout.shape);
    for (int which = 0; which <= int{is_weighted}; ++which) {
      std::map<int64_t, std::pair<long double, long double>> expected;
      const std::vector<int64_t> at = gradients[which].layout.positions(shape);
      for (size_t r = 0; r < rows.size(); ++r) {
        const bool is_pole = std::isinf(rounded(reference::kFloat64, rows[r]).value);
        const std::vector<long double> own =
            is_pole ? std::vector<long double>(numbers[r].size(), HUGE_VAL) : slopes(rows[r]);
        for (size_t i = 0; i < own.size(); ++i) {
          const long double slope = own[i] * (is_weighted && which == 0 ? rows[r].weights[i] : 1);
          const long double term =
              std::abs(slope) < 1e308 ? slope * grad.array[cotangents[r]] : HUGE_VAL;
          auto& [value, size] = expected[at[numbers[r][i]]];
          value += term;
          size += std::abs(term);
        }
      }
      const auto terms =
          static_cast<double>(count_of(shape)) / static_cast<double>(expected.size());
      ASSERT_NO_FATAL_FAILURE(expect_close(gradients[which], expected, 7 + terms)) << trial;
    }
  }
}

TEST_P(Rows, DerivativesOfScans) {
  for (int trial = 0; trial < 12; ++trial) {
    const Dims shape = trial < 2 ? Dims{530} : Dims{pick(random_, 1, 40), pick(random_, 1, 40)};
    const int64_t axis = pick(random_, 0, std::ssize(shape) - 1);
    const bool is_backward = trial % 2 == 0;
    Tensor x = tensor(shape, true);
    Tensor vector = tensor(shape, true);
    Tensor out = tensor(shape);
    randomise(vector);
    const std::vector<Row> rows = fill(shape, axis, x, nullptr, finite_);
    const core::Argument views[] = {x.view(), vector.view(), out.view()};
    is_backward ? backend_.run<LogCumSumExpBackward>(views, axis)
                : backend_.run<LogCumSumExpTangent>(views, axis);
    const std::vector<int64_t> at[] = {out.layout.positions(shape), vector.layout.positions(shape)};
    const auto numbers = rows_of(shape, axis);
    std::map<int64_t, std::pair<long double, long double>> expected;
    for (size_t r = 0; r < rows.size(); ++r) {
      std::vector<long double> own;
      long double shift = rows[r].values[0];
      long double sum = 0;
      for (size_t j = 0; j < numbers[r].size(); ++j) {
        const long double next = std::max<long double>(shift, rows[r].values[j]);
        const long double kept = std::exp(shift - next);
        for (long double& power : own) power *= kept;
        own.push_back(std::exp(rows[r].values[j] - next));
        sum = sum * kept + own.back();
        shift = next;
        for (size_t i = 0; i <= j; ++i) {
          const long double term =
              own[i] / sum * vector.array[at[1][numbers[r][is_backward ? j : i]]];
          auto& [value, size] = expected[at[0][numbers[r][is_backward ? i : j]]];
          value += term;
          size += std::abs(term);
        }
      }
    }
    ASSERT_NO_FATAL_FAILURE(expect_close(
        out, expected, type_ == DType::float64 ? 8.0 * static_cast<double>(shape[axis]) : 1))
        << trial;
  }
}

// Long enough for several panels and segments. The tiny elements come first, and must not suffer.
TEST_P(Rows, DerivativesOfScansOverflowOnlyIfTheirValuesDo) {
  constexpr int64_t kLength = 700;
  const double largest = decode(format_, encode(format_, HUGE_VAL) - 1);
  const double tiny = std::ldexp(1.0, format_.min_exponent + 12);
  const double unit = std::max(std::ldexp(1.0, 1 - format_.precision), 8 * kLength * 0x1p-53);
  const auto derivative = [&]<class Op>(Op, const std::vector<double>& values,
                                        const std::vector<double>& elements) {
    const Array x = Array::of(type_, values);
    const Array vector = Array::of(type_, elements);
    Array out = x;
    backend_.run<Op>({x.view(), vector.view(), out.view()}, 0);
    return out;
  };

  std::vector<double> values(kLength);
  for (double& value : values) value = std::normal_distribution()(random_);
  std::vector<double> elements(kLength, largest);
  const Array means = derivative(LogCumSumExpTangent(), values, elements);
  for (int64_t i = 0; i < kLength; ++i) ASSERT_NEAR(means[i] / largest, 1, unit) << i;
  std::fill_n(elements.begin(), 5, tiny);
  EXPECT_NEAR(derivative(LogCumSumExpTangent(), values, elements)[4] / tiny, 1, unit);

  // The first value's gradient overflows. That of the second is a small share of each cotangent.
  values.assign(kLength, -HUGE_VAL);
  values[0] = 0;
  values[1] = -8;
  const Array gradient = derivative(LogCumSumExpBackward(), values, std::vector(kLength, largest));
  EXPECT_EQ(gradient[0], HUGE_VAL);
  const auto share = static_cast<double>(reference::slopes({{0, -8}, {}})[1]);
  EXPECT_NEAR(gradient[1] / largest / (kLength - 1) / share, 1, unit);
  EXPECT_EQ(gradient[2], 0);
}

// The sum is 1 less a power that is far too small to see.
TEST_P(Rows, FarTermsGiveAZeroItsSign) {
  if (type_ == DType::float16) GTEST_SKIP() << "its values are never so far apart";
  for (const double sign : {-1.0, 1.0}) {
    const Array x = Array::of(type_, {-2e9, 0, -1e9, -3e9});
    const Array weights = Array::of(type_, {-4 * sign, 1, sign, -sign});
    Array out(type_, 1);
    backend_.run<LogSumExp>({x.view(), weights.view(), {}, out.view(), {}}, 0);
    EXPECT_TRUE(same(out, Array::of(type_, {sign * 0.0})));
  }
}

TEST_P(Rows, TiedInfinitiesShareEqually) {
  for (const double value : {-HUGE_VAL, HUGE_VAL}) {
    const Array x = Array::of(type_, std::vector<double>(64, value));
    const Array one = Array::of(type_, {1});
    Array last(type_, 64);
    last.set(63, 1);
    Array gradient = x;
    const Array expected = Array::of(type_, std::vector<double>(64, 1.0 / 64));
    backend_.run<ops::LogSumExpBackward>({x.view(), one.view(), gradient.view()}, 0);
    EXPECT_TRUE(same(gradient, expected));
    gradient = x;
    backend_.run<LogCumSumExpBackward>({x.view(), last.view(), gradient.view()}, 0);
    EXPECT_TRUE(same(gradient, expected));
    gradient = x;
    backend_.run<ops::WeightedLogSumExpBackward>(
        {x.view(), one.view(), one.view(), gradient.view(), {}}, 0);
    EXPECT_TRUE(same(gradient, expected));
  }
}

TEST_P(Rows, ANaNLeavesAMaskItsGradientOfZeroInAnyOrder) {
  const Array one = Array::of(type_, {1});
  for (const std::vector<double>& values :
       {std::vector<double>{NAN, 1, -HUGE_VAL}, {1, NAN, -HUGE_VAL}}) {
    const Array x = Array::of(type_, values);
    Array gradient = x;
    backend_.run<ops::WeightedLogSumExpBackward>(
        {x.view(), one.view(), one.view(), gradient.view(), {}}, 0);
    EXPECT_TRUE(same(gradient, Array::of(type_, {NAN, NAN, 0})));
    gradient = x;
    backend_.run<ops::LogSumExpBackward>({x.view(), one.view(), gradient.view()}, 0);
    EXPECT_TRUE(same(gradient, Array::of(type_, {NAN, NAN, 0})));
  }
}

TEST_P(Rows, ASumOfNothingIsMinusInfinity) {
  const ConstView none(nullptr, type_, {3, 0});
  for (const core::Argument& weights : {core::Argument(), core::Argument(none)}) {
    Array out(type_, 3);
    backend_.run<LogSumExp>({none, weights, {}, out.view(), {}}, 1);
    EXPECT_TRUE(same(out, Array::of(type_, std::vector<double>(3, -HUGE_VAL))));
  }
}

TEST_P(Rows, AGradientOfNoTermsIsZero) {
  const Array x = Array::of(type_, {1, 2, 3});
  const ConstView none(nullptr, type_, {0, 1});
  Array gradient = x;
  backend_.run<ops::WeightedLogSumExpBackward>({x.view(), none, x.view(), gradient.view(), {}}, 0);
  EXPECT_TRUE(same(gradient, Array::of(type_, {0, 0, 0})));
}

TEST_P(Rows, AFalseWhereDropsItsTerm) {
  const Array x = Array::of(type_, {NAN, 1, HUGE_VAL, 2});
  const bool where[] = {false, true, false, true};
  Array out(type_, 1);
  backend_.run<LogSumExp>({x.view(), {}, where, out.view(), {}}, 0);
  EXPECT_EQ(out[0], rounded(format_, {{1, 2}, {}}).value);
}

// Long enough for parts, slices and segments, with a last term that only the exact stages can
// round.
TEST_P(Rows, LongRowsGiveTheSameBitsInAnyOrder) {
  const Row hard = sample_row(format_, "midpoint", false, 40, random_);
  std::vector<double> values(affordable(140'000), -HUGE_VAL);
  std::ranges::copy(hard.values, values.begin());
  std::ranges::shuffle(values, random_);
  const Array x = Array::of(type_, values);
  Array total(type_, 1);
  Array prefixes = x;
  backend_.run<LogSumExp>({x.view(), {}, {}, total.view(), {}}, 0);
  backend_.run<LogCumSumExp>({x.view(), prefixes.view()}, 0, {.direction = Direction::reverse});
  EXPECT_EQ(total[0], rounded(format_, hard).value);
  EXPECT_EQ(prefixes[0], total[0]);
}

}  // namespace
}  // namespace logaddexp::test
