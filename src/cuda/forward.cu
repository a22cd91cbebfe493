#include "cuda/backend.h"
#include "cuda/dispatch.h"
#include "cuda/gpu.cuh"

namespace logaddexp::cuda {

bool is_built() { return true; }

bool has_device() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) cudaGetLastError();
  return count > 0;
}

int exchange_device(int device) {
  int previous = 0;
  check(cudaGetDevice(&previous), "find a GPU");
  if (previous != device) check(cudaSetDevice(device), "change the device");
  return previous;
}

void run(const core::Plan& plan, Base base, Mode mode, Stream stream) {
  Gpu gpu(stream);
  gpu.require_reachable("x", plan.x);
  gpu.require_reachable("y", plan.y);
  gpu.require_reachable("out", plan.out);
  dispatch(plan, base, mode, gpu);
}

}  // namespace logaddexp::cuda
