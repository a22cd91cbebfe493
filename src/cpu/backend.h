// The CPU back end's entry points.
#pragma once

#include "core/base.h"
#include "core/plan.h"
#include "cpu/float_environment.h"
#include "cpu/kernel.h"

namespace logaddexp::cpu {

// Those of default_isa().
const Kernels& default_kernels();

void run(const core::Plan& plan, Base base, Mode mode, const Kernels& kernels);

template <class T>
T run_pair(T x, T y, Base base, Mode mode, const Kernels& kernels) {
  const DefaultFloatEnvironment environment;
  return kernels.get<T>(base, mode).pair(x, y);
}

}  // namespace logaddexp::cpu
