// The plan of a call whose rows each have lists beside them: indices, their results, or a summary.
#pragma once

#include <cstdint>

#include "core/rows.h"

namespace logaddexp::core {

// There is one axis, and `along` keeps its order. `across` leads to the first element of each list.
// An empty list counts as absent.
struct Lists : Rows {
  explicit Lists(const Call& given);

  // Throws an IndexError for the first index that is neither ignored nor in its row. It reads the
  // indices, so they must be on the CPU.
  void check_indices() const;

  size_t index = 0;            // the place of that operand
  int64_t picks = 0;           // the indices of each row
  PerOperand<int64_t> step{};  // from one element of a list to the next
};

}  // namespace logaddexp::core
