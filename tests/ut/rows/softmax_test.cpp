// log_softmax, softmax and their gradients against MPFR, in random layouts, on every back end.

#include "support/softmax.h"

#include <cmath>
#include <map>

#include "ut/rows/fixture.h"

namespace logaddexp::test {
namespace {

using reference::Logits;

constexpr double kInf = HUGE_VAL;

class Softmax : public Rows {
 protected:
  void run(bool is_log, const core::Argument (&views)[3], const Dims& axes,
           const core::Options& options) {
    is_log ? backend_.run<ops::LogSoftmax>(views, axes, options)
           : backend_.run<ops::Softmax>(views, axes, options);
  }

  void run_backward(bool is_log, const core::Argument (&views)[4], const Dims& axes,
                    double temperature) {
    const core::Options options{.temperature = temperature};
    is_log ? backend_.run<ops::LogSoftmaxBackward>(views, axes, options)
           : backend_.run<ops::SoftmaxBackward>(views, axes, options);
  }

  double some_temperature() {
    constexpr double kChoices[] = {1, 1, 1, 1, 0.5, 64, 0.7, 3, 1e-3, 1e30, 5e-324, 0x1.8p1023};
    return kChoices[random_() % std::size(kChoices)];
  }

  Logits stored(const std::vector<double>& values, double temperature = 1) const {
    Logits row{values, temperature};
    for (double& value : row.values) value = decode(format_, encode(format_, value));
    return row;
  }

  // As one run, and as several rows side by side.
  void check(const Logits& row, bool is_log, DType wide) {
    const Array x = Array::of(type_, row.values);
    const std::vector<double> results = softmax(format_of(wide), row, is_log);
    for (const int64_t copies : {1, x.size() < 1000 ? 9 : 2}) {
      std::vector<double> expected;
      for (const double result : results) expected.insert(expected.end(), copies, result);
      Array out(wide, copies * x.size());
      const Dims shape{x.size(), copies};
      run(is_log,
          {ConstView(x.address(0), type_, shape, {1, 0}),
           {},
           ConstView(out.address(0), wide, shape)},
          0, {.temperature = row.temperature});
      ASSERT_TRUE(same(out, Array::of(wide, expected)))
          << (is_log ? "log " : "") << testing::PrintToString(row.values) << std::hexfloat
          << row.temperature;
    }
  }

  void check_both(const Logits& row) {
    for (const bool is_log : {false, true}) check(row, is_log, type_);
  }

  // A tensor of rows, some of whose terms a mask drops.
  struct Case {
    Dims shape;
    Dims axes;
    Tensor x;
    Layout mask;
    std::vector<char> is_kept;
    std::vector<Logits> rows;

    core::Argument where() const {
      if (is_kept.empty()) return std::nullopt;
      return ConstView(is_kept.data() + mask.offset, DType::boolean, mask.shape, mask.strides);
    }
  };

  Case some_case(int trial, double temperature, const std::vector<std::string_view>& regions) {
    const Dims shape = random_shape(random_, trial % 10 == 0 ? 5000 : 300, {});
    Case own{shape,
             some_axes(shape),
             tensor(shape, true),
             random_layout(random_, random_operand_shapes(random_, shape).first, true, {}),
             {},
             {}};
    for (int64_t i = 0; i < own.mask.storage_size && trial % 3 == 0; ++i)
      own.is_kept.push_back(static_cast<char>(pick(random_, 0, 3) != 0));
    const std::vector<int64_t> at = own.mask.positions(shape);
    const auto numbers = rows_of(shape, own.axes);
    for (const reference::Row& row : fill(shape, own.axes, own.x, nullptr, regions)) {
      Logits logits{row.values, temperature};
      for (size_t i = 0; i < logits.values.size() && own.where(); ++i) {
        if (own.is_kept[at[numbers[own.rows.size()][i]]] == 0) logits.values[i] = -kInf;
      }
      own.rows.push_back(logits);
    }
    return own;
  }
};

INSTANTIATE_TEST_SUITE_P(, Softmax, Softmax::all(), Softmax::name);

TEST_P(Softmax, IsCorrectlyRounded) {
  for (int trial = 0; trial < 30; ++trial) {
    const bool is_log = pick(random_, 0, 1) == 0;
    const double temperature = some_temperature();
    Case own = some_case(trial, temperature,
                         {"normal", "normal", "normalised", "dominant", "ascending", "masked",
                          "any", "ties", "special"});
    const DType wide = trial % 4 == 1 ? static_cast<DType>(pick(random_, 0, 3)) : type_;
    Tensor out(wide, random_layout(random_, own.shape, false, {}));
    Array expected = out.array;
    const std::vector<int64_t> at = out.layout.positions(own.shape);
    const auto numbers = rows_of(own.shape, own.axes);
    for (size_t r = 0; r < numbers.size(); ++r) {
      const std::vector<double> results = softmax(format_of(wide), own.rows[r], is_log);
      for (size_t i = 0; i < results.size(); ++i) expected.set(at[numbers[r][i]], results[i]);
    }
    run(is_log, {own.x.view(), own.where(), out.view()}, own.axes, {.temperature = temperature});
    ASSERT_TRUE(same(out.array, expected)) << trial << ' ' << is_log << ' ' << temperature << ' '
                                           << describe(own.x.layout) << core::to_string(own.axes);
  }
}

// These reach every stage.
TEST_P(Softmax, RowsAimedAtAMidpoint) {
  for (int trial = 0; trial < affordable(120); ++trial) {
    const bool is_log = trial % 2 == 0;
    const size_t length = pick(random_, 2, trial % 8 < 2 ? 100 : 9);
    Logits row{
        sample_row(format_, trial % 3 == 0 ? "dominant" : "normal", false, length, random_).values,
        trial % 5 == 0 ? 0.7 : 1};
    aim_softmax(format_, row, is_log, random_);
    ASSERT_NO_FATAL_FAILURE(check(row, is_log, type_)) << trial;
  }
}

// The logarithm of the sum is too small to see, but decides the rounding.
TEST_P(Softmax, AGapThatIsAMidpoint) {
  for (const double temperature : {1.0, 0.25, 3.0}) {
    for (const double gap : {32.0, 64.0, 512.0, 1024.0, 16384.0}) {
      const double ulp = std::ldexp(gap, 1 - format_.precision);
      for (const double halves : {-1, 1, 3}) {
        check_both(stored(
            {halves * ulp / 2 * temperature, -gap * temperature, -(gap + 4 * ulp) * temperature},
            temperature));
      }
    }
  }
}

TEST_P(Softmax, TinyResultsKeepTheirDigitsAndTheirSign) {
  for (const double gap :
       {9.7, 17.3, 87.5, 103.5, 140.0, 200.0, 600.0, 708.3, 730.0, 744.9, 745.2, 900.0, 6e4})
    check_both(stored({0, -gap, -kInf}));
}

TEST_P(Softmax, AroundTheLeastNormalNumber) {
  std::vector<double> values{0};
  for (int i = 0; i < 200; ++i)
    values.push_back((format_.min_exponent + 1 - i / 40.0) * std::log(2.0));
  check_both(stored(values));
}

TEST_P(Softmax, SpecialRows) {
  const double largest = decode(format_, encode(format_, kInf) - 1);
  for (const std::vector<double>& values :
       std::vector<std::vector<double>>{{-0.0},
                                        {3, -kInf},
                                        {-kInf, -kInf},
                                        {kInf, 1, -kInf},
                                        {kInf, kInf, 1},
                                        {NAN, -kInf},
                                        {NAN, kInf},
                                        {largest, -largest},
                                        {-largest, -largest, -largest},
                                        {-largest, 5}}) {
    for (const double temperature : {1.0, 0.7, 10.0, 5e-324, 1e308})
      check_both(stored(values, temperature));
  }
}

// Long enough for parts and slices, and for more than the scratch memory holds.
TEST_P(Softmax, LongRows) {
  for (const bool is_log : {false, true}) {
    Logits row{sample_row(format_, "normal", false, 30, random_).values};
    aim_softmax(format_, row, is_log, random_);
    row.values.resize(is_log ? 70'000 : 530'000, -kInf);
    std::ranges::shuffle(row.values, random_);
    check(row, is_log, type_);
  }
}

// By the bound of docs/accuracy.md.
TEST_P(Softmax, FastIsWithinItsBound) {
  const double unit = type_ == DType::float64 ? 0x1p-53 : 0x1p-24;
  const double floor = type_ == DType::float64 ? 0x1p-960 : 0x1p-64;
  for (int trial = 0; trial < 20; ++trial) {
    const bool is_log = trial % 2 == 0;
    const double temperature = some_temperature();
    Case own = some_case(trial, temperature,
                         {"normal", "dominant", "ascending", "masked", "any", "special"});
    Tensor out = tensor(own.shape);
    run(is_log, {own.x.view(), own.where(), out.view()}, own.axes,
        {.mode = Mode::fast, .temperature = temperature});
    const std::vector<int64_t> at = out.layout.positions(own.shape);
    const auto numbers = rows_of(own.shape, own.axes);
    for (size_t r = 0; r < numbers.size(); ++r) {
      const std::vector<double> results = softmax(reference::kFloat64, own.rows[r], is_log);
      for (size_t i = 0; i < results.size(); ++i) {
        const double found = out.array[at[numbers[r][i]]];
        const double size = std::abs(results[i]);
        if (reference::identical(found, decode(format_, encode(format_, results[i])))) continue;
        const double half_ulp =
            std::ldexp(1.0, std::max(std::ilogb(size), format_.min_exponent) - format_.precision);
        const double bound = half_ulp + floor + unit * (4 * size + 0x1p12 * std::min(size, 1.0));
        ASSERT_LE(std::abs(found - results[i]), bound)
            << trial << ' ' << temperature << ' ' << results[i];
      }
    }
  }
}

TEST_P(Softmax, Gradients) {
  for (int trial = 0; trial < 24; ++trial) {
    const bool is_log = trial % 2 == 0;
    const double temperature = trial % 4 < 2 ? 1 : 0.7;
    Case own = some_case(trial, temperature, {"normal", "dominant", "ascending", "masked", "ties"});
    Tensor grad = tensor(own.shape, true);
    Tensor gradient = tensor(own.shape);
    randomise(grad);
    run_backward(is_log, {own.x.view(), own.where(), grad.view(), gradient.view()}, own.axes,
                 temperature);
    const std::vector<int64_t> at[] = {gradient.layout.positions(own.shape),
                                       grad.layout.positions(own.shape)};
    const auto numbers = rows_of(own.shape, own.axes);
    std::map<int64_t, std::pair<long double, long double>> expected;
    for (size_t r = 0; r < numbers.size(); ++r) {
      std::vector<double> cotangents;
      for (const int64_t number : numbers[r]) cotangents.push_back(grad.array[at[1][number]]);
      const auto gradients = softmax_gradients(own.rows[r], cotangents, is_log);
      for (size_t i = 0; i < gradients.size(); ++i)
        expected[at[0][numbers[r][i]]] = {gradients[i].value, gradients[i].size};
    }
    ASSERT_NO_FATAL_FAILURE(
        expect_close(gradient, expected, type_ == DType::float64 ? 32 : 0x1p-10))
        << trial;
  }
}

TEST_P(Softmax, ANaNSpoilsOnlyARowWithACotangent) {
  const Array x = Array::of(type_, {NAN, 1, -kInf, NAN, 1, -kInf});
  const Array grad = Array::of(type_, {0, 0, 5, 0, 1, 0});
  for (const bool is_log : {false, true}) {
    const Array gradient = Array::of(type_, {7, 7, 7, 7, 7, 7});
    const auto matrix = [&](const Array& array) {
      return ConstView(array.address(0), type_, {2, 3});
    };
    run_backward(is_log, {matrix(x), {}, matrix(grad), matrix(gradient)}, 1, 1);
    EXPECT_TRUE(same(gradient, Array::of(type_, {0, 0, 0, NAN, NAN, 0})));
  }
}

TEST_P(Softmax, GradientsOverflowOnlyIfTheirValuesDo) {
  const double large = decode(format_, encode(format_, kInf) - 1);
  const Array x = Array::of(type_, {0, 0, 0, 0, -kInf});
  const Array grad = Array::of(type_, {large, large, large, -large, NAN});
  Array gradient = x;
  run_backward(false, {x.view(), {}, grad.view(), gradient.view()}, 0, 1);
  EXPECT_NEAR(gradient[0] / large, 0.125, 0.001);
  EXPECT_NEAR(gradient[3] / large, -0.375, 0.002);
  run_backward(true, {x.view(), {}, grad.view(), gradient.view()}, 0, 1);
  EXPECT_NEAR(gradient[0] / large, 0.5, 0.002);
  EXPECT_EQ(gradient[3], -kInf);
  EXPECT_EQ(gradient[4], 0);
}

}  // namespace
}  // namespace logaddexp::test
