// Whether strided views share an element, decided exactly so that interleaved views are accepted.
#pragma once

#include <cstdint>

#include "core/plan.h"

namespace logaddexp::core {

// The problem is NP-hard in the rank, so a contrived case can exhaust the search: `undecided`.
enum class Overlap { none, some, undecided };

// Whether two indices name one output element. The axes are ordered as in Loops.
Overlap output_self_overlap(const Loops& loops);

// Whether an input shares elements with an output that starts `distance` elements after it.
// An input that is the output itself, index for index, counts as `none`.
Overlap overlap_with_output(const Loops& loops, Operand input, int64_t distance);

}  // namespace logaddexp::core
