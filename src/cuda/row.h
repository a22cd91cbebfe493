// The Rows of core/rows.h as a kernel's parameter. Types are told apart at run time, since every
// thread takes the same branch.
#pragma once

#include <cmath>

#include "core/rows.h"
#include "cuda/indexing.h"
#include "math/element.h"
#include "ops/rows/exact.h"
#include "ops/rows/sums-inl.h"

namespace logaddexp::cuda::rows {

using namespace ops::row;
using namespace ops::row::single_lane;

// Of the last stage. A GPU reserves its stack for every thread that it can hold, so only weights
// get enough to tell the smallest double from 0.
inline constexpr int kLimbsWithoutWeights = 6;
inline constexpr int kLimbsWithWeights = 20;

// A kernel knows its operands by their roles, so that each offset can stay in a register.
enum Slot : size_t { kValue, kOther, kWhere, kVector, kFirst, kSecond, kRowNumber, kSlots };

// Among the strides of a core::Axis, which has room for more than the operands.
inline constexpr size_t kStrideOfRowNumber = core::kMaxRowOperands;

struct RowIndex {
  explicit RowIndex(const core::Rows& rows)
      : count(rows.across.size),
        length(rows.along.size),
        is_weighted(rows.weights.has_value()),
        has_addends(rows.addends.has_value()) {
    constexpr size_t kAbsent = core::kMaxOperands - 1;
    const size_t places[kSlots] = {core::kValues,
                                   rows.weights.value_or(rows.addends.value_or(kAbsent)),
                                   rows.where.value_or(kAbsent),
                                   rows.row_input.value_or(rows.term_input.value_or(kAbsent)),
                                   rows.result,
                                   rows.result + 1,
                                   kStrideOfRowNumber};
    for (const core::Loops* loops : {&rows.along, &rows.across}) {
      along_rank = axes.rank;
      for (size_t i = 0; i < loops->rank; ++i) {
        core::Axis axis = loops->axes[i];
        for (size_t j = 0; j < kSlots; ++j) axis.stride[j] = loops->axes[i].stride[places[j]];
        axes.append(axis);
      }
    }
    for (size_t j = 0; j < kSlots; ++j) {
      data[j] = rows.data[places[j]];
      dtype[j] = rows.dtype[places[j]];
    }
  }

  int64_t count;
  int64_t length;
  bool is_weighted;
  bool has_addends;
  uint32_t along_rank;
  Axes<int64_t, kSlots> axes;
  char* data[kSlots];
  DType dtype[kSlots];
};

// The Row of ops/rows/exact.h.
class Row {
 public:
  LOGADDEXP_INLINE Row(const RowIndex& index, int64_t number)
      : index_(index), start_(index.axes.locate(number, index.along_rank, index.axes.rank)) {}

  LOGADDEXP_INLINE int64_t offset(size_t operand, int64_t i) const {
    return start_.offset[operand] + index_.axes.locate(i, 0, index_.along_rank).offset[operand];
  }

  LOGADDEXP_INLINE double read(size_t operand, int64_t i) const {
    return math::read(index_.data[operand], index_.dtype[operand], offset(operand, i));
  }

  LOGADDEXP_INLINE void write(int64_t i, double value, size_t operand = kFirst) const {
    math::write(index_.data[operand], index_.dtype[operand], offset(operand, i), value);
  }

  // Writes the result if both ends round to it, and otherwise marks it.
  LOGADDEXP_INLINE bool settle(int64_t i, Bracket<double> ends) const {
    return math::settle(index_.data[kFirst], index_.dtype[kFirst], offset(kFirst, i), ends.first,
                        ends.second);
  }

  LOGADDEXP_INLINE int64_t length() const { return index_.length; }
  LOGADDEXP_INLINE double value(int64_t i) const {
    if (index_.data[kWhere] != nullptr && index_.data[kWhere][offset(kWhere, i)] == 0)
      return -kInfinity;
    return index_.has_addends ? read(kValue, i) + read(kOther, i) : read(kValue, i);
  }
  LOGADDEXP_INLINE double low(int64_t i) const {
    return index_.has_addends ? two_sum(read(kValue, i), read(kOther, i)).low : 0;
  }
  LOGADDEXP_INLINE double weight(int64_t i) const {
    return index_.is_weighted ? read(kOther, i) : 1;
  }
  LOGADDEXP_INLINE double cotangent(int64_t i) const { return read(kVector, i); }
  LOGADDEXP_INLINE bool is_marked(int64_t i) const { return std::isnan(read(kFirst, i)); }
  LOGADDEXP_INLINE math::Precision precision() const {
    return math::precision_of(index_.dtype[kFirst]);
  }

  // There is no memory to sort in, so this takes a pass for each distinct value.
  template <class Visit>
  LOGADDEXP_INLINE void for_each_sorted(const Visit& visit) const {
    for (double current = kInfinity; current != -kInfinity;) {
      double next = -kInfinity;
      for (int64_t i = 0; i < length(); ++i) {
        const double own = value(i);
        if (own == current) visit(own, weight(i));
        if (own < current) next = math::greater(own, next);
      }
      current = next;
    }
  }

 private:
  const RowIndex& index_;
  Place<int64_t, kSlots> start_;
};

LOGADDEXP_INLINE Sum<double> no_terms() { return {-kInfinity, 0, {0, 0}, 0}; }
LOGADDEXP_INLINE Sum<double> one_term(double value) { return {value, 1, {0, 0}, 0}; }

}  // namespace logaddexp::cuda::rows
