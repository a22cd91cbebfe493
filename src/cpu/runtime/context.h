#pragma once

#include "cpu/runtime/thread_count.h"
#include "cpu/runtime/thread_pool.h"
#include "cpu/simd/isa.h"

namespace logaddexp::cpu {

// What a call runs on.
struct Context {
  int threads_for(int64_t work, int64_t least_share) const {
    return cpu::threads_for(work, least_share, host_limit);
  }

  Isa isa = default_isa();
  ParallelFor pool = parallel_for;
  HostLimit host_limit = host_thread_limit;
};

}  // namespace logaddexp::cpu
