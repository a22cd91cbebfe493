// What a kernel is here: an object whose run<phase>(thread, shared) is called for each phase by
// each thread of a block, with a barrier between phases. Written so, the very same code runs on the
// host for the tests, where a loop over the threads stands in for each barrier.
#pragma once

#include <cstdint>

#include "math/scalar.h"

#ifdef __CUDACC__
#define LOGADDEXP_UNROLL _Pragma("unroll")
#define LOGADDEXP_NO_UNROLL _Pragma("unroll 1")
#else
#define LOGADDEXP_UNROLL
#define LOGADDEXP_NO_UNROLL
#endif

namespace logaddexp::cuda {

inline constexpr uint32_t kThreads = 256;  // in a block

struct Thread {
  uint32_t block;
  uint32_t index;  // within it
};

struct Nothing {};

using math::ceil_div;

// A kernel that calls body(i) for each i below `count`.
template <class Body>
struct ForEach {
  using Shared = Nothing;
  static constexpr int kPhases = 1;

  int64_t blocks() const { return ceil_div(count, kThreads); }

  template <int>
  LOGADDEXP_INLINE void run(Thread thread, Shared& /*shared*/) const {
    const int64_t i = int64_t{thread.block} * kThreads + thread.index;
    if (i < count) body(i);
  }

  int64_t count;
  Body body;
};

}  // namespace logaddexp::cuda
