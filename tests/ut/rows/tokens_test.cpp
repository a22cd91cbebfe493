// The operations on tokens and their gradients against MPFR, in random layouts, on every back end.
// The bounds are those of docs/tokens.md.

#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "support/softmax.h"
#include "ut/rows/fixture.h"

namespace logaddexp::test {
namespace {

using reference::Gradient;
using reference::Logits;
using Selective = ops::SelectiveLogSoftmax;
using SelectiveBackward = ops::SelectiveLogSoftmaxBackward;
using Indices = std::vector<int64_t>;

constexpr double kInf = HUGE_VAL;
constexpr int64_t kIgnored = -100;

bool has_nan(const Logits& row) {
  return std::ranges::any_of(row.values, [](double value) { return std::isnan(value); });
}

bool is_read(const Indices& indices) {
  return indices.empty() || std::ranges::count(indices, kIgnored) != std::ssize(indices);
}

// Within half an ULP of a number that is within `error` of the exact one.
testing::AssertionResult is_near(DType type, double found, long double exact, long double error) {
  const reference::Format& format = format_of(type);
  const auto nearest = [&](long double a) {
    double narrow = static_cast<double>(a);
    // To odd, or a value just beside a narrower type's midpoint would land on it.
    if (type != DType::float64 && narrow != a && std::bit_cast<uint64_t>(narrow) % 2 == 0)
      narrow = std::nextafter(narrow, a < narrow ? -HUGE_VAL : HUGE_VAL);
    return decode(format, encode(format, narrow));
  };
  error += std::abs(exact) * 0x1p-62L;  // of the reference
  if (reference::identical(found, nearest(exact)) ||
      (nearest(exact - error) <= found && found <= nearest(exact + error)))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << std::hexfloat << found << " is not " << exact;
}

// Rows along one axis of tensors in random layouts.
class Tokens : public Rows {
 protected:
  // Logits, and the rows that they hold.
  struct Batch {
    Tensor tensor;
    std::vector<Logits> rows;
  };

  void choose_shape(int trial) {
    shape_ = random_shape(random_, trial % 10 == 0 ? 4500 : 200, {});
    if (shape_.empty()) shape_.push_back(1);
    axis_ = pick(random_, 0, std::ssize(shape_) - 1);
    constexpr double kChoices[] = {1, 1, 1, 0.7, 0.7, 0.5, 64, 1e-3, 1e30, 1e-30};
    options_.temperature = kChoices[random_() % std::size(kChoices)];
  }

  Batch some_logits(const std::vector<std::string_view>& regions) {
    Batch batch{tensor(shape_, true), {}};
    for (const reference::Row& row : fill(shape_, axis_, batch.tensor, nullptr, regions))
      batch.rows.push_back({row.values, options_.temperature});
    return batch;
  }

  Batch holding(const std::vector<std::vector<double>>& rows, double temperature = 1) {
    shape_ = Dims(std::ssize(rows), std::ssize(rows[0]));
    axis_ = 1;
    options_.temperature = temperature;
    Batch batch{{type_, dense_layout(shape_)}, {}};
    int64_t at = batch.tensor.layout.offset;
    for (const std::vector<double>& row : rows) {
      batch.rows.push_back({{}, temperature});
      for (const double value : row) {
        batch.tensor.array.set(at, value);
        batch.rows.back().values.push_back(batch.tensor.array[at++]);
      }
    }
    return batch;
  }

  // With that many elements for each row.
  Tensor beside(DType type, int64_t length) {
    Dims shape = shape_;
    shape[axis_] = length;
    return {type, random_layout(random_, shape, false, {})};
  }

  // Where each row's elements lie.
  std::vector<Indices> places_in(const Layout& layout) const {
    const Indices at = layout.positions(layout.shape);
    std::vector<Indices> places = rows_of(layout.shape, axis_);
    for (Indices& row : places)
      std::ranges::transform(row, row.begin(), [&](auto i) { return at[i]; });
    return places;
  }

  std::vector<std::vector<double>> rows_in(const Tensor& tensor) const {
    std::vector<std::vector<double>> rows;
    for (const Indices& places : places_in(tensor.layout)) {
      rows.emplace_back();
      for (const int64_t at : places) rows.back().push_back(tensor.array[at]);
    }
    return rows;
  }

  // Some are ignored, some are equal, and some pick a largest value.
  std::vector<Indices> some_indices(const Batch& x) {
    std::vector<Indices> all(x.rows.size(), Indices(pick(random_, 0, 3)));
    for (size_t r = 0; r < all.size(); ++r) {
      const std::vector<double>& values = x.rows[r].values;
      const int64_t choices[] = {kIgnored, std::ranges::max_element(values) - values.begin(),
                                 pick(random_, 0, std::ssize(values) - 1), std::ssize(values) - 1};
      for (int64_t& index : all[r]) index = choices[pick(random_, 0, 3)];
    }
    return all;
  }

  // It lasts until the next call.
  core::Argument view_of(const std::vector<Indices>& indices) {
    if (indices[0].empty()) return std::nullopt;
    const Layout layout = beside(type_, std::ssize(indices[0])).layout;
    stored_.assign(layout.storage_size, -1);
    const std::vector<Indices> places = places_in(layout);
    for (size_t r = 0; r < places.size(); ++r) {
      for (size_t k = 0; k < places[r].size(); ++k) stored_[places[r][k]] = indices[r][k];
    }
    return ConstView(stored_.data() + layout.offset, DType::int64, layout.shape, layout.strides);
  }

  void check_results(Batch& x, const std::vector<Indices>& indices, DType type, bool has_entropy) {
    const int64_t picks = std::ssize(indices[0]);
    Tensor out = beside(type, std::max<int64_t>(picks, 1));
    Tensor entropies = beside(type, 1);
    backend_.run<Selective>({x.tensor.view(),
                             view_of(indices),
                             if_so(picks != 0, out),
                             if_so(has_entropy, entropies),
                             {}},
                            axis_, options_);
    Array expected = Tensor(type, out.layout).array;
    const std::vector<Indices> places = places_in(out.layout);
    const auto found = rows_in(entropies);
    for (size_t r = 0; r < x.rows.size(); ++r) {
      const Logits& row = x.rows[r];
      const std::vector<double> logs = softmax(format_of(type), row, true);
      for (int64_t k = 0; k < picks; ++k)
        expected.set(places[r][k], indices[r][k] == kIgnored ? 0 : logs[indices[r][k]]);
      if (!has_entropy) continue;
      const long double exact = !is_read(indices[r]) ? 0 : has_nan(row) ? NAN : entropy(row);
      const long double error = exact * 0x1p-86L + (exact == 0 ? 0 : 0x1p-1074L);
      ASSERT_TRUE(is_near(type, found[r][0], exact, error)) << testing::PrintToString(row.values);
    }
    ASSERT_TRUE(same(out.array, expected)) << describe(x.tensor.layout) << options_.temperature;
  }

  // Of every token.
  void check_row(const std::vector<double>& values, double temperature = 1) {
    Batch x = holding({values}, temperature);
    Indices all(values.size());
    std::iota(all.begin(), all.end(), 0);
    for (const bool has_entropy : {false, true}) check_results(x, {all}, type_, has_entropy);
  }

  void check_kl(Batch& p, Batch& q, DType type) {
    Tensor out = beside(type, 1);
    backend_.run<ops::SoftmaxKl>({p.tensor.view(), q.tensor.view(), out.view(), {}}, axis_,
                                 options_);
    const auto found = rows_in(out);
    const bool is_wide = type == DType::float64 || type_ == DType::float64;
    for (size_t r = 0; r < found.size(); ++r) {
      const bool is_nan = has_nan(p.rows[r]) || has_nan(q.rows[r]);
      const long double exact = is_nan ? NAN : kl(p.rows[r], q.rows[r]);
      const bool is_equal = p.rows[r].values == q.rows[r].values;
      const long double error = is_equal ? 0 : (1 + exact) * (is_wide ? 0x1p-80 : 0x1p-38);
      ASSERT_TRUE(is_near(type, found[r][0], exact, error))
          << testing::PrintToString(p.rows[r].values) << testing::PrintToString(q.rows[r].values)
          << options_.temperature;
      ASSERT_FALSE(!is_nan && std::signbit(found[r][0]));
    }
  }

  void check_gradients(const std::vector<double>& found,
                       const std::vector<Gradient>& expected) const {
    const long double of_size = type_ == DType::float64 ? 0x1p-48 : 0x1p-37;
    const long double of_value = format_.bytes == 2 ? 0x1p-14 : 0;
    const long double floor = 0x1p-960L / std::min(options_.temperature, 1.0);
    for (size_t i = 0; i < found.size(); ++i) {
      const auto [value, size] = expected[i];
      ASSERT_TRUE(
          is_near(type_, found[i], value, size * of_size + std::abs(value) * of_value + floor))
          << i << " at a temperature of " << options_.temperature;
    }
  }

  Dims shape_;
  int64_t axis_ = 0;
  core::Options options_;
  Indices stored_;
  const std::vector<std::string_view> any_{"normal",   "normal",    "normalised",
                                           "dominant", "ascending", "masked",
                                           "any",      "ties",      "special"};
  const std::vector<std::string_view> moderate_{"normal", "dominant", "ascending", "masked",
                                                "ties"};
};

INSTANTIATE_TEST_SUITE_P(, Tokens, Tokens::all(), Tokens::name);

TEST_P(Tokens, LogProbabilitiesAndEntropies) {
  for (int trial = 0; trial < 20; ++trial) {
    choose_shape(trial);
    Batch x = some_logits(any_);
    const std::vector<Indices> indices = some_indices(x);
    const DType type = trial % 4 == 1 ? static_cast<DType>(pick(random_, 0, 3)) : type_;
    ASSERT_NO_FATAL_FAILURE(check_results(x, indices, type, indices[0].empty() || trial % 3 != 0))
        << trial;
  }
}

// These reach every stage.
TEST_P(Tokens, RowsAimedAtAMidpoint) {
  for (int trial = 0; trial < affordable(40); ++trial) {
    const size_t length = pick(random_, 2, 9);
    Logits row{
        sample_row(format_, trial % 3 == 0 ? "dominant" : "normal", false, length, random_).values,
        trial % 5 == 0 ? 0.7 : 1};
    aim_softmax(format_, row, true, random_);
    ASSERT_NO_FATAL_FAILURE(check_row(row.values, row.temperature)) << trial;
  }
}

TEST_P(Tokens, AGapThatIsAMidpoint) {
  for (const double temperature : {1.0, 3.0}) {
    for (const double gap : {64.0, 1024.0}) {
      for (const double halves : {-1, 1, 3})
        check_row({halves * std::ldexp(gap, -format_.precision) * temperature, -gap * temperature},
                  temperature);
    }
  }
}

TEST_P(Tokens, TinyResultsKeepTheirDigitsAndTheirSign) {
  for (const double gap : {9.7, 17.3, 87.5, 103.5, 108.0, 140.0, 200.0, 708.3, 744.9, 750.0, 6e4})
    check_row({0, -gap, -kInf});
}

TEST_P(Tokens, SpecialRows) {
  const double largest = decode(format_, encode(format_, kInf) - 1);
  const std::vector<std::vector<double>> rows{{-0.0, -kInf, -kInf},
                                              {-kInf, -kInf, -kInf},
                                              {kInf, 1, -kInf},
                                              {kInf, kInf, 1},
                                              {NAN, -kInf, -kInf},
                                              {1, NAN, kInf},
                                              {largest / 2, -largest / 2, 0},
                                              {1, 2, -largest},
                                              {1, 2, -6e4},
                                              {1, 2, -kInf},
                                              {-largest, -largest, -largest}};
  for (const double temperature : {1.0, 0.25, 1e308}) {
    check_row({largest, -largest}, temperature);
    std::vector<std::vector<double>> sides[2];
    for (const auto& row : rows) {
      check_row(row, temperature);
      sides[0].insert(sides[0].end(), rows.size(), row);
      sides[1].insert(sides[1].end(), rows.begin(), rows.end());
    }
    Batch p = holding(sides[0], std::max(temperature, 1.0));
    Batch q = holding(sides[1], std::max(temperature, 1.0));
    check_kl(p, q, type_);
  }
}

// Its gap overflows, but it is not a mask.
TEST_P(Tokens, TheLowestValueAtALowTemperature) {
  const double lowest = -decode(format_, encode(format_, kInf) - 1);
  Batch p = holding({{1, 2, -6e4}, {1, 2, lowest}, {1, 2, lowest}}, 0.25);
  Batch q = holding({{2, 1, lowest}, {2, 1, -kInf}, {2, 1, lowest}}, 0.25);
  check_kl(p, q, type_);
}

// The largest value lies in one of many blocks, and a tie in another.
TEST_P(Tokens, ALongRow) {
  std::vector<double> values(9001);
  for (double& value : values) value = static_cast<double>(pick(random_, -24, 0)) / 2;
  for (const int64_t place : {5000, 9000}) {
    values[place] = 17;
    Batch x = holding({values}, 0.7);
    check_results(x, {{place, 3}}, type_, true);
  }
}

TEST_P(Tokens, FastIsWithinItsBound) {
  options_.mode = Mode::fast;
  for (int trial = 0; trial < 10; ++trial) {
    choose_shape(trial + 1);
    Batch x = some_logits(any_);
    Tensor out = beside(type_, 1);
    const std::vector<Indices> firsts(x.rows.size(), {0});
    backend_.run<Selective>({x.tensor.view(), view_of(firsts), out.view(), {}, {}}, axis_,
                            options_);
    const auto found = rows_in(out);
    for (size_t r = 0; r < found.size(); ++r) {
      const double exact = softmax(reference::kFloat64, x.rows[r], true)[0];
      const double error = -exact * (type_ == DType::float64 ? 0x1p-52 : 0x1p-37);
      ASSERT_TRUE(is_near(type_, found[r][0], exact, error)) << trial;
    }
  }
}

TEST_P(Tokens, Divergences) {
  for (int trial = 0; trial < 16; ++trial) {
    choose_shape(trial);
    Batch p = some_logits(trial % 2 == 0 ? moderate_ : any_);
    Batch q = some_logits(trial % 2 == 0 ? finite_ : any_);
    const DType type = trial % 4 == 1 ? static_cast<DType>(pick(random_, 0, 3)) : type_;
    ASSERT_NO_FATAL_FAILURE(check_kl(p, trial % 5 == 4 ? p : q, type)) << trial;
  }
}

TEST_P(Tokens, DivergencesOfRowsThatAreNearlyEqual) {
  std::vector<std::vector<double>> rows(8,
                                        sample_row(format_, "normal", false, 40, random_).values);
  Batch p = holding(rows, 0.7);
  for (size_t r = 0; r < rows.size(); ++r) rows[r][r] *= 1 + std::ldexp(2.0, 1 - format_.precision);
  Batch q = holding(rows, 0.7);
  check_kl(p, q, DType::float32);
  check_kl(p, q, DType::float64);
}

// With the forward pass's summary, which may lack the entropy's part, and without one.
TEST_P(Tokens, Gradients) {
  for (int trial = 0; trial < 24; ++trial) {
    choose_shape(trial);
    Batch x = some_logits(moderate_);
    const std::vector<Indices> indices = some_indices(x);
    const int64_t picks = std::ssize(indices[0]);
    const bool has_entropy = picks == 0 || trial % 2 == 0;
    Tensor summary = beside(DType::float64, ops::TokenSummary::kSize);
    Tensor grad = beside(type_, std::max<int64_t>(picks, 1));
    Tensor grad_entropy = beside(type_, 1);
    Tensor gradient = tensor(shape_);
    const core::Argument index = view_of(indices);
    backend_.run<Selective>({x.tensor.view(), index, if_so(picks != 0, grad),
                             if_so(picks == 0 || trial % 3 == 1, grad_entropy), summary.view()},
                            axis_, options_);
    randomise(grad);
    randomise(grad_entropy);
    backend_.run<SelectiveBackward>(
        {x.tensor.view(), index, if_so(trial % 3 != 0, summary), if_so(picks != 0, grad),
         if_so(has_entropy, grad_entropy), gradient.view()},
        axis_, options_);

    const auto found = rows_in(gradient);
    const auto of_picks = rows_in(grad);
    const auto of_entropy = rows_in(grad_entropy);
    for (size_t r = 0; r < found.size(); ++r) {
      std::vector<double> cotangents(found[r].size());
      for (int64_t k = 0; k < picks; ++k) {
        if (indices[r][k] != kIgnored) cotangents[indices[r][k]] += of_picks[r][k];
      }
      std::vector<Gradient> expected = softmax_gradients(x.rows[r], cotangents, true);
      const std::vector<Gradient> slopes = entropy_gradients(x.rows[r]);
      const double factor = has_entropy && is_read(indices[r]) ? of_entropy[r][0] : 0;
      for (size_t i = 0; i < slopes.size(); ++i) {
        expected[i].value += factor * slopes[i].value;
        expected[i].size += std::abs(factor) * slopes[i].size;
      }
      ASSERT_NO_FATAL_FAILURE(check_gradients(found[r], expected)) << trial;
    }
  }
}

TEST_P(Tokens, GradientsOfDivergences) {
  for (int trial = 0; trial < 12; ++trial) {
    choose_shape(trial);
    Batch p = some_logits(moderate_);
    Batch q = some_logits(trial % 4 == 0 ? moderate_ : finite_);
    Tensor summary = beside(DType::float64, ops::KlSummary::kSize);
    Tensor grad = beside(type_, 1);
    Tensor gradients[] = {tensor(shape_), tensor(shape_)};
    const bool is_wanted[] = {trial % 3 != 1, trial % 3 != 2};
    backend_.run<ops::SoftmaxKl>({p.tensor.view(), q.tensor.view(), grad.view(), summary.view()},
                                 axis_, options_);
    randomise(grad);
    backend_.run<ops::SoftmaxKlBackward>(
        {p.tensor.view(), q.tensor.view(), if_so(trial % 2 == 0, summary), grad.view(),
         if_so(is_wanted[0], gradients[0]), if_so(is_wanted[1], gradients[1])},
        axis_, options_);

    const auto factors = rows_in(grad);
    const std::vector<std::vector<double>> found[] = {rows_in(gradients[0]), rows_in(gradients[1])};
    for (size_t r = 0; r < factors.size(); ++r) {
      const bool is_constant =
          std::ranges::max(p.rows[r].values) == -kInf || std::isinf(kl(p.rows[r], q.rows[r]));
      const double factor = is_constant ? 0 : factors[r][0];
      auto expected = kl_gradients(p.rows[r], q.rows[r]);
      for (size_t side = 0; side < 2; ++side) {
        if (!is_wanted[side]) continue;
        for (Gradient& each : expected[side])
          each = {factor * each.value, std::abs(factor) * each.size};
        ASSERT_NO_FATAL_FAILURE(check_gradients(found[side][r], expected[side])) << trial;
      }
    }
  }
}

TEST_P(Tokens, NoBitOfAGradientDependsOnItsLayoutOrTheInstructionSet) {
  if (backend_.name == "cuda") GTEST_SKIP() << "a GPU adds the terms in another order";
  std::vector<std::vector<double>> rows(3);
  for (auto& row : rows) row = sample_row(format_, "normal", false, 2500, random_).values;
  Batch p = holding(rows, 0.7);
  std::ranges::reverse(rows);
  Batch q = holding(rows, 0.7);
  const core::Argument index = view_of({{0}, {7}, {2499}});
  const Array ones = Array::of(type_, {1, 1, 1});
  const ConstView grad(ones.address(0), type_, {3, 1});
  const auto results = [&](const RowBackend& backend, const Layout& layout) {
    std::vector<Tensor> all(4, {type_, layout});
    for (const size_t i : {0, 1}) {
      backend.run<SelectiveBackward>(
          {p.tensor.view(), index, {}, grad, i == 0 ? core::Argument() : grad, all[i].view()},
          axis_, options_);
    }
    backend.run<ops::SoftmaxKlBackward>(
        {p.tensor.view(), q.tensor.view(), {}, grad, all[2].view(), all[3].view()}, axis_,
        options_);
    return std::array{rows_in(all[0]), rows_in(all[1]), rows_in(all[2]), rows_in(all[3])};
  };
  const auto expected = results(row_backends()[0], transposed_layout(3, 2500));
  EXPECT_TRUE(results(backend_, dense_layout(shape_)) == expected);
}

// Many short or strided rows go side by side. With a second index, which is ignored, they do not.
TEST_P(Tokens, RowsSideBySideHaveTheBitsOfSingleRows) {
  if (backend_.name == "cuda") GTEST_SKIP() << "only the CPU has these two ways";
  options_.may_raise = false;
  for (const int64_t length : {1, 2, 3, 21, 32, 33, 100, 2100}) {
    const int64_t count = length > 100 ? 9 : pick(random_, 130, 170);
    std::vector<std::vector<double>> rows;
    std::vector<Indices> indices;
    for (int64_t r = 0; r < count; ++r) {
      const std::vector<double>& row = rows.emplace_back(
          sample_row(format_, any_[r % any_.size()], false, length, random_).values);
      const int64_t choices[] = {kIgnored, length, std::ranges::max_element(row) - row.begin(),
                                 pick(random_, 0, length - 1)};
      indices.push_back({choices[std::min<int64_t>(pick(random_, 0, 5), 3)], kIgnored});
    }
    Batch x = holding(rows, length % 2 == 0 ? 1 : 0.7);
    options_.mode = length % 3 == 0 ? Mode::fast : Mode::accurate;
    const Layout layout =
        length % 4 == 1 || length > 100 ? transposed_layout(count, length) : dense_layout(shape_);
    Tensor logits(type_, layout);
    const std::vector<Indices> places = places_in(layout);
    for (int64_t i = 0; i < count * length; ++i)
      logits.array.set(places[i / length][i % length], rows[i / length][i % length]);
    const ConstView index = view_of(indices).value();
    Tensor grad = beside(type_, 2);
    randomise(grad);
    for (const double special : {0.0, kInf, double{NAN}, 1e-35})
      grad.array.set(places_in(grad.layout)[pick(random_, 0, count - 1)][0], special);

    const auto results = [&](int64_t picks) {
      const auto cut = [&](ConstView view) {
        view.shape[1] = picks;
        return view;
      };
      std::array all{
          Tensor(type_, transposed_layout(count, 2)),
          Tensor(DType::float64, dense_layout(Dims(count, int64_t{ops::TokenSummary::kSize}))),
          Tensor(type_, layout)};
      for (const Indices& own : places_in(all[0].layout)) all[0].array.set(own[1], 0);
      backend_.run<Selective>({logits.view(), cut(index), cut(all[0].view()), {}, all[1].view()},
                              axis_, options_);
      backend_.run<SelectiveBackward>(
          {logits.view(), cut(index), all[1].view(), cut(grad.view()), {}, all[2].view()}, axis_,
          options_);
      for (const Indices& own : places_in(all[1].layout)) {  // the shift may be either zero
        const int64_t at = own[ops::TokenSummary::kShift];
        all[1].array.set(at, all[1].array[at] + 0.0);
      }
      return all;
    };
    const auto found = results(1);
    const auto expected = results(2);
    for (size_t i = 0; i < found.size(); ++i)
      ASSERT_TRUE(same(found[i].array, expected[i].array)) << length << " terms, output " << i;
  }
}

// The rows: ignored, with a cotangent of 0, with a NaN, and with each kind of bad index.
TEST_P(Tokens, ANaNOrABadIndexSpoilsOnlyItsOwnRow) {
  Batch x = holding({{NAN, 1}, {NAN, 1}, {NAN, -kInf}, {1, -kInf}, {1, -kInf}, {1, 1}});
  options_.may_raise = false;
  const core::Argument index = view_of({{kIgnored}, {1}, {0}, {2}, {-1}, {0}});
  Array out(type_, 6);
  backend_.run<Selective>(
      {x.tensor.view(), index, ConstView(out.address(0), type_, {6, 1}), {}, {}}, axis_, options_);
  EXPECT_TRUE(same(out, Array::of(type_, {0, NAN, NAN, NAN, NAN, -0.6931471805599453})));
  const Array grad = Array::of(type_, {NAN, 0, 1, 1, 1, 1});
  Array gradient(type_, 12);
  backend_.run<SelectiveBackward>({x.tensor.view(),
                                   index,
                                   {},
                                   ConstView(grad.address(0), type_, {6, 1}),
                                   {},
                                   ConstView(gradient.address(0), type_, shape_)},
                                  axis_, options_);
  EXPECT_TRUE(same(gradient, Array::of(type_, {0, 0, 0, 0, NAN, 0, NAN, 0, NAN, 0, 0.5, -0.5})));
}

}  // namespace
}  // namespace logaddexp::test
