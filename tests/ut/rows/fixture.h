// What the tests of every operation on rows share: tensors in random layouts, filled with samples.
#pragma once

#include <cmath>
#include <map>

#include "ut/rows/backends.h"

namespace logaddexp::test {

// A tensor with guard elements between its own.
struct Tensor {
  Tensor(DType type, Layout own)
      : layout(std::move(own)),
        array(Array::of(type, std::vector<double>(layout.storage_size, 7))) {}

  View view() { return array.view(layout); }

  Layout layout;
  Array array;
};

inline core::Argument if_so(bool is_given, Tensor& tensor) {
  return is_given ? core::Argument(tensor.view()) : std::nullopt;
}

class Rows : public OnRows {
 protected:
  Tensor tensor(const Dims& shape, bool may_repeat = false) {
    return {type_, random_layout(random_, shape, may_repeat, {})};
  }

  Dims some_axes(const Dims& shape) {
    Dims axes;
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      if (pick(random_, 0, 1) == 0) axes.push_back(axis - pick(random_, 0, 1) * std::ssize(shape));
    }
    return axes;
  }

  static Dims kept(Dims shape, const Dims& axes) {
    for (const int64_t axis : axes) shape[axis < 0 ? axis + shape.size() : axis] = 1;
    return shape;
  }

  // For each row, the numbers of its elements in row-major order.
  static std::vector<std::vector<int64_t>> rows_of(const Dims& shape, const Dims& axes) {
    const Layout results = dense_layout(kept(shape, axes));
    std::vector<std::vector<int64_t>> rows(count_of(results.shape));
    int64_t number = 0;
    for (const int64_t position : results.positions(shape))
      rows[position - results.offset].push_back(number++);
    return rows;
  }

  // Fills each row with a sample, and returns what it holds once every row has been written.
  std::vector<reference::Row> fill(const Dims& shape, const Dims& axes, Tensor& x, Tensor* weights,
                                   const std::vector<std::string_view>& regions) {
    const auto rows = rows_of(shape, axes);
    const std::vector<int64_t> at[] = {x.layout.positions(shape),
                                       (weights ? *weights : x).layout.positions(shape)};
    for (const auto& numbers : rows) {
      const reference::Row row =
          sample_row(format_, regions[random_() % regions.size()], false, numbers.size(), random_);
      for (size_t i = 0; i < numbers.size(); ++i) {
        x.array.set(at[0][numbers[i]], row.values[i]);
        if (weights)
          weights->array.set(at[1][numbers[i]], row.weights.empty()
                                                    ? static_cast<double>(pick(random_, -1, 2))
                                                    : row.weights[i]);
      }
    }
    std::vector<reference::Row> held(rows.size());
    for (size_t r = 0; r < rows.size(); ++r) {
      for (const int64_t number : rows[r]) {
        held[r].values.push_back(x.array[at[0][number]]);
        if (weights) held[r].weights.push_back(weights->array[at[1][number]]);
      }
    }
    return held;
  }

  void randomise(Tensor& vector) {
    for (int64_t i = 0; i < vector.array.size(); ++i)
      vector.array.set(i, static_cast<double>(pick(random_, -8, 8)) / 4);
  }

  // `sizes` is what each element would be if nothing cancelled, and `units` is in u of the
  // arithmetic.
  void expect_close(const Tensor& actual,
                    const std::map<int64_t, std::pair<long double, long double>>& expected,
                    double units) {
    const double unit = type_ == DType::float64 ? 0x1p-53 : 0x1p-27;
    for (int64_t i = 0; i < actual.array.size(); ++i) {
      const auto [value, size] = expected.contains(i) ? expected.at(i) : std::pair(7.0L, 0.0L);
      if (!std::isfinite(decode(format_, encode(format_, static_cast<double>(2 * size))))) continue;
      const long double bound = size * units * unit +
                                std::abs(value) * std::ldexp(1.01, -format_.precision) +
                                std::ldexp(4.0, format_.min_exponent);
      ASSERT_LE(std::abs(actual.array[i] - value), bound)
          << i << " of " << describe(actual.layout) << value;
    }
  }

  const std::vector<std::string_view> every_region_{std::begin(reference::kRowRegions),
                                                    std::end(reference::kRowRegions)};
  const std::vector<std::string_view> finite_{"normal", "dominant", "ascending"};
};

}  // namespace logaddexp::test
