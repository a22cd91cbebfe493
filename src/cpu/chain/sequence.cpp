#include "cpu/chain/sequence.h"

#include <cmath>

#include "math/split-inl.h"

namespace logaddexp::cpu::chain {

Sequence::Sequence(const Chain& of, int64_t number, Mover& by, Totals& totals,
                   std::vector<Totals::Term>* waiting)
    : chain(of), mover(by), length(of.length_of(number)), totals_(totals), waiting_(waiting) {
  for (size_t i = 0; i < Chain::kOperands; ++i) {
    if (!chain.has(i)) continue;
    const Chain::Tensor& tensor = chain.tensors[i];
    strides_[i] = totals.has(i) ? &totals.strides(i) : &tensor.strides;
    const int64_t offset = strides_[i]->offset_of(chain.batch, number);
    data_[i] = totals.has(i) ? reinterpret_cast<char*>(totals.data(i) + offset)
                             : tensor.data + offset * core::size_of(tensor.dtype);
  }
  if (chain.has(Chain::kGrad)) cotangent = grid_of(Chain::kGrad, 0).at(0, 0);
}

Grid Sequence::grid_of(Chain::Operand operand, int64_t move) const {
  const Chain::Tensor& tensor = chain.tensors[operand];
  const Chain::Strides& strides = tensor.strides;
  const int64_t bytes = core::size_of(tensor.dtype);
  const bool is_matrix = operand == Chain::kTransitions || operand == Chain::kCounts;
  return {data_[operand] + move * strides.step * bytes, tensor.dtype, bytes,
          is_matrix ? strides.from : strides.step, strides.state};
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
  const auto sum = math::single_lane::two_sum(high, low);
  total.set(0, 0, total.dtype == DType::float64 ? sum.high : math::single_lane::to_odd(sum));
}

void Sequence::report(Chain::Operand operand, int64_t offset, int64_t stride, const double* values,
                      int64_t size) const {
  const auto each = [&, factor = cotangent](const auto& take) {
    for (int64_t i = 0; i < size; ++i) {
      if (values[i] != 0) take(offset + i * stride, factor * values[i]);
    }
  };
  if (!totals_.has(operand)) {
    const Grid flat{data_[operand], chain.tensors[operand].dtype, 0, 0, 1};
    return each([&](int64_t at, double value) { flat.set(0, at, value); });
  }
  auto* const totals = reinterpret_cast<double*>(data_[operand]);
  if (waiting_ == nullptr) return each([&](int64_t at, double value) { totals[at] += value; });
  each([&](int64_t at, double value) { waiting_->push_back({totals + at, value}); });
}

void Sequence::report_counts(int64_t move, int64_t from, int64_t to, const double* counts,
                             int64_t size) const {
  const Chain::Strides& own = *strides_[Chain::kCounts];
  report(Chain::kCounts, move * own.step + from * own.from + to * own.state, own.from, counts, size);
}

void Sequence::report_edge(Chain::Operand operand, const double* probabilities) const {
  if (wants(operand)) report(operand, 0, strides_[operand]->state, probabilities, chain.states);
}

void Sequence::clear() const {
  const int64_t states = chain.states;
  if (wants(Chain::kPath)) {
    for (int64_t step = length; step < chain.steps; ++step) write_state(step, -1);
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
    for (int64_t step = 0; step < length; ++step) write_state(step, -1);
  }
  if (wants(Chain::kMarginals)) grid_of(Chain::kMarginals, 0).fill(length, states, probability);
  if (probability == 0) return;
  const std::vector<double> row(states, probability);
  report_edge(Chain::kAtStart, row.data());
  report_edge(Chain::kAtEnd, row.data());
  if (!wants(Chain::kCounts) || length == 1) return;
  for (int64_t move = 0; move < matrices(length); ++move) {
    for (int64_t to = 0; to < states; ++to) report_counts(move, 0, to, row.data(), states);
  }
}

}  // namespace logaddexp::cpu::chain
