// Time on the device, modelled from traces. Nothing here was measured by us: the figures are the
// vendor's and third parties', and docs/simulator.md lists them with the model's error.
#pragma once

#include <array>
#include <vector>

#include "emulation/sim/trace.h"

namespace logaddexp::sim {

inline constexpr double kRooflineBytesPerSecond = 1.6e12;

struct Assumptions {
  // Otherwise an instruction that reads two tensors runs at full rate where their banks allow.
  bool two_sources_always_collide = false;
  double cycles_per_second = 1.8e9;
};

struct Estimate {
  double seconds;
  std::array<double, kPipes> busy_seconds;  // of the slowest core

  // "V", "S", or "MTE" for loads and stores together, which share the memory's bandwidth.
  const char* limit() const;
};

Estimate estimate(const std::vector<Trace>& cores, const Assumptions& assumptions = {});

}  // namespace logaddexp::sim
