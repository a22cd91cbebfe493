// One operation's kernels. The build compiles this file for each operation, and names it in
// LOGADDEXP_OP and LOGADDEXP_FORMULAS.
#include "core/dtype.h"
#include "cuda/backend.h"
#include "cuda/pairs/gradient_terms.cuh"
#include "cuda/pairs/map_kernel.cuh"
#include LOGADDEXP_FORMULAS

namespace logaddexp::cuda {

template <class Op>
void Kernels<Op>::forward(const core::Plan& plan, Mode mode, const Queue& queue) {
  Gpu gpu(queue);
  gpu.require_reachable(plan);
  core::visit(plan.dtype[core::kOut], [&]<class T>(T) {
    mode == Mode::fast ? map<Forward<Op, T, arithmetic::kFastMode<T>>>(plan, gpu)
                       : map<Forward<Op, T, Mode::accurate>>(plan, gpu);
  });
}

template <class Op>
void Kernels<Op>::backward(const core::BackwardPasses& passes, const Queue& queue) {
  Gpu gpu(queue);
  for (const core::Plan& pass : passes) gpu.require_reachable(pass);
  for (const core::Plan& pass : passes) {
    core::visit(pass.dtype[pass.reduced.value_or(core::kGrad)], [&]<class T>(T) {
      pass.reduced ? reduce<Backward<Op, T>>(pass, gpu) : map<Backward<Op, T>>(pass, gpu);
    });
  }
  gpu.free_scratch();
}

template struct Kernels<ops::LOGADDEXP_OP>;

}  // namespace logaddexp::cuda
