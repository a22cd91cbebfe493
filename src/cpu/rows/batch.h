// Rows that are worked on together, and single rows as the exact stages take them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/rows.h"
#include "math/element.h"

namespace logaddexp::cpu::rows {

using core::offset_in;
using math::ceil_div;

// Neighbours along one axis. Each is called a lane.
struct Batch {
  Batch slice(int64_t first, int64_t count) const {
    Batch part{rows, axis, data, count};
    for (size_t i = 0; i < core::kMaxRowOperands; ++i) {
      if (data[i] != nullptr) part.data[i] += first * axis.stride[i] * rows.bytes[i];
    }
    return part;
  }

  const core::Rows& rows;
  const core::Axis& axis;
  core::PerOperand<char*> data;
  int64_t lanes;
};

class Batches {
 public:
  explicit Batches(const core::Rows& rows) : rows_(rows) {
    constexpr int64_t kEnough = 16;
    for (size_t i = 1; i < rows.across.rank && axis().extent < kEnough; ++i) {
      if (rows.across.axes[i].extent > axis().extent) axis_ = i;
    }
  }

  const core::Axis& axis() const { return rows_.across.axes[axis_]; }

  // Whether values are closer to the next row's than to the next in their own.
  bool run_across() const {
    const int64_t step = std::abs(rows_.along.axes[0].stride[core::kValues]);
    return step != 1 && axis().stride[core::kValues] < step;
  }

  void set_lanes(int64_t lanes) { lanes_ = lanes; }
  int64_t count() const {
    return rows_.across.size / axis().extent * ceil_div(axis().extent, lanes_);
  }

  Batch operator[](int64_t number) const {
    Batch batch{rows_, axis(), rows_.data, 0};
    for (size_t i = 0; i < rows_.across.rank; ++i) {
      const core::Axis& axis = rows_.across.axes[i];
      const int64_t each = i == axis_ ? lanes_ : 1;
      const int64_t places = ceil_div(axis.extent, each);
      const int64_t index = number % places * each;
      number /= places;
      if (i == axis_) batch.lanes = std::min(lanes_, axis.extent - index);
      for (size_t operand = 0; operand < core::kMaxRowOperands; ++operand) {
        if (rows_.has(operand))
          batch.data[operand] += index * axis.stride[operand] * rows_.bytes[operand];
      }
    }
    return batch;
  }

 private:
  const core::Rows& rows_;
  size_t axis_ = 0;
  int64_t lanes_ = 1;
};

template <class AnyRow, class Visit>
void for_each_sorted_term(const AnyRow& row, const Visit& visit) {
  std::vector<std::pair<double, double>> terms;
  for (int64_t i = 0; i < row.length(); ++i) {
    if (const double weight = row.weight(i); weight != 0) terms.emplace_back(row.value(i), weight);
  }
  std::sort(terms.rbegin(), terms.rend());
  for (const auto& term : terms) visit(term.first, term.second);
}

// The Row of ops/rows/exact.h.
class Row {
 public:
  Row(const Batch& batch, int64_t lane) : rows_(batch.rows), data_(batch.slice(lane, 1).data) {}

  int64_t length() const { return rows_.along.size; }
  double value(int64_t i) const { return term(i).high; }
  double low(int64_t i) const { return term(i).low; }

  double cotangent(int64_t i) const { return read(rows_.term_input.value(), i); }

  double weight(int64_t i) const {
    if (rows_.where && data_[*rows_.where][offset_in(rows_.along, *rows_.where, i)] == 0) return 0;
    return rows_.weights ? read(*rows_.weights, i) : 1;
  }

  template <class Visit>
  void for_each_sorted(const Visit& visit) const {
    for_each_sorted_term(*this, visit);
  }

  math::Precision precision() const { return math::precision_of(rows_.dtype[rows_.result]); }
  bool is_marked(int64_t i) const { return std::isnan(read(rows_.result, i)); }

  double read(size_t operand, int64_t i) const {
    return math::read(data_[operand], rows_.dtype[operand], offset_in(rows_.along, operand, i));
  }

  // Unless the output is absent.
  void write(int64_t i, double value, size_t operand) const {
    if (!rows_.has(operand)) return;
    math::write(data_[operand], rows_.dtype[operand], offset_in(rows_.along, operand, i),
                rows_.is_total[operand] ? read(operand, i) + value : value);
  }
  void write(int64_t i, double value) const { write(i, value, rows_.result); }

 private:
  math::single_lane::Split<double> term(int64_t i) const {
    const double own = read(core::kValues, i);
    if (!rows_.addends) return {own, 0};
    return math::single_lane::two_sum(own, read(*rows_.addends, i));
  }

  const core::Rows& rows_;
  core::PerOperand<char*> data_;
};

}  // namespace logaddexp::cpu::rows
