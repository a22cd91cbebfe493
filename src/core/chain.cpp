#include "core/chain.h"

#include <string>
#include <vector>

#include "core/dtype.h"
#include "core/plan.h"
#include "core/rows.h"
#include "core/shape.h"

namespace logaddexp::core {
namespace {

// The axes that an operand has after the batch, in this order.
struct OwnAxes {
  bool step;
  bool from;
  bool state;
};

OwnAxes own_axes(size_t operand) {
  if (operand >= Chain::kMarginals) operand -= Chain::kMarginals;
  return {operand <= Chain::kTransitions || operand == Chain::kPath, operand == Chain::kTransitions,
          operand <= Chain::kEnd};
}

// The shape that an operand has, or broadcasts to.
Dims whole_shape(size_t operand, const Dims& emissions) {
  const size_t rank = emissions.size() - 2;
  const OwnAxes own = own_axes(operand);
  Dims shape;
  for (size_t axis = 0; axis < rank; ++axis) shape.push_back(emissions[axis]);
  if (own.step) shape.push_back(emissions[rank] - (own.from ? 1 : 0));
  if (own.from) shape.push_back(emissions[rank + 1]);
  if (own.state) shape.push_back(emissions[rank + 1]);
  return shape;
}

size_t operand_of(const Call& call, size_t place) {
  const Parameter& parameter = call.parameter(place);
  if (place <= Chain::kLengths) return place;
  if (parameter.role == Role::row_input) return Chain::kGrad;
  if (parameter.role == Role::row_output) return Chain::kTotal;
  return parameter.kind == Kind::index ? Chain::kPath : Chain::kMarginals + parameter.of;
}

bool broadcasts_to(const Dims& own, const Dims& whole) {
  if (own.size() > whole.size()) return false;
  for (size_t back = 1; back <= own.size(); ++back) {
    const int64_t extent = own[own.size() - back];
    if (extent != 1 && extent != whole[whole.size() - back]) return false;
  }
  return true;
}

// Returns the shape of the emissions.
const Dims& check_inputs(const Call& call) {
  for (size_t i = 0; i <= Chain::kLengths; ++i) check_argument(call, i);
  const Dims& emissions = call.arguments[Chain::kEmissions].value().shape;
  const size_t rank = emissions.size();
  if (rank < 2 || emissions[rank - 2] < 1 || emissions[rank - 1] < 1) {
    throw ArgumentError("emissions has shape " + to_string(emissions) +
                        ", but needs [..., steps, states], with at least one step and one state");
  }
  constexpr const char* kAxes[] = {"[..., steps, states]", "[..., steps - 1, states, states]",
                                   "[..., states]", "[..., states]", "the batch"};
  for (size_t i = 0; i <= Chain::kLengths; ++i) {
    const Argument& input = call.arguments[i];
    if (!input) continue;
    element_count(call.parameter(i).name, input->shape);
    const Dims whole = whole_shape(i, emissions);
    if (broadcasts_to(input->shape, whole)) continue;
    throw ArgumentError(std::string(call.parameter(i).name) + " has shape " +
                        to_string(input->shape) + ", which does not broadcast to " + kAxes[i] +
                        " = " + to_string(whole));
  }
  return emissions;
}

}  // namespace

Dims chain_shape(const Call& call, size_t operand) {
  const Dims& emissions = check_inputs(call);
  const size_t own = operand_of(call, operand);
  if (own < Chain::kMarginals) return whole_shape(own, emissions);
  const size_t input = own - Chain::kMarginals;
  if (const Argument& view = call.arguments[input]) return view->shape;
  throw ArgumentError(std::string(call.parameter(operand).name) + " needs " +
                      call.parameter(input).name + ", which is missing");
}

int64_t Chain::Strides::offset_of(const Dims& shape, int64_t sequence) const {
  int64_t offset = 0;
  for (size_t axis = shape.size(); axis-- > 0; sequence /= shape[axis])
    offset += sequence % shape[axis] * batch[axis];
  return offset;
}

Chain::Chain(const Call& call) {
  const Dims& emissions = check_inputs(call);
  batch = whole_shape(kTotal, emissions);
  sequences = element_count("the batch", batch);
  steps = emissions[batch.size()];
  states = emissions[batch.size() + 1];
  const Dims& transitions = call.arguments[kTransitions].value().shape;
  varies = transitions.size() > 2 && transitions[transitions.size() - 3] != 1;

  std::vector<core::Operand> given;
  for (size_t i = 0; i < call.signature.size; ++i) {
    check_argument(call, i);
    const Argument& view = call.arguments[i];
    if (!view) continue;
    const Parameter& parameter = call.parameter(i);
    if (i > kLengths) check_shape(parameter.name, *view, chain_shape(call, i));
    given.push_back({parameter.name, &*view, parameter.is_output() ? Use::output : Use::input});
  }
  check_memory({given.data(), given.size()});

  for (size_t i = 0; i < call.signature.size; ++i) {
    const Argument& view = call.arguments[i];
    if (!view || element_count(call.parameter(i).name, view->shape) == 0) continue;
    const size_t operand = operand_of(call, i);
    tensors[operand] = {static_cast<char*>(const_cast<void*>(view->data)), view->dtype, &*view,
                        strides_of(operand, *view)};
  }
  for (int64_t sequence = 0; sequence < sequences; ++sequence) {
    const int64_t length = length_of(sequence);
    if (length < 1 || length > steps) {
      throw ArgumentError("sequence " + std::to_string(sequence) + " has the length " +
                          std::to_string(length) + ", but lengths must be from 1 to " +
                          std::to_string(steps) + ", the number of steps");
    }
    steps_in_all += length;
  }
}

int64_t Chain::length_of(int64_t sequence) const {
  if (!has(kLengths)) return steps;
  const Tensor& lengths = tensors[kLengths];
  return reinterpret_cast<const int64_t*>(lengths.data)[lengths.strides.offset_of(batch, sequence)];
}

Chain::Strides Chain::strides_of(size_t operand, const ConstView& view) const {
  const OwnAxes own = own_axes(operand);
  Strides strides;
  size_t back = 0;
  if (own.state) strides.state = broadcast_stride(view, ++back);
  if (own.from) strides.from = broadcast_stride(view, ++back);
  if (own.step) strides.step = broadcast_stride(view, ++back);
  for (size_t axis = batch.size(); axis > 0; --axis)
    strides.batch.push_back(broadcast_stride(view, back + axis));
  return strides;
}

bool Chain::is_sum(size_t operand) const {
  if (!has(operand)) return false;
  const OwnAxes own = own_axes(operand);
  // In doubles, since a broadcast shape may have more elements than any integer counts.
  auto terms = static_cast<double>(sequences * states);
  if (own.from) terms *= static_cast<double>(states * (varies ? steps - 1 : 1));
  if (own.step && !own.from) terms *= static_cast<double>(steps);
  return terms != static_cast<double>(element_count("a gradient", tensors[operand].view->shape));
}

}  // namespace logaddexp::core
