// Every path meets one score of a step's emissions, of the start, of the end and of a move's
// matrix. So a mask that covers all of those, as padding does, changes the total and nothing else.
// It is taken out of them, and added up apart.
#pragma once

#include <cstdint>
#include <span>

#include "cpu/chain/sequence.h"
#include "ops/chain/exact.h"

namespace logaddexp::cpu::chain {

// With no mask under this, it takes 2^27 steps for masks to bring a total down to -kReach.
inline constexpr double kHighestMask = -0x1p20;

// If all the scores are under kHighestMask, it subtracts the largest from them, and returns that.
// Otherwise, or if a difference that can matter would be rounded, it leaves them and returns 0.
double take_out_mask(std::span<double> scores);

class MaskSum {
 public:
  void add(double mask, int64_t count = 1);

  // Of a sequence whose total without the masks is high + low.
  void write_total(const Sequence& sequence, double high, double low) const;

 private:
  ops::chain::ExactScore sum() const;

  // An exact addition takes longer than a move, so equal masks in a row are only counted.
  double last_ = 0;
  int64_t count_ = 0;
  ops::chain::ExactScore earlier_;
};

}  // namespace logaddexp::cpu::chain
