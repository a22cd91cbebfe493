// The operands of an operation on whole rows, a sum or a scan, checked and cut into those rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/plan.h"

namespace logaddexp::core {

inline constexpr size_t kValues = 0;
inline constexpr size_t kWeights = 1;
inline constexpr size_t kMask = 2;
inline constexpr size_t kVector = 3;  // a tangent or a cotangent
inline constexpr size_t kResult = 4;  // or the values' gradient
inline constexpr size_t kSecond = 5;  // the sign, or the weights' gradient
inline constexpr size_t kRowOperands = 6;

// What is computed. The derivatives are in base e.
enum class Job { sum, sum_gradients, scan, scan_gradient, scan_tangent };

// Each operand has a type of its own. Loops of no axis have one of extent 1, and so do empty ones.
struct Rows {
  bool has(size_t operand) const { return data[operand] != nullptr; }

  // A row of no terms still has a sum.
  bool has_work(Job job) const { return across.size != 0 && (along.size != 0 || job == Job::sum); }

  // Whether an operand of the terms' shape is broadcast, so that its gradient is a sum.
  bool is_broadcast(size_t operand) const;

  PerOperand<const char*> name;
  PerOperand<DType> dtype;
  PerOperand<int64_t> bytes;
  PerOperand<char*> data;  // the first element visited, or null
  bool is_weighted;
  bool is_product = false;  // then the weights' operand is added to the values instead
  Loops across;             // from row to row
  Loops along;              // within one
};

// The three broadcast to one shape. Negative axes count from its end.
struct Terms {
  const ConstView& values;
  const ConstView* weights;
  const ConstView* mask;  // of bools
  const Dims& axes;
  std::array<const char*, 4> names{"x", "weights", "grad_x", "grad_weights"};
};

Dims shape_of(const Terms& terms);

// Unless the view is null.
void check_shape(const char* name, const ConstView* view, const Dims& shape);

// An operand with an element for each row has the terms' shape, less the axes or with 1 for each.
// No output shares an element with another operand.
Rows sum_rows(const Terms& terms, const ConstView& out, const ConstView* sign);
Rows sum_gradient_rows(const Terms& terms, const ConstView& grad, const ConstView* grad_values,
                       const ConstView* grad_weights);

struct Scan {
  const ConstView& values;
  int64_t axis;
  bool is_reversed;
};

// All have one shape.
Rows scan_rows(const Scan& scan, const ConstView* vector, const char* name, const ConstView& out);

}  // namespace logaddexp::core
