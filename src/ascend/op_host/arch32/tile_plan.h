// From the core's loops to the kernel's tiles and buffers.
#pragma once

#include <cstdint>

#include "../../op_kernel/log_add_exp_tiling_data.h"
#include "core/pairwise.h"

namespace logaddexp::ascend {

// What decides a kernel's buffers, besides the shapes.
struct KernelTraits {
  int64_t element_bytes;
  bool is_accurate;
  bool has_third_scratch;
};

// The inputs are dense but for broadcasting; the output's strides are not negative.
// `buffer_bytes` is the size of one core's unified buffer.
TilingData plan_tiles(const core::Loops& loops, const KernelTraits& kernel, int64_t buffer_bytes);

uint32_t cores_for(int64_t size, uint32_t available);

}  // namespace logaddexp::ascend
