// The operands of a matrix product of logarithms, by the rules of NumPy's matmul.
#pragma once

#include <cstddef>

#include "core/rows.h"

namespace logaddexp::core {

Dims product_shape(const Dims& a, const Dims& b);

// Matrices of n by k and k by m. As Rows, each entry is a sum along k.
struct Product : Rows {
  // The entries are the result, or in a backward pass its cotangents.
  enum Operand : size_t { kA, kB, kEntries, kGradA, kGradB, kOperands };
  enum Index { kN, kK, kM };

  explicit Product(const Call& given);

  int64_t own_columns;  // m in one product, before a batch was folded into it
  Loops batches;
  Axis axes[3];                // each operand's strides along n, k and m
  PerOperand<char*> origin{};  // the element whose indices are all 0
};

}  // namespace logaddexp::core
