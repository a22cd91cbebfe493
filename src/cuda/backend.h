// The CUDA back end's entry points, for core/pairwise.h and core/rows.h. The .cu files have them,
// or absent.cpp in a build without nvcc.
#pragma once

#include "core/pairwise.h"
#include "core/rows.h"
#include "logaddexp/types.h"

struct CUstream_st;

namespace logaddexp::cuda {

bool is_built();
bool has_device();

// The build compiles kernels.cu for each operation.
template <class Op>
struct Kernels {
  static void forward(const core::Plan& plan, Mode mode, CUstream_st* stream);
  static void backward(const core::BackwardPasses& passes, CUstream_st* stream);
};

void run(core::Job job, const core::Rows& operands, CUstream_st* stream);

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
