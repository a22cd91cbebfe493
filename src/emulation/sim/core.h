// One simulated vector core.
#pragma once

#include <cstdint>

#include "emulation/sim/allocator.h"
#include "emulation/sim/global_memory.h"
#include "emulation/sim/launch.h"
#include "emulation/sim/pipes.h"
#include "emulation/sim/unified_buffer.h"

namespace logaddexp::sim {

struct Core {
  const Launch& launch;
  int64_t index;
  GlobalMemory& global;
  Pipes pipes = {};
  Allocator allocator{pipes};
  UnifiedBuffer local{pipes};

  Span span_of(Op op, const Local& tensor) const { return allocator.span_of(name_of(op), tensor); }
};

// The one that is running on this thread.
Core& this_core();

}  // namespace logaddexp::sim
