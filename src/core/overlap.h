// Whether strided views share an element, decided exactly so that interleaved views are accepted.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/loops.h"

namespace logaddexp::core {

// The problem is NP-hard in the rank, so a contrived case can exhaust the search: `undecided`.
enum class Overlap { none, some, undecided };

// Whether two indices name one element of a view that is not empty.
Overlap self_overlap(const Dims& shape, const Dims& strides);

// Where an operand of some loops lies. Its elements are aligned to their size, a power of two.
struct Footprint {
  size_t operand;
  const void* first;
  int64_t element_bytes;
};

Overlap overlap_between(const Loops& loops, const Footprint& a, const Footprint& b);

// Of two views of any shapes, which a plan has checked. Neither is empty.
Overlap overlap_between(const ConstView& a, const ConstView& b);

}  // namespace logaddexp::core
