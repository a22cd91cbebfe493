// From a job on rows to its kernels, for a Device as in engine.h. There is one mode, `accurate`.
#pragma once

#include "cuda/row_products.h"
#include "cuda/row_scans.h"
#include "cuda/row_sums.h"

namespace logaddexp::cuda::rows {

template <class Device>
void run(core::Job job, const core::Rows& rows, Device& device) {
  if (job == core::Job::sum) return sum(rows, device);
  if (job == core::Job::sum_gradients)
    return rows.is_product ? product_gradients(rows, device) : sum_gradients(rows, device);
  if (job == core::Job::scan) return scan(rows, device);
  scan_derivative(rows, job == core::Job::scan_gradient, device);
}

}  // namespace logaddexp::cuda::rows
