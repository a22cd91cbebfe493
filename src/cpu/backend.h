// The CPU back end's entry points.
#pragma once

#include "core/backward_plan.h"
#include "core/base.h"
#include "core/plan.h"
#include "cpu/float_environment.h"
#include "cpu/kernel.h"
#include "cpu/thread_pool.h"

namespace logaddexp::cpu {

// Those of default_isa().
const Kernels& default_kernels();

void run(const core::Plan& plan, Base base, Mode mode, const Kernels& kernels,
         ParallelFor pool = parallel_for);
void run(const core::BackwardPlan& plan, Base base, const Kernels& kernels,
         ParallelFor pool = parallel_for);

template <class T>
T run_pair(T x, T y, Base base, Mode mode, const Kernels& kernels) {
  const DefaultFloatEnvironment environment;
  return kernels.get<T>(base, mode).pair(x, y);
}

}  // namespace logaddexp::cpu
