// The Device of engine.h that is a real GPU.
#pragma once

#include <cuda_runtime.h>

#include <string>
#include <vector>

#include "core/plan.h"
#include "cuda/grid.h"
#include "logaddexp/types.h"

namespace logaddexp::cuda {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or it would be blamed on a later call
  throw DeviceError(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status) +
                    " (" + cudaGetErrorName(status) + ")");
}

template <int kPhase, class Kernel>
__device__ __forceinline__ void run_phases(const Kernel& kernel, typename Kernel::Shared& shared) {
  kernel.template run<kPhase>({blockIdx.x, threadIdx.x}, shared);
  if constexpr (kPhase + 1 < Kernel::kPhases) {
    __syncthreads();
    run_phases<kPhase + 1>(kernel, shared);
  }
}

// At least 4 blocks to a multiprocessor, so at most 64 registers: a rare stage that wants more
// spills.
template <class Kernel>
__global__ void __launch_bounds__(kThreads, 4) entry(const __grid_constant__ Kernel kernel) {
  __shared__ typename Kernel::Shared shared;
  run_phases<0>(kernel, shared);
}

class Gpu {
 public:
  explicit Gpu(cudaStream_t stream) : stream_(stream) {
    check(cudaGetDevice(&device_), "find a GPU");
  }
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() {
    for (void* memory : allocated_) cudaFreeAsync(memory, stream_);
  }

  static constexpr bool is_wide() { return false; }

  // A kernel that touched other memory would fail later, and take the whole context with it.
  void require_reachable(const core::Plan& plan) const {
    for (size_t i = 0; i < plan.loops.operands; ++i) require_reachable(plan.name[i], plan.data[i]);
  }

  void require_reachable(const char* name, const void* data) const {
    if (data == nullptr) return;
    cudaPointerAttributes memory{};
    check(cudaPointerGetAttributes(&memory, data), "look up an address");
    if (memory.type == cudaMemoryTypeUnregistered) {
      throw ArgumentError(std::string(name) + " is in ordinary host memory, not on the GPU");
    }
    if (memory.type == cudaMemoryTypeDevice && memory.device != device_) {
      throw ArgumentError(std::string(name) + " is on GPU " + std::to_string(memory.device) +
                          ", but the current device is " + std::to_string(device_));
    }
  }

  template <class Kernel>
  void launch(Kernel kernel) {
    static_assert(sizeof kernel <= 4096, "the limit on a kernel's parameters");
    if (kernel.blocks() > INT32_MAX)
      throw ArgumentError("the tensors are too large for one CUDA launch");
    void* parameters[] = {&kernel};
    check(cudaLaunchKernel(entry<Kernel>, static_cast<unsigned>(kernel.blocks()), kThreads,
                           parameters, 0, stream_),
          "launch a kernel");
  }

  double* allocate(int64_t count) {
    allocated_.reserve(allocated_.size() + 1);
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, count * sizeof(double), stream_), "allocate scratch memory");
    allocated_.push_back(memory);
    return static_cast<double*>(memory);
  }

 private:
  cudaStream_t stream_;
  int device_ = 0;
  std::vector<void*> allocated_;
};

}  // namespace logaddexp::cuda
