// A call's launches and its scratch memory.
#pragma once

#include <cuda_runtime.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/plan.h"
#include "cuda/backend.h"
#include "logaddexp/types.h"
#include "math/scalar.h"

namespace logaddexp::cuda {

using math::ceil_div;

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or it would be blamed on a later call
  throw DeviceError(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status) +
                    " (" + cudaGetErrorName(status) + ")");
}

// A kernel is an object that each thread calls. Blocks have its kThreads, and at least four of them
// fit a multiprocessor's registers.
template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreads, 4)
    entry(const __grid_constant__ Kernel kernel) {
  kernel();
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
  void launch(const Kernel& kernel, int64_t blocks, int64_t layers = 1) {
    static_assert(sizeof kernel <= 4096, "the limit on a kernel's parameters");
    if (blocks > INT32_MAX) throw ArgumentError("the tensors are too large for one CUDA launch");
    void* parameters[] = {const_cast<Kernel*>(&kernel)};
    const dim3 grid(static_cast<unsigned>(blocks), static_cast<unsigned>(layers));
    check(cudaLaunchKernel(entry<Kernel>, grid, Kernel::kThreads, parameters, 0, queue_.stream),
          "launch a kernel");
  }

  // It lasts until the call ends.
  template <class T>
  T* allocate(int64_t count) {
    const size_t bytes = count * sizeof(T);
    allocated_.reserve(allocated_.size() + 1);
    void* memory = nullptr;
    if (queue_.workspace != nullptr) {
      memory = queue_.workspace->allocate(bytes, kAlignment);
    } else {
      check(cudaMallocAsync(&memory, bytes, queue_.stream),
            "take scratch memory from the device's pool, which a workspace would avoid");
    }
    allocated_.emplace_back(static_cast<char*>(memory), bytes);
    // A standard resource goes on to the host's heap when its own memory runs out.
    if (queue_.workspace != nullptr && bytes != 0) require_reachable("the workspace", memory);
    return static_cast<T*>(memory);
  }

  template <class T>
  T* allocate_zeros(int64_t count) {
    T* const memory = allocate<T>(count);
    check(cudaMemsetAsync(memory, 0, count * sizeof(T), queue_.stream), "clear scratch memory");
    return memory;
  }

  void free_scratch() { check(give_back(), "free scratch memory"); }

 private:
  static constexpr size_t kAlignment = 16;

  cudaError_t give_back() {
    cudaError_t status = cudaSuccess;
    for (const std::span<char> memory : allocated_) {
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
  std::vector<std::span<char>> allocated_;
};

}  // namespace logaddexp::cuda
