#include "cpu/chain/sequence.h"

#include <cmath>
#include <span>

#include "ops/chain/formulas-inl.h"

namespace logaddexp::cpu::chain {

using namespace ops::chain::single_lane;

Sequence::Sequence(const Chain& of, int64_t number, Mover& by, Totals& totals,
                   std::vector<Totals::Term>* waiting)
    : chain(of), mover(by), length(of.length_of(number)), totals_(totals), waiting_(waiting) {
  for (size_t i = 0; i < Chain::kOperands; ++i) {
    if (!chain.has(i)) continue;
    const Chain::Tensor& tensor = chain.tensors[i];
    Place& place = places_[i];
    place = totals.has(i)
                ? Place{reinterpret_cast<char*>(totals.data(i)), DType::float64, sizeof(double),
                        &totals.strides(i)}
                : Place{tensor.data, tensor.dtype, core::size_of(tensor.dtype), &tensor.strides};
    place.data += place.strides->offset_of(chain.batch, number) * place.bytes;
  }
  if (chain.has(Chain::kGrad)) cotangent = grid_of(Chain::kGrad, 0).at(0, 0);
}

Grid Sequence::edge(Chain::Operand operand) const {
  static double zero = 0;
  if (chain.has(operand)) return grid_of(operand, 0);
  return {reinterpret_cast<char*>(&zero), DType::float64, sizeof zero, 0, 0};
}

bool Sequence::wants_derivatives() const {
  return wants(Chain::kMarginals) || wants(Chain::kCounts) || wants(Chain::kAtStart) ||
         wants(Chain::kAtEnd);
}

void Sequence::write_total(double high, double low) const {
  if (!wants(Chain::kTotal)) return;
  const Grid total = grid_of(Chain::kTotal, 0);
  if (!std::isfinite(high) || !std::isfinite(high + low)) return total.set(0, 0, high * HUGE_VAL);
  const auto sum = two_sum(high, low);
  total.set(0, 0, total.dtype == DType::float64 ? sum.high : to_odd(sum));
}

void Sequence::report(Chain::Operand operand, const Grid& to, const Block& values) const {
  if (!totals_.has(operand)) return mover.write(values, to);
  for (int64_t row = 0; row < values.rows; ++row) {
    double* const totals = reinterpret_cast<double*>(to.data) + row * to.row_stride;
    const double* const terms = values.first + row * values.pitch;
    const int64_t stride = to.column_stride;
    if (waiting_ != nullptr) {
      for (int64_t i = 0; i < values.columns; ++i)
        waiting_->push_back({totals + i * stride, terms[i]});
    } else if (stride == 1) {
      for (int64_t i = 0; i < values.columns; ++i) totals[i] += terms[i];
    } else {
      for (int64_t i = 0; i < values.columns; ++i) totals[i * stride] += terms[i];
    }
  }
}

void Sequence::report_edge(Chain::Operand operand, double* probabilities) const {
  if (!wants(operand)) return;
  for (double& each : std::span(probabilities, chain.states)) each = marginal_of(each, cotangent);
  report(operand, grid_of(operand, 0), {probabilities, 1, chain.states, chain.states});
}

void Sequence::clear() const {
  const int64_t states = chain.states;
  if (wants(Chain::kPath)) {
    for (int64_t step = length; step < chain.steps; ++step) path().set(step, -1);
  }
  if (wants(Chain::kMarginals) && length < chain.steps)
    grid_of(Chain::kMarginals, 0).from(length, 0).fill(chain.steps - length, states, 0);
  if (wants(Chain::kCounts) && !totals_.has(Chain::kCounts)) {
    for (int64_t move = 0; move < matrices(chain.steps); ++move)
      grid_of(Chain::kCounts, move).fill(states, states, 0);
  }
  for (const Chain::Operand operand : {Chain::kAtStart, Chain::kAtEnd}) {
    if (wants(operand) && !totals_.has(operand)) grid_of(operand, 0).fill(1, states, 0);
  }
}

void Sequence::write_all(double total, double probability) const {
  const int64_t states = chain.states;
  write_total(total);
  if (wants(Chain::kPath)) {
    for (int64_t step = 0; step < length; ++step) path().set(step, -1);
  }
  if (wants(Chain::kMarginals)) grid_of(Chain::kMarginals, 0).fill(length, states, probability);
  if (probability == 0) return;
  const std::vector<double> row(states, probability);
  for (const Chain::Operand operand : {Chain::kAtStart, Chain::kAtEnd}) {
    if (wants(operand)) report(operand, grid_of(operand, 0), {row.data(), 1, states, 0});
  }
  if (!wants(Chain::kCounts) || length == 1) return;
  for (int64_t move = 0; move < matrices(length); ++move)
    report_counts(move, 0, 0, {row.data(), states, states, 0});
}

}  // namespace logaddexp::cpu::chain
