// The lists beside each row, of core/lists.h.
#pragma once

#include "core/lists.h"
#include "cuda/rows/exact.cuh"
#include "ops/all_summaries-inl.h"

namespace logaddexp::cuda::rows {

// What a kernel needs besides the Layout.
struct Lists {
  explicit Lists(const core::Lists& rows)
      : picks(rows.picks), ignore_index(rows.call->options.ignore_index) {
    const auto places = places_of(rows);
    for (uint32_t slot = 0; slot < kSlots; ++slot) {
      step[slot] = rows.step[places[slot]];
      slot_of[places[slot]] = static_cast<Slot>(slot);
    }
  }

  LOGADDEXP_INLINE double* summary_of(const Layout& layout, int64_t row) const {
    return reinterpret_cast<double*>(layout.data[kSummary]) + layout.offset_of_row(kSummary, row);
  }

  int64_t picks;
  int64_t ignore_index;
  int64_t step[kSlots];
  Slot slot_of[core::kMaxOperands] = {};
};

// The Row of ops/rows/summary-inl.h. Each of the sharers sees only its share of the indices.
class ListRow : public Row {
 public:
  LOGADDEXP_INLINE ListRow(const Layout& layout, const Lists& lists, int64_t number,
                           Sharers sharers)
      : Row(layout, number), lists_(lists), lane_(sharers.own), lanes_(sharers.count) {}

  LOGADDEXP_INLINE int64_t picks() const {
    return (lists_.picks - lane_ + lanes_ - 1) >> (__ffs(lanes_) - 1);
  }
  LOGADDEXP_INLINE int64_t index(int64_t k) const {
    return reinterpret_cast<const int64_t*>(layout().data[kIndex])[offset_of(kIndex, k)];
  }
  LOGADDEXP_INLINE bool is_ignored(int64_t k) const { return index(k) == lists_.ignore_index; }

  LOGADDEXP_INLINE bool has(size_t operand) const { return data_of(operand) != nullptr; }
  LOGADDEXP_INLINE DType type(size_t operand) const {
    return layout().dtype[lists_.slot_of[operand]];
  }

  LOGADDEXP_RARE double read(size_t operand, int64_t k) const {
    return math::read(data_of(operand), type(operand), offset_of(lists_.slot_of[operand], k));
  }

  // The first lane has the row's own output.
  LOGADDEXP_RARE bool settle(size_t operand, int64_t k, double first, double second) const {
    const Slot slot = lists_.slot_of[operand];
    if (lists_.step[slot] == 0 && lane_ != 0) return true;
    return math::settle(data_of(operand), type(operand), offset_of(slot, k), first, second);
  }

 private:
  LOGADDEXP_INLINE char* data_of(size_t operand) const {
    return layout().data[lists_.slot_of[operand]];
  }
  LOGADDEXP_INLINE int64_t offset_of(Slot slot, int64_t k) const {
    return layout().offset_of_row(slot, number()) + (lane_ + k * lanes_) * lists_.step[slot];
  }

  const Lists& lists_;
  uint32_t lane_;
  uint32_t lanes_;
};

// A summary for each row, in scratch memory.
struct Members {
  double at[kMostSaved];
};

// Takes the rows that the journey has left through a forward pass. With room for `members` it
// writes only those, which is for a backward pass.
void summarise(ops::SelectiveLogSoftmax op, Journey& journey, bool has_entropy, Members* members);
void summarise(ops::SoftmaxKl op, Journey& journey, bool has_entropy, Members* members);

}  // namespace logaddexp::cuda::rows
