// The CUDA back end of a build without nvcc.
#include "cuda/backend.h"

namespace logaddexp::cuda {
namespace {

[[noreturn]] void refuse() {
  throw Error("this logaddexp has no CUDA back end: build it again with nvcc on the PATH");
}

}  // namespace

bool is_built() { return false; }
bool has_device() { return false; }

void run(const core::Plan& /*plan*/, Base /*base*/, Mode /*mode*/, Stream /*stream*/) { refuse(); }
void run(const core::BackwardPlan& /*plan*/, Base /*base*/, Stream /*stream*/) { refuse(); }
DeviceScope::DeviceScope(int /*device*/) { refuse(); }
DeviceScope::~DeviceScope() = default;

}  // namespace logaddexp::cuda
