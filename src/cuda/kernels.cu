// One operation's kernels. The build compiles this file for each operation, and names it in
// LOGADDEXP_OP and LOGADDEXP_FORMULAS.
#include "cuda/backend.h"
#include "cuda/engine.h"
#include "cuda/gpu.cuh"
#include LOGADDEXP_FORMULAS

namespace logaddexp::cuda {

template <class Op>
void Kernels<Op>::forward(const core::Plan& plan, Mode mode, const Queue& queue) {
  Gpu gpu(queue);
  gpu.require_reachable(plan);
  cuda::forward<Op>(plan, mode, gpu);
}

template <class Op>
void Kernels<Op>::backward(const core::BackwardPasses& passes, const Queue& queue) {
  Gpu gpu(queue);
  for (const core::Plan& pass : passes) gpu.require_reachable(pass);
  for (const core::Plan& pass : passes) cuda::backward<Op>(pass, gpu);
  gpu.free_scratch();
}

template struct Kernels<ops::LOGADDEXP_OP>;

}  // namespace logaddexp::cuda
