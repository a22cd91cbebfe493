#include "cuda/backend.h"
#include "cuda/dispatch.h"
#include "cuda/gpu.cuh"

namespace logaddexp::cuda {

void run(const core::Plan& plan, Base base, Mode mode, Stream stream) {
  Gpu gpu(stream);
  gpu.require_reachable("x", plan.x);
  gpu.require_reachable("y", plan.y);
  gpu.require_reachable("out", plan.out);
  dispatch(plan, base, mode, gpu);
}

}  // namespace logaddexp::cuda
