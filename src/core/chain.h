// The operands of a batch of chains, checked and given their strides.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/call.h"

namespace logaddexp::core {

// The shape of an output that is not a gradient. It needs only the inputs, and checks their shapes.
Dims chain_shape(const Call& call, size_t operand);

struct Chain {
  // The last four are the derivatives of the first four, times `grad` if that is given.
  enum Operand : size_t {
    kEmissions,
    kTransitions,
    kStart,
    kEnd,
    kLengths,
    kGrad,
    kTotal,
    kPath,
    kMarginals,
    kCounts,
    kAtStart,
    kAtEnd,
    kOperands,
  };

  // In elements, and 0 along an axis that an operand lacks or broadcasts.
  struct Strides {
    // Of the sequence with this number, in a batch of that shape.
    int64_t offset_of(const Dims& shape, int64_t sequence) const;

    Dims batch;
    int64_t step = 0;
    int64_t from = 0;  // the state that a transition leaves
    int64_t state = 0;
  };

  struct Tensor {
    char* data = nullptr;  // null if it is absent or empty
    DType dtype = DType::float64;
    const ConstView* view = nullptr;
    Strides strides;
  };

  // It reads the lengths, to check them.
  explicit Chain(const Call& call);

  bool has(size_t operand) const { return tensors[operand].data != nullptr; }
  int64_t length_of(int64_t sequence) const;

  // Those of a view that has the operand's shape.
  Strides strides_of(size_t operand, const ConstView& view) const;

  // Whether an element of a derivative gets more than one of the terms that a sequence reports: one
  // for each state or pair of states, and for each move if the transitions vary.
  bool is_sum(size_t operand) const;

  Dims batch;
  int64_t sequences;
  int64_t steps;
  int64_t states;
  int64_t steps_in_all = 0;  // the sum of the lengths
  bool varies;               // whether each move has transitions of its own
  std::array<Tensor, kOperands> tensors;
};

}  // namespace logaddexp::core
