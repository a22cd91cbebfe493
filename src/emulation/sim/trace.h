// What one core did, in program order: all that the cost model needs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "emulation/sim/instructions.h"

namespace logaddexp::sim {

inline constexpr size_t kPipes = 4;

constexpr size_t index_of(Pipe pipe) { return static_cast<size_t>(pipe); }

struct Event {
  enum class Kind { instruction, barrier, set_flag, wait_flag };

  Kind kind;
  Pipe pipe;
  Op op = {};
  // Vector repeats, bytes of memory traffic, or scalar accesses. For a wait: the
  // index of its set.
  uint64_t amount = 0;
  bool banks_collide = false;
};

using Trace = std::vector<Event>;

}  // namespace logaddexp::sim
