// The driver for the formulas of ops/rows/map-inl.h. Each pass of each stage is a launch, which
// skips the rows that the stage before has settled. No output may be a sum.
#pragma once

#include "cuda/row_sums.h"
#include "ops/all-inl.h"

namespace logaddexp::cuda::rows {

// What the passes of one stage share.
template <class Formula>
struct Pass {
  using Summary = typename Formula::template Summary<double>;

  LOGADDEXP_INLINE bool is_wanted(int64_t row) const {
    return wanted == nullptr || wanted[row] != 0;
  }
  LOGADDEXP_INLINE Term<double> term_of(const Row& row, int64_t i, int64_t number) const {
    return {row.value(i), index.data[kVector] == nullptr ? 0 : row.read(kVector, i), shifts[number],
            0};
  }

  RowIndex index;
  Formula formula;
  const double* wanted;  // null in the first stage
  double* doubts;        // 1 for each row that this stage leaves
  double* shifts;
  Summary* summaries;
};

// For a SumKernel.
struct LargestTerms {
  using State = double;

  LOGADDEXP_INLINE static double zero() { return -kInfinity; }
  LOGADDEXP_INLINE static double add(double a, double b) { return math::greater(b, a); }
  LOGADDEXP_INLINE static bool is_wanted(int64_t /*row*/) { return true; }
  LOGADDEXP_INLINE Row start(int64_t row) const { return {index, row}; }
  LOGADDEXP_INLINE static double fetch(const Row& row, int64_t i) { return row.value(i); }
  LOGADDEXP_INLINE static double term(double value) { return value; }
  LOGADDEXP_INLINE void write(int64_t row, double largest) const { shifts[row] = largest; }

  RowIndex index;
  double* shifts;
};

// Likewise.
template <class Formula>
struct TotalTerms : Pass<Formula> {
  struct State {
    Split<double> totals[Formula::kTotals];
  };
  struct Start {
    Row row;
    int64_t number;
  };

  LOGADDEXP_INLINE static State zero() { return {}; }
  LOGADDEXP_INLINE static State add(State a, const State& b) {
    for (size_t k = 0; k < Formula::kTotals; ++k) {
      const Split<double> sum = plus(a.totals[k], b.totals[k]);
      a.totals[k] = two_sum(sum.high, sum.low);
    }
    return a;
  }

  LOGADDEXP_INLINE Start start(int64_t row) const { return {{this->index, row}, row}; }
  LOGADDEXP_INLINE Term<double> fetch(const Start& start, int64_t i) const {
    return this->term_of(start.row, i, start.number);
  }

  LOGADDEXP_INLINE State term(const Term<double>& own) const {
    using Number = typename Formula::template Number<double>;
    Number totals[Formula::kTotals] = {};
    this->formula.add(totals, Term<double, Number>{own.x, own.other, own.shift,
                                                   this->formula.power(own.x, own.shift)});
    State state;
    for (size_t k = 0; k < Formula::kTotals; ++k) state.totals[k] = as_split(totals[k]);
    return state;
  }

  LOGADDEXP_INLINE void write(int64_t row, const State& state) const {
    double is_sure = 1;
    this->summaries[row] = this->formula.summarise(state.totals, this->shifts[row], 0.0, is_sure);
    this->doubts[row] = 1 - is_sure;
  }
};

template <class Formula>
struct MapTerm : Pass<Formula> {
  LOGADDEXP_INLINE void operator()(int64_t element) const {
    const RowIndex& all = this->index;
    const int64_t number = runs_along ? element / all.length : element % all.count;
    const int64_t i = runs_along ? element % all.length : element / all.count;
    if (!this->is_wanted(number)) {
      if (i == 0) this->doubts[number] = 0;
      return;
    }
    const Row row(all, number);
    Term<double> term = this->term_of(row, i, number);
    if constexpr (Formula::kKeepsPowers)
      term.power = high_part(this->formula.power(term.x, term.shift));
    const Outputs<double> both = this->formula.map(term, this->summaries[number]);
    if constexpr (Formula::kBrackets) {
      if (!row.settle(i, {both.first, both.second})) this->doubts[number] = 1;
    } else {
      row.write(i, both.first);
    }
  }

  bool runs_along;  // neighbouring threads go the way of memory
};

template <class Op>
struct SettleTerms {
  LOGADDEXP_INLINE void operator()(int64_t row) const {
    if (doubts[row] != 0)
      MapFormulas<Op>::template exactly<kLimbsWithoutWeights>(Row(index, row), setting);
  }

  RowIndex index;
  MapSetting setting;
  const double* doubts;
};

template <class Op, class Device>
void reduce_then_map(const core::Rows& rows, Device& device) {
  const RowIndex index(rows);
  const SumGrid grid = grid_of(rows);
  double* const shifts = device.allocate(index.count);
  launch_sums<int64_t>(LargestTerms{index, shifts}, grid, device);
  const double* wanted = nullptr;
  const auto run_stage = [&]<class Formula>(std::type_identity<Formula>) {
    const Setting sum = setting_of(Formula::kStage, Base::e, false, rows.dtype[rows.result],
                                   {grid.terms, 1, merges_in(grid), 0});
    const Pass<Formula> pass{
        index,  Formula(MapSetting(rows, sum)),
        wanted, device.allocate(index.count),
        shifts, allocate<typename Pass<Formula>::Summary>(device, index.count)};
    launch_sums<int64_t>(TotalTerms<Formula>{pass}, grid, device);
    device.launch(
        ForEach<MapTerm<Formula>>{index.count * index.length, {pass, grid.along_is_fastest}});
    wanted = pass.doubts;
  };
  const auto run_stages = [&]<class... Formula>(Stages<Formula...>) {
    (run_stage(std::type_identity<Formula>()), ...);
  };
  rows.has_float64 ? run_stages(typename MapFormulas<Op>::Wide())
                   : run_stages(typename MapFormulas<Op>::Narrow());
  if constexpr (HasExactStage<Op, Row>)
    device.launch(ForEach<SettleTerms<Op>>{index.count, {index, MapSetting(rows, {}), wanted}});
}

}  // namespace logaddexp::cuda::rows
