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

struct Path {
  void set(int64_t step, int64_t state) const { states[step * stride] = state; }

  int64_t* states;
  int64_t stride;
};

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

  Path path() const {
    const Place& own = places_[Chain::kPath];
    return {reinterpret_cast<int64_t*>(own.data), own.strides->step};
  }

  // These two take values that have been multiplied by the cotangent.
  void write_marginals(int64_t first, int64_t count, const double* rows) const {
    mover.write({rows, count, chain.states, chain.states},
                grid_of(Chain::kMarginals, 0).from(first, 0));
  }

  // The block has a row for each state that is entered, from `to` on, and a column for each that is
  // left. An entry is reported once at most, and the others are 0.
  void report_counts(int64_t move, int64_t to, int64_t from, const Block& counts) const {
    report(Chain::kCounts, grid_of(Chain::kCounts, move).transposed().from(to, from), counts);
  }

  // The probabilities of the first or the last step are the derivatives of the start or the end. It
  // overwrites them.
  void report_edge(Chain::Operand operand, double* probabilities) const;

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
  Grid grid_of(Chain::Operand operand, int64_t move) const {
    const auto& [data, dtype, bytes, strides] = places_[operand];
    const bool is_matrix = operand == Chain::kTransitions || operand == Chain::kCounts;
    return {data + move * strides->step * bytes, dtype, bytes,
            is_matrix ? strides->from : strides->step, strides->state};
  }

  int64_t matrices(int64_t steps) const { return chain.varies ? steps - 1 : 1; }
  void report(Chain::Operand operand, const Grid& to, const Block& values) const;
  void write_all(double total, double probability) const;

  Totals& totals_;
  std::vector<Totals::Term>* waiting_;
  // Of the totals, for an operand that has them.
  struct Place {
    char* data = nullptr;
    DType dtype = DType::float64;
    int64_t bytes = 0;
    const Chain::Strides* strides = nullptr;
  };
  std::array<Place, Chain::kOperands> places_;
};

}  // namespace logaddexp::cpu::chain
