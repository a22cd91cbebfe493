// The backward pass of a matrix product. A term a + b is never rounded before it is compared with
// the largest, since a mask such as -1e30 in either would hide the other.
#pragma once

#include "cuda/row_sums.h"
#include "ops/logmatmulexp/formulas-inl.h"

namespace logaddexp::cuda::rows {

// The sum of an entry's powers, over the largest of them.
struct EntrySum {
  LOGADDEXP_INLINE static Split<double> half_of(const Row& row, int64_t i) {
    return half_term(row.read(kValue, i), row.read(kOther, i));
  }

  LOGADDEXP_INLINE double share_of(Split<double> half) const {
    return share<true>(gap_between(half, top), 0.0);
  }

  LOGADDEXP_INLINE friend double gradient_of(const EntrySum& entry, const Row& terms, int64_t i,
                                             bool /*is_second*/) {
    return times_or_zero(quotient(entry.share_of(half_of(terms, i)), entry.sum),
                         terms.read(kVector, i));
  }

  Split<double> top;  // half of the largest term
  double sum;
};

// For a SumKernel.
struct EntryTerms {
  using State = EntrySum;

  LOGADDEXP_INLINE static State zero() { return {{-kInfinity, 0}, 0}; }
  LOGADDEXP_INLINE static State add(const State& a, const State& b) {
    State both{higher(b.top, a.top), 0};
    both.sum = a.sum * both.share_of(a.top) + b.sum * both.share_of(b.top);
    return both;
  }

  LOGADDEXP_INLINE static bool is_wanted(int64_t /*entry*/) { return true; }
  LOGADDEXP_INLINE Row start(int64_t entry) const { return {index, entry}; }
  LOGADDEXP_INLINE static Split<double> fetch(const Row& row, int64_t i) {
    return EntrySum::half_of(row, i);
  }
  LOGADDEXP_INLINE static State term(Split<double> half) { return {half, 1}; }
  LOGADDEXP_INLINE void write(int64_t entry, const State& sum) const { sums[entry] = sum; }

  RowIndex index;
  EntrySum* sums;
};

template <class Device>
void product_gradients(const core::Rows& rows, Device& device) {
  auto* const sums = allocate<EntrySum>(device, rows.across.size);
  launch_sums<int64_t>(EntryTerms{RowIndex(rows), sums}, grid_of(rows), device);
  write_gradients(rows, sums, device);
}

}  // namespace logaddexp::cuda::rows
