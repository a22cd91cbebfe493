// A stand-in for the CUDA runtime, which runs this build's PTX on the host. A launch is over when
// it returns, and throws Fault if the kernel does wrong. So do calls that a graph could not
// capture.
#pragma once

#include <string>
#include <vector>

#include "logaddexp/types.h"
#include "ptx/build.h"
#include "ptx/errors.h"
#include "ptx/launch.h"

namespace logaddexp::ptx {

struct Launch {
  std::string kernel;  // mangled, or "memset"
  const void* stream;
  Grid grid;
  Counts counts;
};

// The GPU as the calling thread sees it, while this lives. It has only the memory that is exposed.
class Device {
 public:
  Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  // From the view's lowest byte to its highest. The view need not be valid.
  void expose_input(const ConstView& view);
  void expose_output(const ConstView& view);

  // Exposed, and filled with 0xff.
  void* allocate(size_t bytes);
  void free(void* memory);

  std::vector<Range> exposed;
  std::vector<Launch> launches;
  int pool_allocations = 0;  // by cudaMallocAsync
  std::vector<void*> allocated;
};

}  // namespace logaddexp::ptx
