// The one place where a call is validated, broadcast and reduced to the fewest loops.
#pragma once

#include <cstddef>

#include "core/loops.h"
#include "logaddexp/types.h"

namespace logaddexp::core {

enum Operand : size_t { kX, kY, kOut };

using Axis = BasicAxis<3>;

// Over the output's elements. Its strides are positive and ascending, and no two axes could be
// merged.
using Loops = BasicLoops<3>;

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
