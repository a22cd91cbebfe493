// What computes a sequence.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "cpu/chain/sequence.h"

namespace logaddexp::cpu::chain {

// Sequences that share their transitions go through the matrix together, this many at most.
inline constexpr int64_t kLargestGroup = 4;

// In vectors of doubles. It serves one thread for one call, and keeps what sequences share.
class Solver {
 public:
  virtual ~Solver() = default;

  // It reports them in order. Those with a NaN, or scores too large for it, go to solve_exactly().
  virtual void solve(std::span<const Sequence> group) = 0;
};

std::unique_ptr<Solver> make_solver(const Chain& chain, Isa isa);

// Takes any scores, slowly.
void solve_exactly(const Sequence& sequence);

}  // namespace logaddexp::cpu::chain
