// Our operator on the simulator, as CANN's runtime would drive it: tiling first, then the kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ascend/sim/allocator.h"
#include "ascend/sim/launch.h"
#include "logaddexp/types.h"
#include "register/op_def_registry.h"

namespace logaddexp::sim {

inline constexpr fe::PlatFormInfos k910B3{kVectorCores, kUsableBufferBytes};

struct Tiling {
  std::vector<uint8_t> data;
  uint32_t cores;
  uint64_t workspace_bytes;
};

ge::DataType to_cann(DType dtype);

// Tiling sees only types, shapes and the attribute, which is out.strides unless those are empty.
// Nothing if it fails.
std::optional<Tiling> tile(const ConstView& x, const ConstView& y, const ConstView& out,
                           const fe::PlatFormInfos& platform = k910B3);

// The kernel gets only addresses. The inputs are dense; out's strides say where it may write.
Launch make_launch(const Tiling& tiling, const ConstView& x, const ConstView& y, const View& out);

// Calls visit(offset) for each element of a view, in row-major order.
template <class Visit>
void for_each_offset(const Dims& shape, const Dims& strides, const Visit& visit, size_t axis = 0,
                     int64_t offset = 0) {
  if (axis == shape.size()) return visit(offset);
  for (int64_t i = 0; i < shape[axis]; ++i) {
    for_each_offset(shape, strides, visit, axis + 1, offset + i * strides[axis]);
  }
}

}  // namespace logaddexp::sim
