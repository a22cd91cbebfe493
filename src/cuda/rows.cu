#include "cuda/rows.h"

#include "cuda/backend.h"
#include "cuda/gpu.cuh"

namespace logaddexp::cuda {

template <class Work>
static void on_gpu(const core::Rows& operands, const Queue& queue, const Work& work) {
  Gpu gpu(queue);
  for (size_t i = 0; i < operands.call->signature.size; ++i)
    gpu.require_reachable(operands.call->parameter(i).name, operands.data[i]);
  work(gpu);
  gpu.free_scratch();
}

void run(const core::Rows& operands, const Queue& queue) {
  on_gpu(operands, queue, [&](Gpu& gpu) {
    ops::visit(operands.call->signature, [&](auto op) { rows::run(op, operands, gpu); });
  });
}

void fill_with_zeros(const core::Rows& operands, const Queue& queue) {
  on_gpu(operands, queue, [&](Gpu& gpu) { rows::fill_with_zeros(operands, gpu); });
}

}  // namespace logaddexp::cuda
