#include "cuda/backend.h"
#include "cuda/dispatch.h"
#include "cuda/gpu.cuh"

namespace logaddexp::cuda {

void run(const core::BackwardPlan& plan, Base base, Stream stream) {
  Gpu gpu(stream);
  for (size_t i = 0; i < plan.pass_count; ++i) {
    const core::BackwardPass& pass = plan.passes[i];
    for (const void* input : {pass.x, pass.y}) gpu.require_reachable("x or y", input);
    gpu.require_reachable("grad", pass.grad);
    for (const void* output : {pass.grad_x, pass.grad_y}) {
      gpu.require_reachable("a gradient", output);
    }
  }
  dispatch(plan, base, gpu);
}

}  // namespace logaddexp::cuda
