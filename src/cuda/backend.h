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

// Makes a device current while it lives.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();  // NOLINT(performance-trivially-destructible): only in a build without CUDA

 private:
  [[maybe_unused]] void* previous_context_ = nullptr;
};

}  // namespace logaddexp::cuda
