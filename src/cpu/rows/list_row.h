// One row of a core::Lists: the Row of ops/rows/summary-inl.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/lists.h"
#include "math/big_float.h"

namespace logaddexp::cpu::rows {

class ListRow {
 public:
  ListRow(const core::Lists& rows, const core::PerOperand<char*>& data)
      : rows_(rows), data_(data) {}
  ListRow(const core::Lists& rows, int64_t number) : ListRow(rows, rows.data) {
    for (size_t i = 0; i < rows.call->signature.size; ++i) {
      if (rows.has(i)) data_[i] += core::offset_in(rows.across, i, number) * rows.bytes[i];
    }
  }

  const core::PerOperand<char*>& data() const { return data_; }

  int64_t length() const { return rows_.along.size; }
  double value(int64_t i) const;
  static double weight(int64_t /*i*/) { return 1; }
  math::Precision precision() const;

  int64_t picks() const { return rows_.picks; }
  int64_t index(int64_t k) const {
    return reinterpret_cast<const int64_t*>(data_[rows_.index])[k * rows_.step[rows_.index]];
  }
  bool is_ignored(int64_t k) const { return index(k) == rows_.call->options.ignore_index; }

  bool has(size_t operand) const { return rows_.has(operand); }
  DType type(size_t operand) const { return rows_.dtype[operand]; }
  double read(size_t operand, int64_t k) const;
  bool settle(size_t operand, int64_t k, double first, double second) const;

  // Of a saved summary.
  double& member(size_t operand, int64_t k) const {
    return reinterpret_cast<double*>(data_[operand])[k * rows_.step[operand]];
  }

  // These are for the operands that have the terms' shape.
  bool is_run(size_t operand) const { return stride(operand) == 1 || length() == 1; }
  char* address(size_t operand, int64_t i) const {
    return data_[operand] + i * stride(operand) * rows_.bytes[operand];
  }

 private:
  int64_t stride(size_t operand) const { return rows_.along.axes[0].stride[operand]; }

  const core::Lists& rows_;
  core::PerOperand<char*> data_;
};

}  // namespace logaddexp::cpu::rows
