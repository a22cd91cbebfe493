// The CUDA back end of a build without nvcc.
#include "cuda/backend.h"
#include "ops/all.h"

namespace logaddexp::cuda {
namespace {

[[noreturn]] void refuse() {
  throw DeviceError("this logaddexp has no CUDA back end: build it again with nvcc on the PATH");
}

}  // namespace

bool is_built() { return false; }
bool has_device() { return false; }

template <class Op>
void Kernels<Op>::forward(const core::Plan& /*plan*/, Mode /*mode*/, const Queue& /*queue*/) {
  refuse();
}

template <class Op>
void Kernels<Op>::backward(const core::BackwardPasses& /*passes*/, const Queue& /*queue*/) {
  refuse();
}

#define LOGADDEXP_INSTANTIATE(name, Op) template struct Kernels<ops::Op>;
LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_INSTANTIATE)

void run(const core::Rows& /*operands*/, const Queue& /*queue*/) { refuse(); }
void fill_with_zeros(const core::Rows& /*operands*/, const Queue& /*queue*/) { refuse(); }

}  // namespace logaddexp::cuda
