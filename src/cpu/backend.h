// The CPU back end's entry points, for the plans of core/pairwise.h.
#pragma once

#include "core/plan.h"
#include "cpu/engine/kernel.h"
#include "cpu/runtime/context.h"

namespace logaddexp::cpu {

// The kernels are those of the context's instruction set.
void forward(const Kernels& kernels, const core::Plan& plan, Mode mode, const Context& context);
void backward(const Kernels& kernels, const core::Plan& pass, const Context& context);

}  // namespace logaddexp::cpu
