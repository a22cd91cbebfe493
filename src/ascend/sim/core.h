// One simulated vector core.
#pragma once

#include <cstdint>

#include "ascend/sim/allocator.h"
#include "ascend/sim/global_memory.h"
#include "ascend/sim/launch.h"
#include "ascend/sim/pipes.h"
#include "ascend/sim/unified_buffer.h"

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
