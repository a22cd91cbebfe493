#pragma once

#include "cpu/runtime/thread_pool.h"
#include "cpu/simd/isa.h"

namespace logaddexp::cpu {

// What a call runs on.
struct Context {
  Isa isa = default_isa();
  ParallelFor pool = parallel_for;
};

}  // namespace logaddexp::cpu
