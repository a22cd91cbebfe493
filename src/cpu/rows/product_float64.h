// A float64 entry of a matrix product, term by term. The nearer it is to 0, the more precision it
// takes to stay within the relative tolerance:
//
//   down to about 2^-10   the terms a + b, rounded, in the table stage
//   down to 2^-17         the same, corrected for their rounding
//   down to 2^-62         a dot product of powers that have 106 bits
//   beyond                the precise and the exact stages
//
// Where one term dominates, the first and the third limit shrink with the sum of the others. A
// few terms near 0 go straight to the last step, which then costs less than the others.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "cpu/rows/matrices.h"

namespace logaddexp::cpu::rows {

// Normalised probabilities give whole matrices of entries near 0. So the precise powers of a row of
// a or a column of b are taken once, when they are first needed. Threads may share them.
class LinePowers {
 public:
  PrecisePowers of(const Kernels& kernels, const double* values, int64_t size);

 private:
  std::mutex mutex_;
  Matrix parts_;
};

class Float64Entry {
 public:
  // `terms` are the rounded sums, padded with -inf. `scratch` has room for as many.
  Float64Entry(Workspace& workspace, const Factors& factors, const Entry& entry,
               const double* terms, double* scratch)
      : workspace_(workspace), factors_(factors), entry_(entry), terms_(terms), scratch_(scratch) {}

  double value(LinePowers& row, LinePowers& column) const;

 private:
  double correction(double estimate) const;
  std::optional<double> from_powers(const PrecisePowers& a, const PrecisePowers& b,
                                    double largest) const;

  Workspace& workspace_;
  const Factors& factors_;
  const Entry& entry_;
  const double* terms_;
  double* scratch_;
};

}  // namespace logaddexp::cpu::rows
