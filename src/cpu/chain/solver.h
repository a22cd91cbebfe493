// What computes a sequence.
#pragma once

#include <memory>

#include "cpu/chain/sequence.h"

namespace logaddexp::cpu::chain {

// In vectors of doubles. It serves one thread for one call, and keeps what sequences share.
class Solver {
 public:
  virtual ~Solver() = default;

  // False if the sequence has a NaN, or scores too large for doubles. It has then reported nothing.
  virtual bool solve(const Sequence& sequence) = 0;
};

std::unique_ptr<Solver> make_solver(const Chain& chain, Isa isa);

// Takes any scores, slowly.
void solve_exactly(const Sequence& sequence);

}  // namespace logaddexp::cpu::chain
