// How a scan and its derivatives cut up their rows.
#pragma once

#include <cstdint>

#include "cpu/rows/summation.h"
#include "cpu/runtime/thread_count.h"

namespace logaddexp::cpu::rows {

inline Extents scan_extents(const Kernels& kernels, int64_t lanes) {
  const int64_t width = lanes == 1 ? 1 : kernels.padded(lanes);
  return {kScanPanelSize / width, width};
}

struct ScanSchedule {
  ScanSchedule(const core::Rows& rows, const Context& context) : batches(rows) {
    if (batches.axis().extent >= kFewestLanes)
      batches.set_lanes(
          batches.run_across() ? 64 : kernels_of(context.isa).padded(rows.has_float64 ? 16 : 32));
    const int useful = context.threads_for(rows.across.size * rows.along.size, kLeastShare / 2);
    // Parts cost a pass more.
    const bool has_enough = 4 * batches.count() >= 3 * int64_t{useful} || rows.along.size < 2048;
    threads = has_enough ? useful : 1;
    threads_in_batch = has_enough ? 1 : useful;
  }

  Batches batches;
  int threads;
  int threads_in_batch;
};

}  // namespace logaddexp::cpu::rows
