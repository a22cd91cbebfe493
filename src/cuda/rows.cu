#include "cuda/rows.h"

#include "cuda/backend.h"
#include "cuda/gpu.cuh"

void logaddexp::cuda::run(core::Job job, const core::Rows& operands, const Queue& queue) {
  Gpu gpu(queue);
  for (size_t i = 0; i < core::kRowOperands; ++i)
    gpu.require_reachable(operands.name[i], operands.data[i]);
  if (operands.has_work(job)) rows::run(job, operands, gpu);
  gpu.free_scratch();
}
