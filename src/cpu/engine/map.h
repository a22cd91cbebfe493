// The engine for plans with no reduced output.
#pragma once

#include <cstdint>

#include "core/float_environment.h"
#include "core/plan.h"
#include "cpu/engine/tile.h"
#include "cpu/engine/tiling.h"
#include "cpu/runtime/context.h"
#include "cpu/runtime/thread_count.h"

namespace logaddexp::cpu {

// Each thread makes a Worker of the arguments. Its compute(tile) writes the outputs' rows, but may
// put some of that off until flush().
template <class Worker, class... Arguments>
void map(const core::Plan& plan, const Context& context, const Arguments&... arguments) {
  const int threads = context.threads_for(plan.loops.size, kLeastShare);
  if (plan.loops.size == 0) return;
  const Tiling tiling = make_tiling(plan);
  share_out(context.pool, threads, tiling.tile_count, [&](int64_t first, int64_t end) {
    const core::DefaultFloatEnvironment environment;
    Tile tile(plan, tiling, context.isa);
    Worker worker(arguments...);
    for (int64_t number = first; number < end; ++number) {
      tile.locate(number);
      tile.gather();
      worker.compute(tile);
      if (!tile.buffers_an_output()) continue;
      worker.flush();
      tile.scatter();
    }
    worker.flush();
  });
}

}  // namespace logaddexp::cpu
