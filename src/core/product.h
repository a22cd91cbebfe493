// The operands of a matrix product of logarithms, by the rules of NumPy's matmul.
#pragma once

#include <cstdint>
#include <optional>

#include "core/rows.h"

namespace logaddexp::core {

Dims product_shape(const Dims& a, const Dims& b);

// Matrices of n by k and k by m, in the places of the values and the weights.
struct Product {
  // Each operand's strides along n, k and m.
  enum Index { kN, kK, kM };

  Product(const ConstView& a, const ConstView& b, const ConstView& out);
  Product(const ConstView& grad, const ConstView& a, const ConstView& b,
          const std::optional<ConstView>& grad_a, const std::optional<ConstView>& grad_b);

  Rows rows;  // as sums along k
  Loops batches;
  Axis axes[3];
  PerOperand<char*> data;

 private:
  struct Views;
  explicit Product(const Views& views);
};

}  // namespace logaddexp::core
