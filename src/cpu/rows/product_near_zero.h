// The float64 entries of a matrix product that are near 0, because their powers add up to nearly 1.
// Probabilities that are normalised give whole matrices of them. So, as for other entries, each
// power is taken once, but to 106 bits, and an entry is a dot product in three doubles.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "cpu/rows/matrices.h"

namespace logaddexp::cpu::rows {

// The powers of a row of a or a column of b, which are taken when they are first needed. Threads
// may share them.
class LinePowers {
 public:
  PrecisePowers of(const Kernels& kernels, const double* values, int64_t size);

 private:
  std::mutex mutex_;
  Matrix parts_;
};

struct NearZeroEntry {
  const double* a;
  const double* b;
  const double* terms;  // a + b, rounded, and padded with -inf
  int64_t size;
  double largest;  // of the terms
};

// For an entry under 0.02 in magnitude. Returns nothing if it cancels too far to be within the
// tolerance.
std::optional<double> near_zero(const Kernels& kernels, const NearZeroEntry& entry, LinePowers& row,
                                LinePowers& column);

}  // namespace logaddexp::cpu::rows
