// Sums of powers along rows, as the other operations use them.
#pragma once

#include "cuda/rows/reduce.cuh"

namespace logaddexp::cuda::rows {

using Normalisers = Normaliser<double>*;

// Takes the rows through the stages that the journey has left. With weights it can write their
// normalisers in place of their results.
void add_up(Journey& journey, Normalisers normalisers = nullptr);

// The last stage of a sum, and of a scan.
void add_up_exactly(Journey& journey, Normalisers normalisers);
void scan_exactly(Journey& journey);

}  // namespace logaddexp::cuda::rows
