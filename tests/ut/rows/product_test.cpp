// Matrix products and their gradients, in random layouts, on every back end.

#include <array>
#include <cmath>
#include <map>

#include "ut/rows/backends.h"

namespace logaddexp::test {
namespace {

class Products : public OnRows {
 protected:
  struct Tensor {
    View view() { return array.view(layout); }
    double at(int64_t i) const { return array[positions[i]]; }

    Layout layout;
    Array array;
    std::vector<int64_t> positions;  // when broadcast to the batch
  };

  Tensor tensor(int64_t own_batch, int64_t rows, int64_t columns, bool may_repeat) {
    const Layout layout = random_layout(random_, {own_batch, rows, columns}, may_repeat, {});
    return {layout, Array::of(type_, std::vector<double>(layout.storage_size, 7)),
            layout.positions({batch_, rows, columns})};
  }

  // In the type. The last is its lowest finite value.
  std::vector<double> masks() const {
    const double lowest = decode(format_, encode(format_, -HUGE_VAL) - 1);
    std::vector<double> all;
    for (const double mask : {-1e9, -1e18, -1e30, lowest})
      all.push_back(decode(format_, encode(format_, std::max(mask, lowest))));
    return all;
  }

  // Dense, masked with -inf or a finite value, thousands apart, of every size, masked with a value
  // that hides its addend, normalised, or special.
  static constexpr int kKinds = 8;
  void fill(Tensor& operand, int kind) {
    const double mask = masks()[pick(random_, 0, 3)];
    for (const int64_t position : operand.positions) {
      const double normal = std::normal_distribution()(random_);
      const bool is_masked = pick(random_, 0, 2) != 0;
      const double rare[] = {HUGE_VAL, NAN, -0.0};
      const double kinds[] = {normal,
                              is_masked ? -HUGE_VAL : normal,
                              is_masked ? -6e4 : 40 * normal,
                              3000 * normal,
                              std::ldexp(normal, static_cast<int>(pick(random_, -70, 10))),
                              is_masked ? mask : normal,
                              -std::log(static_cast<double>(k_)) / 2,
                              pick(random_, 0, 40) == 0 ? rare[pick(random_, 0, 2)]
                              : is_masked               ? -HUGE_VAL
                                                        : normal};
      operand.array.set(position, kinds[kind]);
    }
  }

  std::pair<Tensor, Tensor> operands(int trial, int kinds) {
    const int64_t most = trial % 9 == 8 ? 2 : 14;
    batch_ = pick(random_, 1, 3);
    n_ = trial == 16 ? 1600 : trial == 7 ? 55 : pick(random_, 1, most);
    k_ = pick(random_, 1, trial % 9 == 8 ? 1200 : trial == 16 ? 3 : 9);
    m_ = pick(random_, 1, trial == 16 ? 2 : 3 * most / 2);
    const int64_t shared = pick(random_, 0, 2);
    std::pair both(tensor(shared == 0 ? 1 : batch_, n_, k_, true),
                   tensor(shared == 1 ? 1 : batch_, k_, m_, true));
    fill(both.first, trial % kinds);
    fill(both.second, trial % kinds);
    return both;
  }

  // Calls visit(number in the result, numbers in a, numbers in b).
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (int64_t entry = 0; entry < batch_ * n_ * m_; ++entry) {
      std::vector<int64_t> in_a;
      std::vector<int64_t> in_b;
      for (int64_t i = 0; i < k_; ++i) {
        in_a.push_back(entry / m_ * k_ + i);
        in_b.push_back((entry / (n_ * m_) * k_ + i) * m_ + entry % m_);
      }
      visit(entry, in_a, in_b);
    }
  }

  // Both gradients of one entry, relative to their own size.
  void check_shares(const std::vector<double>& row, const std::vector<double>& column) const {
    const Array a = Array::of(type_, row);
    const Array b = Array::of(type_, column);
    const Array one = Array::of(type_, {1});
    Array gradients[] = {a, b};
    backend_.run<ops::LogMatMulExpBackward>({a.view(), b.view(),
                                             ConstView(one.address(0), type_, {}),
                                             gradients[0].view(), gradients[1].view()});
    reference::Row stored;
    for (int64_t i = 0; i < a.size(); ++i) {
      stored.values.push_back(a[i]);
      stored.addends.push_back(b[i]);
    }
    const std::vector<long double> expected = shares(stored);
    const double unit = std::max(std::ldexp(1.0, -format_.precision), 0x1p-50);
    for (int64_t i = 0; i < 2 * a.size(); ++i) {
      EXPECT_LE(std::abs(gradients[i % 2][i / 2] - expected[i / 2]),
                unit * std::max(expected[i / 2], std::ldexp(1.0L, format_.min_exponent)))
          << testing::PrintToString(row) << " by " << testing::PrintToString(column);
    }
  }

  int64_t batch_ = 0;
  int64_t n_ = 0;
  int64_t k_ = 0;
  int64_t m_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, Products, Products::all(), Products::name);

TEST_P(Products, MeetTheirContract) {
  for (int trial = 0; trial < 18; ++trial) {
    auto both = operands(trial, kKinds);
    Tensor& a = both.first;
    Tensor& b = both.second;
    Tensor out = tensor(batch_, n_, m_, false);
    Array expected = out.array;
    backend_.run<ops::LogMatMulExp>({a.view(), b.view(), out.view()});
    for_each_entry([&](int64_t entry, const auto& in_a, const auto& in_b) {
      reference::Row row;
      for (const int64_t i : in_a) row.values.push_back(a.at(i));
      for (const int64_t i : in_b) row.addends.push_back(b.at(i));
      const double exact = rounded(format_, row).value;
      const bool is_close = type_ == DType::float64 && std::isfinite(exact) &&
                            std::abs(out.at(entry) - exact) < 0x1p-40 * std::abs(exact);
      expected.set(out.positions[entry], is_close ? out.at(entry) : exact);
    });
    ASSERT_TRUE(same(out.array, expected))
        << trial << ' ' << describe(a.layout) << describe(b.layout);
  }
}

// Thin shapes take the drivers for rows, and the others take tiles.
TEST_P(Products, ABatchChangesNoBit) {
  for (const auto [n, k, m] : {std::array<int64_t, 3>{1, 1, 5},
                               {1, 4, 1},
                               {3, 40, 2},
                               {4, 4, 4},
                               {1, 70, 1},
                               {1, 9, 20}}) {
    for (const int shared : {0, 1}) {
      batch_ = 70;
      k_ = k;
      Tensor operands[] = {tensor(shared == 0 ? 1 : batch_, n, k, false),
                           tensor(shared == 1 ? 1 : batch_, k, m, false)};
      for (Tensor& operand : operands) fill(operand, 0);
      Tensor whole = tensor(batch_, n, m, false);
      backend_.run<ops::LogMatMulExp>({operands[0].view(), operands[1].view(), whole.view()});
      for (int64_t i = 0; i < batch_; ++i) {
        Array own[] = {Array(type_, n * k), Array(type_, k * m), Array(type_, n * m)};
        for (int which = 0; which < 2; ++which) {
          for (int64_t j = 0; j < own[which].size(); ++j)
            own[which].set(j, operands[which].at(i * own[which].size() + j));
        }
        backend_.run<ops::LogMatMulExp>({ConstView(own[0].address(0), type_, {n, k}),
                                         ConstView(own[1].address(0), type_, {k, m}),
                                         ConstView(own[2].address(0), type_, {n, m})});
        for (int64_t j = 0; j < n * m; ++j)
          ASSERT_EQ(own[2][j], whole.at(i * n * m + j)) << n << ' ' << k << ' ' << m;
      }
    }
  }
}

// The sum of two doubles can round to a midpoint of the result's type, from either side.
TEST_P(Products, Float64OperandsAreRoundedOnce) {
  if (type_ == DType::float64) GTEST_SKIP() << "its own results have a tolerance";
  for (const int exponent : {0, 12, 70, 120}) {
    const double midpoint = std::ldexp(1 + std::ldexp(1.0, -format_.precision), exponent);
    for (const double offset : {-0x1p-60, 0x1p-60, -0x1p-200, 0x1p-200}) {
      for (const double other : {-HUGE_VAL, -1e5, -1e30}) {
        const std::vector<double> a{midpoint, other};
        const std::vector<double> b{offset * midpoint, 0};
        Array out(type_, 1);
        backend_.run<ops::LogMatMulExp>({a, b, ConstView(out.address(0), type_, {})});
        const double nearer =
            std::ldexp(offset < 0 ? 1 : 1 + std::ldexp(2.0, -format_.precision), exponent);
        EXPECT_TRUE(same(out, Array::of(type_, {nearer})))
            << exponent << ' ' << offset << ' ' << other;
      }
    }
  }
}

TEST_P(Products, Gradients) {
  for (int trial = 0; trial < 18; ++trial) {
    auto both = operands(trial, kKinds - 1);
    Tensor& a = both.first;
    Tensor& b = both.second;
    Tensor grad = tensor(batch_, n_, m_, true);
    fill(grad, 0);
    Tensor gradients[] = {tensor(a.layout.shape[0], n_, k_, false),
                          tensor(b.layout.shape[0], k_, m_, false)};
    const bool wanted[] = {trial % 4 != 2, trial % 4 != 3};
    const auto view = [&](int i) {
      return wanted[i] ? std::optional<ConstView>(gradients[i].view()) : std::nullopt;
    };
    backend_.run<ops::LogMatMulExpBackward>({a.view(), b.view(), grad.view(), view(0), view(1)});

    std::map<int64_t, std::pair<long double, long double>> expected[2];  // each value, and its size
    for_each_entry([&](int64_t entry, const auto& in_a, const auto& in_b) {
      reference::Row row;
      for (const int64_t i : in_a) row.values.push_back(a.at(i));
      for (const int64_t i : in_b) row.addends.push_back(b.at(i));
      std::vector<long double> slopes = shares(row);
      if (std::isnan(slopes[0])) slopes.assign(k_, 1.0L / k_);  // every term is -inf
      for (int64_t i = 0; i < 2 * k_; ++i) {
        auto& [value, size] =
            expected[i % 2][gradients[i % 2].positions[(i % 2 == 0 ? in_a : in_b)[i / 2]]];
        value += slopes[i / 2] * grad.at(entry);
        size += 2000 * slopes[i / 2] * std::abs(grad.at(entry));
      }
    });
    for (int which = 0; which < 2; ++which) {
      for (int64_t i = 0; i < gradients[which].array.size(); ++i) {
        const bool is_written = wanted[which] && expected[which].contains(i);
        const auto [value, size] = is_written ? expected[which].at(i) : std::pair(7.0L, 0.0L);
        const long double bound = size * (type_ == DType::float64 ? 0x1p-53 : 0x1p-46) +
                                  std::abs(value) * std::ldexp(1.01, -format_.precision) +
                                  std::ldexp(1.0, format_.min_exponent);
        ASSERT_LE(std::abs(gradients[which].array[i] - value), bound)
            << trial << ' ' << which << ' ' << value;
      }
    }
  }
}

TEST_P(Products, ATinyShareKeepsItsDigits) {
  for (const double others : {0.0, -200.0, -272.0}) {
    for (const double gap : {-8.0, -76.0, -400.0, -700.0}) {
      check_shares({0, others, others + gap}, {others, 0, 0});
      check_shares({0, others, gap / 2}, {others, 0, others + gap / 2});
    }
  }
}

TEST_P(Products, AMaskHidesNoAddendFromTheGradient) {
  for (const double mask : masks()) {
    const double half = mask / 2;
    const std::vector<double> rows_and_columns[][2] = {
        {{mask, 0}, {1, mask}},           {{0, 1}, {mask, mask}},
        {{-40, -45}, {mask, mask}},       {{250, 249}, {mask, mask}},
        {{-900, -901}, {mask, mask}},     {{900, 0}, {mask, mask}},
        {{mask, 0}, {0.3, mask}},         {{mask, half}, {mask, mask}},
        {{mask, mask}, {mask, mask}},     {{-mask, 0}, {0.5, -mask}},
        {{-mask, -half}, {-mask, -mask}}, {{std::ldexp(-mask, -53) * 1.5, 0}, {mask, 0}}};
    for (const auto& [row, column] : rows_and_columns) check_shares(row, column);
  }
}

}  // namespace
}  // namespace logaddexp::test
