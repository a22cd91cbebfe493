// Our operator on the simulator, as CANN's runtime would drive it: tiling first, then the kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "emulation/sim/allocator.h"
#include "emulation/sim/launch.h"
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

}  // namespace logaddexp::sim
