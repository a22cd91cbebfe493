// One sequence of a batch: where its scores lie, and where its results go.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/chain.h"
#include "cpu/chain/grid.h"
#include "cpu/chain/totals.h"

namespace logaddexp::cpu::chain {

using core::Chain;

// Move k leads from step k to step k + 1.
class Sequence {
 public:
  // Terms for the totals go to `waiting`, or without it straight to the totals.
  Sequence(const Chain& of, int64_t number, Mover& by, Totals& totals,
           std::vector<Totals::Term>* waiting);

  // Steps by states.
  Grid emissions() const { return grid_of(Chain::kEmissions, 0); }

  // The states that are left by those that are entered.
  Grid transitions(int64_t move) const { return grid_of(Chain::kTransitions, move); }

  // The start or the end, as one row. An absent one has zeros.
  Grid edge(Chain::Operand operand) const;

  bool wants(Chain::Operand operand) const { return chain.has(operand); }
  bool wants_derivatives() const;

  // Rounds high + low once. The low part of a total that is not finite is ignored.
  void write_total(double high, double low = 0) const;

  void write_state(int64_t step, int64_t state) const {
    reinterpret_cast<int64_t*>(data_[Chain::kPath])[step * chain.tensors[Chain::kPath].strides.step] =
        state;
  }

  // Consecutive rows, which have been multiplied by the cotangent.
  void write_marginals(int64_t first, int64_t count, const double* rows) const {
    mover.write(rows, count, chain.states, grid_of(Chain::kMarginals, 0).from(first, 0));
  }

  // The counts of the moves into one state, from `size` states in a row. Each entry is reported once
  // at most, and the others are 0.
  void report_counts(int64_t move, int64_t from, int64_t to, const double* counts, int64_t size) const;

  // The probabilities of the first or the last step, which are the derivatives of the start or end.
  void report_edge(Chain::Operand operand, const double* probabilities) const;

  // Writes what lies past the length, and zeros for what will not be reported.
  void clear() const;

  // Writes all the results of a sequence that has no possible path, or has a NaN.
  void write_no_path() const { write_all(-HUGE_VAL, 0); }
  void write_nan() const { write_all(NAN, NAN); }

  const Chain& chain;
  Mover& mover;
  int64_t length;
  double cotangent = 1;

 private:
  Grid grid_of(Chain::Operand operand, int64_t move) const;
  int64_t matrices(int64_t steps) const { return chain.varies ? steps - 1 : 1; }
  void report(Chain::Operand operand, int64_t offset, int64_t stride, const double* values, int64_t size) const;
  void write_all(double total, double probability) const;

  Totals& totals_;
  std::vector<Totals::Term>* waiting_;
  std::array<char*, Chain::kOperands> data_{};  // of the totals, for an operand that has them
  std::array<const Chain::Strides*, Chain::kOperands> strides_{};
};

}  // namespace logaddexp::cpu::chain
