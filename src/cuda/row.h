// The Rows of core/rows.h as a kernel's parameter. Types are told apart at run time, since every
// thread takes the same branch.
#pragma once

#include <cmath>

#include "core/rows.h"
#include "cuda/indexing.h"
#include "math/element.h"
#include "ops/logsumexp/derivatives-inl.h"
#include "ops/logsumexp/exact.h"

namespace logaddexp::cuda::rows {

using namespace ops::row;
using namespace ops::row::single_lane;

// Of the last stage. A GPU reserves its stack for every thread that it can hold, so only weights
// get enough to tell the smallest double from 0.
inline constexpr int kLimbsWithoutWeights = 6;
inline constexpr int kLimbsWithWeights = 20;

using Offsets = Place<int64_t, core::kRowOperands>;

struct RowIndex {
  explicit RowIndex(const core::Rows& rows)
      : count(rows.across.size),
        length(rows.along.size),
        is_weighted(rows.is_weighted),
        is_product(rows.is_product) {
    for (size_t i = 0; i < rows.along.rank; ++i) axes.append(rows.along.axes[i]);
    along_rank = axes.rank;
    for (size_t i = 0; i < rows.across.rank; ++i) axes.append(rows.across.axes[i]);
    std::copy_n(rows.data.begin(), core::kRowOperands, data);
    std::copy_n(rows.dtype.begin(), core::kRowOperands, dtype);
  }

  int64_t count;
  int64_t length;
  bool is_weighted;
  bool is_product;
  uint32_t along_rank;
  Axes<int64_t, core::kRowOperands> axes;
  char* data[core::kRowOperands];
  DType dtype[core::kRowOperands];
};

// The Row of ops/logsumexp/exact.h.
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

  LOGADDEXP_INLINE void write(int64_t i, double value, size_t operand = core::kResult) const {
    math::write(index_.data[operand], index_.dtype[operand], offset(operand, i), value);
  }

  // Writes the result if both ends round to it, and otherwise marks it.
  LOGADDEXP_INLINE bool settle(int64_t i, Bracket<double> ends) const {
    return math::settle(index_.data[core::kResult], index_.dtype[core::kResult],
                        offset(core::kResult, i), ends.first, ends.second);
  }

  LOGADDEXP_INLINE int64_t length() const { return index_.length; }
  LOGADDEXP_INLINE double value(int64_t i) const {
    return index_.is_product ? read(core::kValues, i) + read(core::kWeights, i)
                             : read(core::kValues, i);
  }
  LOGADDEXP_INLINE double low(int64_t i) const {
    return index_.is_product ? two_sum(read(core::kValues, i), read(core::kWeights, i)).low : 0;
  }
  LOGADDEXP_INLINE double weight(int64_t i) const {
    return index_.is_weighted ? read(core::kWeights, i) : 1;
  }
  LOGADDEXP_INLINE bool is_marked(int64_t i) const { return std::isnan(read(core::kResult, i)); }
  LOGADDEXP_INLINE math::Precision precision() const {
    return math::precision_of(index_.dtype[core::kResult]);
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
  Offsets start_;
};

LOGADDEXP_INLINE Sum<double> no_terms() { return {-kInfinity, 0, {0, 0}, 0}; }
LOGADDEXP_INLINE Sum<double> one_term(double value) { return {value, 1, {0, 0}, 0}; }

}  // namespace logaddexp::cuda::rows
