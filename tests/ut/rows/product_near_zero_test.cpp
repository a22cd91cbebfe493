// float64 entries of a matrix product keep their relative accuracy, however near 0 they are.

#include <cmath>

#include "ut/rows/backends.h"

namespace logaddexp::test {
namespace {

using Line = std::vector<double>;

class NearZero : public OnRows {
 protected:
  void check(const std::vector<Line>& rows, const std::vector<Line>& columns) const {
    const auto joined = [](const std::vector<Line>& lines) {
      Line all;
      for (const Line& line : lines) all.insert(all.end(), line.begin(), line.end());
      return all;
    };
    const Line a = joined(rows);
    const Line b = joined(columns);
    const int64_t n = std::ssize(rows);
    const int64_t k = std::ssize(rows[0]);
    const int64_t m = std::ssize(columns);
    Line out(n * m);
    backend_.run<ops::LogMatMulExp>({ConstView(a.data(), {n, k}),
                                     ConstView(b.data(), {k, m}, {1, k}),
                                     ConstView(out.data(), {n, m})});
    for (int64_t i = 0; i < n * m; ++i) {
      const double exact =
          reference::logarithm_of_product({rows[i / m], {}, false, columns[i % m]});
      ASSERT_LE(std::abs(out[i] - exact), std::max(0x1p-40 * std::abs(exact), 0x1p-1074))
          << "row " << i / m << " and column " << i % m << " of length " << k << ": " << out[i]
          << ", not " << exact;
    }
  }

  Line noise(size_t length, double scale, double centre = 0) {
    Line line(length);
    for (double& value : line) value = centre + scale * std::normal_distribution()(random_);
    return line;
  }

  // As log_softmax gives them: the largest keeps its digits, however near 0 it is.
  static Line normalised(Line line) {
    const double largest = std::ranges::max(line);
    for (double& value : line) value -= largest;
    const double total = rounded(reference::kFloat64, reference::Row{line, {}}).value;
    for (double& value : line) value -= total;
    return line;
  }
};

INSTANTIATE_TEST_SUITE_P(, NearZero,
                         testing::Combine(testing::Range<size_t>(0, row_backends().size()),
                                          testing::Values(DType::float64)),
                         NearZero::name);

TEST_P(NearZero, OneTermDominates) {
  std::vector<Line> rows;
  for (const double lead : {0.0, 1e-30, -1e-30, 1e-300, -1e-300, 0x1p-1074}) {
    for (const double other : {-40.0, -69.0, -600.0, -690.5, -740.0, -799.0, -1e9, -HUGE_VAL})
      rows.push_back({lead, other});
  }
  check(rows, {{0, 0}, {1e-320, 0.1}, {-1e-290, 1e-20}});
}

TEST_P(NearZero, ProbabilitiesAddUpToOne) {
  check({{std::log(0.25), std::log(0.75)}}, {{0, 0}});
  for (const size_t length : {2, 5, 33}) {
    std::vector<Line> rows;
    for (const double scale : {0.0, 1.0, 1.0, 5.0, 30.0, 30.0, 400.0})
      rows.push_back(normalised(noise(length, scale)));
    std::vector<Line> columns;
    for (const double scale : {0.0, 1e-290, 1e-17, 1e-9, 2e-5, 3e-4, 1e-2})
      columns.push_back(noise(length, scale));
    check(rows, columns);
  }
  check({normalised(noise(2100, 2))}, {noise(2100, 1e-16)});
}

TEST_P(NearZero, LargeOperandsCancel) {
  for (const double scale : {1.0, 300.0, 1e5, 1e7, 1e13}) {
    const Line column = noise(4, scale);
    std::vector<Line> rows;
    for (const double spread : {1.0, 1.0, 20.0}) {
      Line& row = rows.emplace_back(normalised(noise(4, spread)));
      for (size_t i = 0; i < 4; ++i) row[i] -= column[i];
    }
    check(rows, {column});
  }
}

// Each of the last few terms closes nearly all that is left of the way to 0.
TEST_P(NearZero, AimedRows) {
  std::vector<Line> rows(12);
  for (Line& row : rows) row = sample_row(format_, "zero", false, 7, random_).values;
  check(rows, {noise(7, 0), noise(7, 1e-25), noise(7, 1e-60)});
}

}  // namespace
}  // namespace logaddexp::test
