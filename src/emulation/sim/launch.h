// Runs a kernel on simulated vector cores, one after another.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "emulation/sim/global_memory.h"
#include "emulation/sim/trace.h"

namespace logaddexp::sim {

inline constexpr uint32_t kVectorCores = 40;  // of the 910B3

// Errors to inject, with their signs. Each result is the float furthest from the true one that the
// error allows. Without any, Exp, Ln and Div are correctly rounded.
struct Inaccuracy {
  double exp_ulps = 0;
  double ln_ulps = 0;
  double div_ulps = 0;
  double ln_absolute = 0;
};

struct Launch {
  std::function<void()> kernel;
  uint32_t cores;
  std::vector<Range> inputs;
  std::vector<Range> output;
  Inaccuracy inaccuracy = {};
};

// Returns each core's trace, or throws a Violation.
std::vector<Trace> run(const Launch& launch);

}  // namespace logaddexp::sim
