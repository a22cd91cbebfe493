// The backward pass: its values, and their sums over broadcast axes.
#pragma once

#include <array>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "support/known.h"
#include "ut/cases.h"
#include "ut/conformance/gradient.h"
#include "ut/conformance/palette.h"
#include "ut/conformance/special_values.h"

namespace logaddexp::test {

class Derivatives : public Conformance {
 protected:
  using Both = std::array<Array, 2>;

  static Both gradients_on(const Backend& backend, const Array& grad, const Pairs& pairs) {
    Both both{grad, grad};
    backend.backward(grad.view(), pairs.x.view(), pairs.y.view(), both[0].view(), both[1].view());
    return both;
  }

  testing::AssertionResult allows(const Gradient& expected, int side, double result) const {
    return expected.allows(format_, side == 0 ? bounds_.x : bounds_.y, result);
  }

  void judge(const Array& grad, const Pairs& pairs, const Both& both) const {
    for (int64_t i = 0; i < grad.size(); ++i) {
      const auto slopes = derivatives(subject_.reference, pairs.x[i], pairs.y[i]);
      for (const int side : {0, 1}) {
        Gradient expected;
        expected.add(grad[i], side == 0 ? slopes.x : slopes.y);
        ASSERT_TRUE(allows(expected, side, both[side][i]))
            << grad[i] << " by "
            << "xy"[side] << " at " << pairs.x[i] << ", " << pairs.y[i];
      }
    }
  }

  // The portable kernels against MPFR, and the others against those. Then each gradient alone, and
  // in place.
  void check(const Array& grad, const Pairs& pairs) const {
    const Both expected = gradients_on(portable_, grad, pairs);
    if (is_portable_) judge(grad, pairs, expected);
    const Both both = gradients_on(backend_, grad, pairs);
    for (const int side : {0, 1}) {
      ASSERT_TRUE(same(both[side], expected[side])) << "xy"[side];
      Array in_place = grad;
      Backend::Gradient views[2];
      views[side] = in_place.view();
      backend_.backward(in_place.view(), pairs.x.view(), pairs.y.view(), views[0], views[1]);
      ASSERT_TRUE(same(in_place, expected[side])) << "xy"[side];
    }
  }

  // `wanted` has a bit for each gradient.
  void check_layouts(const Layout& x, const Layout& y, const Layout& grad, int64_t wanted = 3) {
    if (HasFailure()) return;
    SCOPED_TRACE(describe(x) + describe(y) + describe(grad) + std::to_string(wanted));
    const Painted xs = paint(random_, x_values_, x.storage_size);
    const Painted ys = paint(random_, y_values_, y.storage_size);
    const Painted grads = paint(random_, Array::of(type_, cotangents_), grad.storage_size);
    const Layout outputs[] = {any_layout(x.shape, false), any_layout(y.shape, false)};
    const auto run = [&](const Backend& backend, int threads) {
      Both both{Array(type_, outputs[0].storage_size), Array(type_, outputs[1].storage_size)};
      Backend::Gradient views[2];
      for (const int side : {0, 1}) {
        std::memset(both[side].address(0), kUntouched & 0xff, both[side].size() * format_.bytes);
        if ((wanted >> side & 1) != 0) views[side] = both[side].view(outputs[side]);
      }
      dispatch::set_thread_limit(threads);
      backend.backward(grads.values.view(grad), xs.values.view(x), ys.values.view(y), views[0],
                       views[1]);
      return both;
    };
    const Both both = run(backend_, 3);

    // On the CPU the order of a sum depends on neither the threads nor the instruction set.
    if (backend_.device == Device::cpu) {
      const Both expected = run(portable_, 1);
      for (const int side : {0, 1}) ASSERT_TRUE(same(both[side], expected[side])) << "xy"[side];
      if (!is_portable_) return;
    }

    const std::vector<int64_t> in_x = x.positions(grad.shape);
    const std::vector<int64_t> in_y = y.positions(grad.shape);
    const std::vector<int64_t> in_grad = grad.positions(grad.shape);
    for (const int side : {0, 1}) {
      std::vector<Gradient> sums(both[side].size());
      const std::vector<int64_t> in_sums = outputs[side].positions(grad.shape);
      for (size_t n = 0; n < in_sums.size() && (wanted >> side & 1) != 0; ++n) {
        const auto& slopes = slopes_[xs.colours[in_x[n]]][ys.colours[in_y[n]]];
        sums[in_sums[n]].add(cotangents_[grads.colours[in_grad[n]]],
                             side == 0 ? slopes.x : slopes.y);
      }
      for (int64_t i = 0; i < both[side].size(); ++i) {
        if (sums[i].has_terms()) {
          ASSERT_TRUE(allows(sums[i], side, both[side][i])) << "xy"[side] << ' ' << i;
        } else {
          ASSERT_EQ(both[side].bits(i), kUntouched >> (64 - 8 * format_.bytes)) << "xy"[side];
        }
      }
    }
  }

  void check_shapes(const Dims& x_shape, const Dims& y_shape, int64_t wanted = 3) {
    const Layout x = any_layout(x_shape, true);
    const Layout y = any_layout(y_shape, true);
    check_layouts(x, y, any_layout(core::broadcast(x_shape, y_shape), true), wanted);
  }

  void SetUp() override {
    for (int i = 0; i < 9; ++i) {
      slopes_[i / 3][i % 3] = derivatives(subject_.reference, x_values_[i / 3], y_values_[i % 3]);
    }
  }

 private:
  static constexpr uint64_t kUntouched = 0x5555'5555'5555'5555;

  const reference::Derivatives bounds_ = derivative_bounds(subject_.reference);
  const std::vector<double> cotangents_{-2, -1, 1, 3};
  // Every pair is regular, since one NaN would hide all the other terms of a sum.
  const Array x_values_ = Array::of(type_, {-1, 1, 2});
  const Array y_values_ =
      is_regular(subject_.reference, -1, 2) ? x_values_ : Array::of(type_, {-2, -3, -4});
  reference::Derivatives slopes_[3][3] = {};
};

TEST_P(Derivatives, TableRowsAndSampledPairs) {
  const auto cotangents = [&](int64_t count) {
    return sample(samples::Region::normal, count, 1).x;
  };
  const Pairs rows = read_cases(subject_.op, type_).pairs;
  check(cotangents(rows.size()), rows);
  const Array grad = cotangents(1003);
  for (const auto& [name, region] : samples::kRegions) {
    SCOPED_TRACE(name);
    check(grad, sample(region, grad.size(), 2));
  }
}

TEST_P(Derivatives, SpecialOperandsAndCotangents) {
  const Pairs pairs = special_pairs(type_);
  const double largest = decode(format_, encode(format_, INFINITY) - 1);
  for (const double cotangent : std::vector<double>{0, -0.0, 1, -3, largest, INFINITY, NAN}) {
    const Array grad = Array::of(type_, std::vector(pairs.size(), cotangent));
    judge(grad, pairs, gradients_on(backend_, grad, pairs));
  }
}

TEST_P(Derivatives, KnownSlopesAreExact) {
  const double largest = decode(format_, encode(format_, INFINITY) - 1);
  for (const auto& [op, x, y, by_x, by_y] : reference::kKnownSlopes) {
    if (op != subject_.reference) continue;
    for (const double grad : std::vector<double>{1, largest, INFINITY}) {
      const Both both = gradients_on(backend_, Array::of(type_, {grad}),
                                     {Array::of(type_, {x}), Array::of(type_, {y})});
      EXPECT_TRUE(same(both[0], Array::of(type_, {by_x == 0 ? 0 : grad * by_x}))) << x << ' ' << y;
      EXPECT_TRUE(same(both[1], Array::of(type_, {by_y == 0 ? 0 : grad * by_y}))) << x << ' ' << y;
    }
  }
}

TEST_P(Derivatives, EveryStartAndTail) {
  for (int64_t start = 0; start < 8; ++start) {
    for (const int64_t length : {1, 2, 3, 7, 8, 9, 17, 511, 1025, 2048}) {
      const Layout shifted{length, 1, start, length + 8};
      check_layouts(shifted, dense_layout(length), shifted, pick(random_, 1, 3));
    }
  }
}

TEST_P(Derivatives, RowsColumnsAndTransposes) {
  for (const auto& [m, n] : {std::pair{700, 3}, {3, 700}, {16, 16}, {65, 129}}) {
    const Layout matrix = dense_layout({m, n});
    check_layouts(dense_layout(n), matrix, matrix);
    check_layouts(dense_layout({m, 1}), dense_layout(n), matrix);
    check_layouts(matrix, dense_layout({}), matrix);
    check_layouts(transposed_layout(m, n), matrix, matrix);
    check_layouts(matrix, transposed_layout(m, n), transposed_layout(m, n));
  }
}

TEST_P(Derivatives, RandomLayouts) {
  for (int trial = 0; trial < 100; ++trial) {
    const auto [x, y] = random_operand_shapes(random_, any_shape(trial % 16 == 0 ? 60'000 : 5000));
    check_shapes(x, y, trial % 2 == 0 ? 3 : pick(random_, 0, 3));
  }
}

TEST_P(Derivatives, LongSumsOnThreeThreads) {
  check_shapes({140'000}, {});
  check_shapes({3}, {50'000, 3});
  check_shapes({50'000, 3}, {50'000, 1});
  check_shapes({60, 1}, {1, 2500});
  check_shapes({40, 1, 300}, {11, 300});
}

TEST_P(Derivatives, ASumOfNoTermsIsZero) {
  const Array input = Array::of(type_, {1, 2});
  const View empty(nullptr, type_, {0, 2});
  for (const int side : {0, 1}) {
    Array gradient = Array::of(type_, {7, 7, 7});
    ConstView inputs[] = {empty, empty};
    View gradients[] = {empty, empty};
    inputs[side] = input.view();
    gradients[side] = gradient.view({2, 2, 0, 3});
    backend_.backward(empty, inputs[0], inputs[1], gradients[0], gradients[1]);
    EXPECT_TRUE(same(gradient, Array::of(type_, {0, 7, 0})));
  }
}

}  // namespace logaddexp::test
