// Our operators on the simulator, as CANN's runtime would drive them: tiling first, then the
// kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "emulation/sim/allocator.h"
#include "emulation/sim/launch.h"
#include "logaddexp/types.h"
#include "register/op_def_registry.h"

namespace logaddexp::sim {

inline constexpr fe::PlatFormInfos k910B3{kVectorCores, kUsableBufferBytes};

using Entry = void(uint8_t* x, uint8_t* y, uint8_t* out, uint8_t* workspace, uint8_t* tiling);

// Throws a Violation if the package has no operator of that type.
const ::ops::OpDef& definition_of(std::string_view type);

struct Tiling {
  Entry* entry;
  std::vector<uint8_t> data;
  uint32_t cores;
  uint64_t workspace_bytes;
};

ge::DataType to_cann(DType dtype);

// Tiling sees only types, shapes and the attribute, which is out.strides unless those are empty.
// Nothing if it fails.
std::optional<Tiling> tile(std::string_view type, const ConstView& x, const ConstView& y,
                           const ConstView& out, const fe::PlatFormInfos& platform = k910B3);

// The kernel gets only addresses. The inputs are dense; out's strides say where it may write.
Launch make_launch(const Tiling& tiling, const ConstView& x, const ConstView& y, const View& out);

}  // namespace logaddexp::sim
