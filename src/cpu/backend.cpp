#include "cpu/backend.h"

#include <algorithm>

#include "core/dtype.h"
#include "cpu/thread_count.h"
#include "cpu/thread_pool.h"
#include "cpu/tile_walker.h"
#include "cpu/tiling.h"

namespace logaddexp::cpu {
namespace {

// Elements that take about as long as waking a thread.
constexpr int64_t kLeastShare = 32 * 1024;

// Several tasks a thread even out a late start or a busy core.
constexpr int64_t kTasksPerThread = 32;

template <class T>
void run_tiles(const core::Plan& plan, const Kernel<T>& kernel, int threads) {
  const Tiling tiling = make_tiling(plan.loops, sizeof(T));
  const auto walk = [&](int64_t first_tile, int64_t end_tile) {
    const DefaultFloatEnvironment environment;
    TileWalker<T>(plan, tiling, kernel).walk(first_tile, end_tile);
  };
  if (threads == 1) return walk(0, tiling.tile_count);
  const int64_t tiles_per_task = (tiling.tile_count - 1) / (threads * kTasksPerThread) + 1;
  parallel_for(threads, (tiling.tile_count - 1) / tiles_per_task + 1, [&](int64_t task) {
    walk(task * tiles_per_task, std::min((task + 1) * tiles_per_task, tiling.tile_count));
  });
}

}  // namespace

const Kernels& default_kernels() {
  static const Kernels* const kernels = kernels_if_available(default_isa());
  return *kernels;
}

void run(const core::Plan& plan, Base base, Mode mode, const Kernels& kernels) {
  const int threads = threads_for(plan.loops.size, kLeastShare);
  if (plan.loops.size == 0) return;
  core::visit(plan.dtype,
              [&]<class T>(T) { run_tiles(plan, kernels.get<T>(base, mode), threads); });
}

}  // namespace logaddexp::cpu
