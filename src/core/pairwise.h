// The operands of a pairwise operation and of its backward pass, as plans.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "core/plan.h"

namespace logaddexp::core {

inline constexpr size_t kX = 0;
inline constexpr size_t kY = 1;
inline constexpr size_t kOut = 2;

// The backward pass has kX, kY and these.
inline constexpr size_t kGrad = 2;
inline constexpr size_t kGradX = 3;
inline constexpr size_t kGradY = 4;

// The three share one type, and `out` has the shape that the others broadcast to. Its strides come
// out positive and ascending. Each input is `out` itself or shares no element with it.
Loops make_loops(const ConstView& x, const ConstView& y, const ConstView& out);
Plan make_plan(const ConstView& x, const ConstView& y, const View& out);

// A pass reduces one gradient at most. So there are two if both are sums, and none if there is
// nothing to write.
class BackwardPasses {
 public:
  // A gradient is `grad` itself, or shares no element with any other operand.
  BackwardPasses(const ConstView& grad, const ConstView& x, const ConstView& y,
                 const std::optional<View>& grad_x, const std::optional<View>& grad_y);

  const Plan* begin() const { return passes_.data(); }
  const Plan* end() const { return passes_.data() + count_; }

 private:
  std::array<Plan, 2> passes_;
  size_t count_ = 0;
};

}  // namespace logaddexp::core
