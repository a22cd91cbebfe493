// The CUDA back end's entry points. The .cu files have them, or absent.cpp in a build without nvcc.
#pragma once

#include "core/backward_plan.h"
#include "core/base.h"
#include "core/plan.h"
#include "logaddexp/cuda.h"

namespace logaddexp::cuda {

bool is_built();
bool has_device();

void run(const core::Plan& plan, Base base, Mode mode, Stream stream);
void run(const core::BackwardPlan& plan, Base base, Stream stream);

// Makes a device current, and returns the one that was.
int exchange_device(int device);

}  // namespace logaddexp::cuda
