// The one place where a call is validated, broadcast and reduced to the fewest loops.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "logaddexp/types.h"

namespace logaddexp::core {

enum Operand : size_t { kX, kY, kOut };

// One loop. Strides count elements; a broadcast input has stride 0.
struct Axis {
  int64_t extent;
  std::array<int64_t, 3> stride;
};

// Loops that visit every output element once, innermost first. The output's strides are positive
// and ascending, no two axes could be merged, and an extent is 1 only in a plan of one element.
struct Loops {
  int64_t size;                   // output elements; if 0, the other members mean nothing
  std::array<int64_t, 3> offset;  // of the first element visited, from each view's `data`
  size_t rank;                    // at least 1
  std::array<Axis, Dims::kMaxRank> axes;
};

// Checks types, shapes and strides, and never looks at `data`.
Loops make_loops(const ConstView& x, const ConstView& y, const ConstView& out);

struct Plan {
  Loops loops;
  DType dtype;
  const void* x;  // the first element visited
  const void* y;
  void* out;
};

// Checks addresses and overlap as well: each input is `out` itself or shares no element with it.
Plan make_plan(const ConstView& x, const ConstView& y, const View& out);

}  // namespace logaddexp::core
