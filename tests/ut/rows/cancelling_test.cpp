// Sums and scans whose results are near 0, or whose weights cancel. They reach the precise stage.

#include <cmath>

#include "ut/rows/fixture.h"

namespace logaddexp::test {
namespace {

using ops::LogCumSumExp;
using ops::LogSumExp;
using reference::Row;

class Cancelling : public Rows {
 protected:
  Row stored(Row row) const {
    for (auto* numbers : {&row.values, &row.weights}) {
      for (double& number : *numbers) number = decode(format_, encode(format_, number));
    }
    return row;
  }

  // They have one length.
  Array joined(const std::vector<Row>& rows, std::vector<double> Row::*member) const {
    std::vector<double> all;
    for (const Row& row : rows) all.insert(all.end(), (row.*member).begin(), (row.*member).end());
    return Array::of(type_, all);
  }

  // The results, and the signs if there are weights.
  std::pair<Array, Array> sums(const std::vector<Row>& rows, Mode mode = Mode::accurate) {
    const Dims shape{rows.size(), rows[0].values.size()};
    const bool is_weighted = !rows[0].weights.empty();
    const Array x = joined(rows, &Row::values);
    const Array weights = joined(rows, is_weighted ? &Row::weights : &Row::values);
    std::pair both(Array(type_, shape[0]), Array(type_, shape[0]));
    const auto if_weighted = [&](const ConstView& view) {
      return is_weighted ? core::Argument(view) : std::nullopt;
    };
    backend_.run<LogSumExp>({ConstView(x.address(0), type_, shape),
                             if_weighted({weights.address(0), type_, shape}),
                             {},
                             both.first.view(),
                             if_weighted(both.second.view())},
                            1, {mode});
    return both;
  }

  void check(const std::vector<Row>& rows) {
    const auto [results, signs] = sums(rows);
    for (int64_t i = 0; i < std::ssize(rows); ++i) {
      const reference::Signed expected = rounded(format_, rows[i]);
      ASSERT_TRUE(reference::identical(results[i], expected.value))
          << i << ' ' << results[i] << ' ' << expected.value;
      if (rows[i].weights.empty()) continue;
      ASSERT_TRUE(reference::identical(signs[i], expected.sign)) << i;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Cancelling, Cancelling::all(), Cancelling::name);

// After a batch of normalised rows the last stage goes first, and then meets rows of every kind.
TEST_P(Cancelling, NormalisedRowsAndThenOthers) {
  for (const size_t length : {3, 12}) {
    std::vector<Row> rows;
    for (size_t i = 0; i < 300; ++i)
      rows.push_back(sample_row(format_, i < 140 ? "normalised" : every_region_[i % 10], false,
                                length, random_));
    check(rows);
  }
}

// As a solver's iterates do. In float64 these end in each of the vector stages.
TEST_P(Cancelling, RowsThatApproachNormalisation) {
  for (const bool is_weighted : {false, true}) {
    std::vector<Row> rows;
    for (int exponent = -2; exponent > -50; --exponent) {
      Row row = sample_row(format_, "normalised", false, 25, random_);
      for (double& value : row.values) value += std::ldexp(1, exponent);
      if (is_weighted) row.weights.assign(row.values.size(), 1);
      rows.push_back(stored(row));
      check({rows.back()});
    }
    check(rows);
  }
}

TEST_P(Cancelling, TinyResults) {
  std::vector<Row> rows;
  for (const double lead : {0.0, -1e-300, 1e-200, -5e-324, -1e-30, -1e-5}) {
    for (const double other :
         {-11.5129, -69.0776, -400.0, -690.7755, -720.0, -744.44, -830.0, -1e4})
      rows.push_back(stored({{other - 3, lead, other}, {}}));
  }
  check(rows);
}

// As the differences of a log-CDF in its upper tail, and 1 less a probability that underflows.
TEST_P(Cancelling, WholeWeightsOnPowersNearOne) {
  std::vector<Row> rows;
  for (const double first : {0.0, -1e-7, -1e-30, -1e-180, -1e-250, -1e-320}) {
    for (const double second :
         {-2e-7, -3e-30, -1e-200, -7e-251, -5e-324, -700.0, -746.0, -900.0, -5000.0}) {
      for (const double weight : {1.0, -1.0, 3.0})
        rows.push_back(stored({{first, second, -6000}, {weight, -weight, 1}}));
    }
  }
  check(rows);
}

TEST_P(Cancelling, WeightsThatCancelExactlyLeaveTheOtherTerms) {
  for (const double left : {-HUGE_VAL, -3.0, -300.0, -6e4}) {
    Row row = sample_row(format_, "normal", false, 1500, random_);
    for (const double value : std::vector(row.values)) row.values.push_back(value);
    row.weights.assign(row.values.size() / 2, 3);
    row.weights.resize(row.values.size(), -3);
    row.values.insert(row.values.end(), {left, left - 1});
    row.weights.insert(row.weights.end(), {-2, 1});
    check({stored(row)});
  }
}

// A Poisson distribution rises, comes within a rounding error of 1, and then has a long tail.
TEST_P(Cancelling, ACumulativeDistribution) {
  constexpr int64_t kLength = 5000;
  Row row;
  for (int64_t i = 0; i < kLength; ++i) {
    const auto count = static_cast<long double>(i);
    row.values.push_back(
        static_cast<double>(count * std::log(2200.0L) - 2200 - std::lgamma(count + 1)));
  }
  row = stored(row);
  const Array x = Array::of(type_, row.values);
  for (const int64_t copies : {1, 9}) {
    Array out(type_, copies * kLength);
    const Dims shape{kLength, copies};
    backend_.run<LogCumSumExp>(
        {ConstView(x.address(0), type_, shape, {1, 0}), ConstView(out.address(0), type_, shape)},
        0);
    for (const int64_t i : {0, 2047, 2400, 2500, 2560, 2600, 2700, 4095, 4999})
      EXPECT_EQ(out[(i + 1) * copies - 1], rounded(format_, row.prefix(i + 1)).value) << i;
  }
}

// By the bounds of docs/accuracy.md, which are those of the first stage.
TEST_P(Cancelling, FastIsWithinItsBound) {
  const bool is_wide = type_ == DType::float64;
  const double unit = is_wide ? 0x1p-58 : 0x1p-41;
  const auto half_ulp = [&](double a) {
    return std::ldexp(1.0, std::max(std::ilogb(a), format_.min_exponent) - format_.precision);
  };
  for (const std::string_view region :
       {"normal", "normalised", "dominant", "masked", "cancelling"}) {
    std::vector<Row> rows(20);
    for (Row& row : rows) row = sample_row(format_, region, false, 9, random_);
    const auto [results, signs] = sums(rows, Mode::fast);
    for (size_t i = 0; i < rows.size(); ++i) {
      Row sizes = rows[i];
      for (double& weight : sizes.weights) weight = std::abs(weight);
      const double exact = rounded(reference::kFloat64, rows[i]).value;
      const double cancelled = std::exp(rounded(reference::kFloat64, sizes).value - exact);
      const auto is_tame = [](double weight) {
        return weight == 0 || std::abs(std::ilogb(weight)) < 60;
      };
      if (!(cancelled * unit < 0.1) || !std::ranges::all_of(sizes.weights, is_tame)) continue;
      EXPECT_LE(std::abs(error_of(rows[i], results[i])),
                1.01 * half_ulp(exact) + unit * (cancelled + std::abs(exact) / 64))
          << region << i;
      if (sizes.weights.empty()) {
        Array prefixes(type_, 9);
        backend_.run<LogCumSumExp>({Array::of(type_, rows[i].values).view(), prefixes.view()}, 0,
                                   {Mode::fast});
        EXPECT_LE(std::abs(error_of(rows[i], prefixes[8])),
                  1.01 * half_ulp(exact) + unit * (1 + std::abs(exact) / 64))
            << region << i;
      } else {
        EXPECT_EQ(signs[i], rounded(format_, rows[i]).sign);
      }
    }
  }
}

TEST_P(Cancelling, FastKnowsASumOfZero) {
  const auto [results, signs] =
      sums({{{1, 1}, {2, -2}}, {{1, 2}, {0, 0}}, {{NAN, 1}, {1, 1}}}, Mode::fast);
  EXPECT_TRUE(same(results, Array::of(type_, {-HUGE_VAL, -HUGE_VAL, NAN})));
  EXPECT_TRUE(same(signs, Array::of(type_, {0, 0, NAN})));
}

}  // namespace
}  // namespace logaddexp::test
