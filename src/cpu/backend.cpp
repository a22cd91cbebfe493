#include "cpu/backend.h"

#include "core/dtype.h"
#include "cpu/thread_count.h"
#include "cpu/tile.h"
#include "cpu/tiling.h"

namespace logaddexp::cpu {
namespace {

// One thread's way through some tiles: gather what needs it, run the kernel, scatter.
template <class T>
void walk(const core::Plan& plan, const Tiling<3>& tiling, const Kernel<T>& kernel,
          int64_t first_tile, int64_t end_tile) {
  const DefaultFloatEnvironment environment;
  T* const result = static_cast<T*>(plan.out);
  Tile<T, 3> tile(tiling, kernel);
  Doubts<T> doubts;
  for (int64_t number = first_tile; number < end_tile; ++number) {
    tile.locate(number);
    const Rows<const T> x = tile.gather(core::kX, plan.x);
    const Rows<const T> y = tile.gather(core::kY, plan.y);
    const Rows<T> out = tile.rows_of(core::kOut, result);
    const int64_t size = tile.row_size();
    for (int64_t row = 0; row < tile.row_count(); ++row) {
      kernel.run({x[row], x.step, y[row], y.step, out[row], size}, doubts);
    }
    if (tiling.buffered[core::kOut]) kernel.settle(doubts);
    tile.scatter(core::kOut, result);
  }
  kernel.settle(doubts);
}

}  // namespace

const Kernels& default_kernels() {
  static const Kernels* const kernels = kernels_if_available(default_isa());
  return *kernels;
}

void run(const core::Plan& plan, Base base, Mode mode, const Kernels& kernels, ParallelFor pool) {
  const int threads = threads_for(plan.loops.size, kLeastShare);
  if (plan.loops.size == 0) return;
  core::visit(plan.dtype, [&]<class T>(T) {
    const Tiling<3> tiling = make_tiling(plan.loops, sizeof(T));
    share_out(pool, threads, tiling.tile_count, [&](int64_t first, int64_t end) {
      walk(plan, tiling, kernels.get<T>(base, mode), first, end);
    });
  });
}

}  // namespace logaddexp::cpu
