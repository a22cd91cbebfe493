// The CUDA back end's entry points, for core/pairwise.h and core/rows.h. The .cu files have them,
// or absent.cpp in a build without nvcc.
#pragma once

#include <memory_resource>
#include <optional>

#include "core/pairwise.h"
#include "core/rows.h"
#include "logaddexp/types.h"

struct CUstream_st;

namespace logaddexp::cuda {

bool is_built();
bool has_device();

// Where a call's work goes.
struct Queue {
  CUstream_st* stream;
  std::pmr::memory_resource* workspace = nullptr;  // or else the device's stream-ordered pool

  // From a caller that knows every operand to be on that device. Otherwise it is the calling
  // thread's current one, and the addresses are looked up.
  std::optional<int> device = std::nullopt;
};

// The build compiles pairs/kernels.cu for each operation.
template <class Op>
struct Kernels {
  static void forward(const core::Plan& plan, Mode mode, const Queue& queue);
  static void backward(const core::BackwardPasses& passes, const Queue& queue);
};

// The rows have work.
void run(const core::Rows& operands, const Queue& queue);
void fill_with_zeros(const core::Rows& operands, const Queue& queue);

}  // namespace logaddexp::cuda
