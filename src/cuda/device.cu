#include <dlfcn.h>

#include "cuda/backend.h"
#include "cuda/gpu.cuh"

namespace logaddexp::cuda {
namespace {

// The runtime has loaded the driver by the time this is called.
template <class Function>
Function* from_driver(const char* name) {
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  void* const symbol = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (symbol == nullptr) throw DeviceError(std::string("the CUDA driver has no ") + name);
  return reinterpret_cast<Function*>(symbol);
}

struct Contexts {
  int (*get)(void**) = from_driver<int(void**)>("cuCtxGetCurrent");
  int (*set)(void*) = from_driver<int(void*)>("cuCtxSetCurrent");
};

const Contexts& contexts() {
  static const Contexts loaded = [] {
    int count = 0;
    check(cudaGetDeviceCount(&count), "find a GPU");
    return Contexts();
  }();
  return loaded;
}

// It is compiled for the same GPUs as the others.
__global__ void any_kernel() {}

}  // namespace

bool is_built() { return true; }

bool has_device() {
  cudaFuncAttributes attributes{};
  if (cudaFuncGetAttributes(&attributes, any_kernel) == cudaSuccess) return true;
  cudaGetLastError();
  return false;
}

// What is put back is the driver's context, which may be none. cudaSetDevice() would create one, of
// hundreds of megabytes, on a GPU that the program never meant to use.
DeviceScope::DeviceScope(int device) {
  contexts().get(&previous_context_);
  check(cudaSetDevice(device), "change the device");
}

DeviceScope::~DeviceScope() { contexts().set(previous_context_); }

}  // namespace logaddexp::cuda
