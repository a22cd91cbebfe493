// The Device of engine.h that is a real GPU.
#pragma once

#include <cuda_runtime.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/plan.h"
#include "cuda/backend.h"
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

// Makes a device current while it lives.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  void* previous_context_ = nullptr;
};

class Gpu {
 public:
  explicit Gpu(const Queue& queue) : queue_(queue) {
    if (queue.device) {
      scope_.emplace(*queue.device);
    } else {
      check(cudaGetDevice(&device_), "find a GPU");
    }
  }
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() {
    if (give_back() != cudaSuccess) cudaGetLastError();  // another error is on its way
  }

  static constexpr bool is_wide() { return false; }

  // A kernel that touched other memory would fail later, and take the whole context with it.
  void require_reachable(const core::Plan& plan) const {
    for (size_t i = 0; i < plan.loops.operands; ++i) require_reachable(plan.name[i], plan.data[i]);
  }

  void require_reachable(const char* name, const void* data) const {
    if (data == nullptr || queue_.device) return;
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
                           parameters, 0, queue_.stream),
          "launch a kernel");
  }

  double* allocate(int64_t count) {
    allocated_.reserve(allocated_.size() + 1);
    void* memory = nullptr;
    if (queue_.workspace != nullptr) {
      memory = queue_.workspace->allocate(count * sizeof(double), kAlignment);
    } else {
      check(cudaMallocAsync(&memory, count * sizeof(double), queue_.stream),
            "take scratch memory from the device's pool, which a workspace would avoid");
    }
    return allocated_.emplace_back(static_cast<double*>(memory), count).data();
  }

  void free_scratch() { check(give_back(), "free scratch memory"); }

 private:
  static constexpr size_t kAlignment = 16;

  cudaError_t give_back() {
    cudaError_t status = cudaSuccess;
    for (const std::span<double> memory : allocated_) {
      if (queue_.workspace != nullptr) {
        queue_.workspace->deallocate(memory.data(), memory.size_bytes(), kAlignment);
      } else if (const cudaError_t freed = cudaFreeAsync(memory.data(), queue_.stream)) {
        status = freed;
      }
    }
    allocated_.clear();
    return status;
  }

  Queue queue_;
  std::optional<DeviceScope> scope_;
  int device_ = 0;
  std::vector<std::span<double>> allocated_;
};

}  // namespace logaddexp::cuda
