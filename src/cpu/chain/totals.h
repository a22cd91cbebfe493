// The derivatives of broadcast operands. They are added up in doubles, and rounded at the end.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/chain.h"
#include "cpu/chain/grid.h"

namespace logaddexp::cpu::chain {

class Totals {
 public:
  // A term that waits for those of earlier sequences, so that threads change no bit of a total.
  struct Term {
    double* total;
    double value;
  };

  explicit Totals(const core::Chain& chain);

  bool has(size_t operand) const { return !totals_[operand].empty(); }
  bool has_any() const;

  // The totals are dense, in the operand's shape. Matrices are transposed, as they are reported.
  double* data(size_t operand) { return totals_[operand].data(); }
  const core::Chain::Strides& strides(size_t operand) const { return strides_[operand]; }

  void write(Mover& mover) const;

 private:
  const core::Chain& chain_;
  std::array<std::vector<double>, core::Chain::kOperands> totals_;
  std::array<core::Chain::Strides, core::Chain::kOperands> strides_;
};

}  // namespace logaddexp::cpu::chain
