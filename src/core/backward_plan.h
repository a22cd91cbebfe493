// A backward call, validated and reduced to one or two passes over the elements of `grad`.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "core/loops.h"
#include "core/plan.h"

namespace logaddexp::core {

// A pass's operands: kX, kY and these.
inline constexpr size_t kGrad = 2;
inline constexpr size_t kGradX = 3;
inline constexpr size_t kGradY = 4;
inline constexpr size_t kBackwardOperands = 5;

// Only grad_y can be a sum, over the axes on which its stride is 0. The function is symmetric, so
// where the caller's x was broadcast, x and y have changed places.
struct BackwardPass {
  BasicLoops<kBackwardOperands> loops;  // merged and never empty
  const void* x;                        // the first element visited
  const void* y;
  const void* grad;  // null, like x and y, if it is empty: the pass then fills grad_y with zeros
  void* grad_x;      // null if this pass leaves it out
  void* grad_y;
  bool sums;  // whether grad_y is a sum
};

// Two passes only if both gradients are sums; none if there is nothing to write.
struct BackwardPlan {
  DType dtype;
  size_t pass_count;
  std::array<BackwardPass, 2> passes;
};

// A gradient is `grad` itself, or shares no element with any other operand.
BackwardPlan make_backward_plan(const ConstView& grad, const ConstView& x, const ConstView& y,
                                const std::optional<View>& grad_x,
                                const std::optional<View>& grad_y);

}  // namespace logaddexp::core
