#include "cuda/backend.h"
#include "cuda/rows/layout.cuh"
#include "cuda/rows/operations.cuh"

namespace logaddexp::cuda {
namespace {

template <class Work>
void on_gpu(const core::Rows& operands, const Queue& queue, const Work& work) {
  Gpu gpu(queue);
  for (size_t i = 0; i < operands.call->signature.size; ++i)
    gpu.require_reachable(operands.call->parameter(i).name, operands.data[i]);
  work(gpu);
  gpu.free_scratch();
}

struct ZeroKernel {
  static constexpr uint32_t kThreads = 256;

  LOGADDEXP_INLINE void operator()() const {
    const int64_t row = int64_t{blockIdx.x} * kThreads + threadIdx.x;
    if (row < layout.count) write(layout, rows::kFirst, row, 0, 0);
  }

  rows::Layout layout;
};

}  // namespace

void run(const core::Rows& operands, const Queue& queue) {
  on_gpu(operands, queue, [&](Gpu& gpu) {
    ops::visit(operands.call->signature, [&]<class Op>(Op op) {
      if constexpr (Op::kDriver == core::Driver::product) {
        rows::run(op, static_cast<const core::Product&>(operands), gpu);
      } else if constexpr (Op::kDriver == core::Driver::summarise) {
        rows::run(op, static_cast<const core::Lists&>(operands), gpu);
      } else if constexpr (requires { rows::run(op, operands, gpu); }) {
        rows::run(op, operands, gpu);
      } else {
        throw ArgumentError("this operation has no kernel for a GPU");
      }
    });
  });
}

void fill_with_zeros(const core::Rows& operands, const Queue& queue) {
  on_gpu(operands, queue, [&](Gpu& gpu) {
    gpu.launch(ZeroKernel{rows::Layout(operands)},
               ceil_div(operands.across.size, ZeroKernel::kThreads));
  });
}

}  // namespace logaddexp::cuda
