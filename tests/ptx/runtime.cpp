#include "ptx/runtime.h"

#include <algorithm>
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <new>

#include "core/dtype.h"

namespace logaddexp::ptx {
namespace {

constexpr std::align_val_t kAlignment{256};

thread_local Device* current_device = nullptr;

Device& device() {
  if (current_device == nullptr) throw Fault("the CUDA runtime was called without a ptx::Device");
  return *current_device;
}

// In unsigned numbers, where an invalid view can only wrap around.
Range range_of(const ConstView& view, bool is_writable) {
  if (view.dtype < DType::float16 || view.dtype > DType::int64) return {};
  const Word element = core::size_of(view.dtype);
  Range range{reinterpret_cast<Word>(view.data), element, is_writable};
  Word dense = 1;
  for (size_t axis = view.shape.size(); axis-- > 0; dense *= view.shape[axis]) {
    if (view.shape[axis] <= 0) return {};
    const bool is_strided = axis < view.strides.size();
    const Word span = (is_strided ? view.strides[axis] : dense) * (view.shape[axis] - 1) * element;
    const bool is_reversed = is_strided && view.strides[axis] < 0;
    if (is_reversed) range.first += span;
    range.bytes += is_reversed ? -span : span;
  }
  return range;
}

// What nvcc's start-up code registers for a translation unit.
struct Binary {
  std::vector<std::string_view> kernels;
  Module* module = nullptr;
};

struct Kernel {
  Binary* binary;
  std::string_view name;
};

struct Registry {
  std::mutex mutex;  // a module decodes as it goes
  std::list<Binary> binaries;
  std::map<const void*, Kernel> kernels;  // by the address of the host's stub
  bool is_backwards = false;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

// One name may be in several modules, so a module is known by all of its kernels.
Module& module_of(Binary& binary) {
  if (binary.module != nullptr) return *binary.module;
  const auto matches = [&](const Module& module) {
    return std::is_permutation(binary.kernels.begin(), binary.kernels.end(),
                               module.kernels().begin(), module.kernels().end());
  };
  if (std::count_if(modules().begin(), modules().end(), matches) != 1) {
    throw Unknown("no one module has " + std::string(binary.kernels[0]) + " and its neighbours");
  }
  binary.module = &*std::find_if(modules().begin(), modules().end(), matches);
  return *binary.module;
}

bool is_exposed(const void* memory, size_t bytes, bool for_writing) {
  return std::any_of(device().exposed.begin(), device().exposed.end(), [&](const Range& range) {
    return range.contains(reinterpret_cast<Word>(memory), bytes) &&
           range.is_writable >= for_writing;
  });
}

[[noreturn]] void refuse(const char* function) {
  throw Fault(function + std::string(" waits or copies, so a graph could not capture the call"));
}

// Between the <<<...>>> and the stub that it calls.
thread_local Launch configured;

}  // namespace

Device::Device() {
  if (current_device != nullptr) throw Fault("a thread has one ptx::Device at a time");
  current_device = this;
}

Device::~Device() {
  while (!allocated.empty()) {
    operator delete(allocated.back(), kAlignment);
    allocated.pop_back();
  }
  current_device = nullptr;
}

void Device::expose_input(const ConstView& view) { exposed.push_back(range_of(view, false)); }
void Device::expose_output(const ConstView& view) { exposed.push_back(range_of(view, true)); }

void* Device::allocate(size_t bytes) {
  void* const memory = allocated.emplace_back(operator new(bytes, kAlignment));
  exposed.push_back({reinterpret_cast<Word>(memory), bytes, true});
  return std::memset(memory, 0xff, bytes);
}

void Device::free(void* memory) {
  if (std::erase(allocated, memory) == 0) throw Fault("memory was freed that is not allocated");
  std::erase_if(exposed,
                [&](const Range& range) { return range.first == reinterpret_cast<Word>(memory); });
  operator delete(memory, kAlignment);
}

// The runtime's functions, declared here so that this file compiles without CUDA's headers. Any
// other that the library calls draws in the real runtime, and the linker reports duplicates.
extern "C" {

using Status = int;
constexpr Status kSuccess = 0;

void* __cudaRegisterFatBinary(void* /*image*/) { return &registry().binaries.emplace_back(); }
void __cudaRegisterFatBinaryEnd(void* /*binary*/) {}
void __cudaUnregisterFatBinary(void* /*binary*/) {}
void __cudaRegisterVar() {}
char __cudaInitModule(void* /*binary*/) { return 1; }

void __cudaRegisterFunction(Binary* binary, const void* stub, char* /*function*/,
                            const char* name) {
  binary->kernels.emplace_back(name);
  registry().kernels.emplace(stub, Kernel{binary, name});
}

Status cudaLaunchKernel(const void* stub, Extent blocks, Extent threads, void** arguments,
                        size_t shared_bytes, void* stream) {
  Registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  const Kernel& kernel = all.kernels.at(stub);
  all.is_backwards = !all.is_backwards;
  const Grid grid{blocks, threads, shared_bytes, all.is_backwards};
  const Counts counts =
      launch(module_of(*kernel.binary), kernel.name, grid, arguments, device().exposed);
  device().launches.push_back({std::string(kernel.name), stream, grid, counts});
  return kSuccess;
}

Status __cudaPushCallConfiguration(Extent blocks, Extent threads, size_t shared_bytes,
                                   void* stream) {
  configured = {{}, stream, {blocks, threads, shared_bytes}, {}};
  return kSuccess;
}

Status __cudaPopCallConfiguration(Extent* blocks, Extent* threads, size_t* shared_bytes,
                                  const void** stream) {
  *blocks = configured.grid.blocks;
  *threads = configured.grid.threads;
  *shared_bytes = configured.grid.dynamic_shared_bytes;
  *stream = configured.stream;
  return kSuccess;
}

Status __cudaGetKernel(const void** kernel, const void* stub) {
  *kernel = stub;
  return kSuccess;
}

Status __cudaLaunchKernel(const void* kernel, Extent blocks, Extent threads, void** arguments,
                          size_t shared_bytes, void* stream) {
  return cudaLaunchKernel(kernel, blocks, threads, arguments, shared_bytes, stream);
}

Status cudaMallocAsync(void** memory, size_t bytes, void* /*stream*/) {
  ++device().pool_allocations;
  *memory = device().allocate(bytes);
  return kSuccess;
}

Status cudaFreeAsync(void* memory, void* /*stream*/) {
  if (memory != nullptr) device().free(memory);
  return kSuccess;
}

Status cudaMemsetAsync(void* memory, int value, size_t bytes, void* stream) {
  if (bytes == 0) return kSuccess;
  if (!is_exposed(memory, bytes, true)) throw Fault("out-of-bounds cudaMemsetAsync");
  std::memset(memory, value, bytes);
  Counts counts;
  counts.sectors_written = static_cast<int64_t>((bytes + kSectorBytes - 1) / kSectorBytes);
  device().launches.push_back({"memset", stream, {}, counts});
  return kSuccess;
}

// The start of cudaPointerAttributes.
struct PointerAttributes {
  enum : int { kUnregistered = 0, kOnDevice = 2 } type;
  int device;
};

Status cudaPointerGetAttributes(PointerAttributes* attributes, const void* memory) {
  *attributes = {is_exposed(memory, 1, false) ? PointerAttributes::kOnDevice
                                              : PointerAttributes::kUnregistered,
                 0};
  return kSuccess;
}

Status cudaGetDeviceCount(int* count) {
  *count = 1;
  return kSuccess;
}

Status cudaGetDevice(int* ordinal) {
  *ordinal = 0;
  return kSuccess;
}

Status cudaSetDevice(int /*ordinal*/) { return kSuccess; }
Status cudaFuncGetAttributes(void* /*attributes*/, const void* /*stub*/) { return kSuccess; }
Status cudaGetLastError() { return kSuccess; }
Status cudaPeekAtLastError() { return kSuccess; }
const char* cudaGetErrorName(Status /*status*/) { return "cudaSuccess"; }
const char* cudaGetErrorString(Status /*status*/) { return "no error"; }

Status cudaDeviceSynchronize() { refuse(__func__); }
Status cudaStreamSynchronize() { refuse(__func__); }
Status cudaMalloc() { refuse(__func__); }
Status cudaFree() { refuse(__func__); }
Status cudaMemset() { refuse(__func__); }
Status cudaMemcpy() { refuse(__func__); }
Status cudaMemcpyAsync() { refuse(__func__); }

}  // extern "C"

}  // namespace logaddexp::ptx
