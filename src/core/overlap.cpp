#include "core/overlap.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "core/dtype.h"
#include "core/shape.h"

namespace logaddexp::core {
namespace {

// sum(stride[i] * n[i]) = target, for integers n[i] in given ranges.
class Equation {
 public:
  explicit Equation(int64_t target) : target_(target) {}

  // Terms are kept with positive, distinct strides and with ranges that start at zero.
  void add_term(int64_t stride, int64_t first, int64_t last) {
    if (stride == 0) return;
    const int64_t least = std::min(stride * first, stride * last);
    target_ -= least;
    stride = std::abs(stride);
    widest_ += stride * (last - first);
    size_t i = 0;
    while (i < size_ && terms_[i].stride != stride) ++i;
    if (i == size_) terms_[size_++] = {stride, 0, 0, 0};
    terms_[i].most += last - first;
  }

  Overlap solve() {
    if (target_ < 0 || target_ > widest_) return Overlap::none;
    std::sort(terms_.begin(), terms_.begin() + static_cast<ptrdiff_t>(size_),
              [](const Term& a, const Term& b) { return a.stride < b.stride; });
    int64_t reach = 0;
    int64_t divisor = 0;
    for (size_t i = 0; i < size_; ++i) {
      terms_[i].reach_below = reach;
      terms_[i].divisor = divisor = std::gcd(divisor, terms_[i].stride);
      reach += terms_[i].stride * terms_[i].most;
    }
    // The larger strides may share a divisor whose gaps the smaller ones cannot bridge, as in
    // interleaved slices of one array. The search would need a step for each index to learn that.
    divisor = 0;
    for (size_t i = size_; i-- > 0;) {
      divisor = std::gcd(divisor, terms_[i].stride);
      if (target_ % divisor > terms_[i].reach_below) return Overlap::none;
    }
    return search(size_, target_);
  }

 private:
  struct Term {
    int64_t stride;
    int64_t most;
    int64_t reach_below;  // the largest sum of the terms with smaller strides
    int64_t divisor;      // common to this stride and the smaller ones
  };

  // Tries each multiple of the largest stride that leaves a remainder the others could reach.
  Overlap search(size_t count, int64_t target) {
    if (count == 0) return target == 0 ? Overlap::some : Overlap::none;
    const Term& term = terms_[count - 1];
    if (target % term.divisor != 0) return Overlap::none;
    for (int64_t n = std::min(term.most, target / term.stride);
         n >= 0 && target - n * term.stride <= term.reach_below; --n) {
      if (--steps_left_ < 0) return Overlap::undecided;
      const Overlap overlap = search(count - 1, target - n * term.stride);
      if (overlap != Overlap::none) return overlap;
    }
    return Overlap::none;
  }

  std::array<Term, 2 * Dims::kMaxRank + 1> terms_;
  size_t size_ = 0;
  int64_t target_;
  int64_t widest_ = 0;
  int64_t steps_left_ = int64_t{1} << 24;  // about a tenth of a second
};

// In bytes. The two are aligned, so elements overlap only if the smaller starts within the larger.
Equation between(const Footprint& a, const Footprint& b) {
  Equation equation(reinterpret_cast<intptr_t>(b.first) - reinterpret_cast<intptr_t>(a.first));
  if (a.element_bytes > b.element_bytes) {
    equation.add_term(b.element_bytes, 0, a.element_bytes / b.element_bytes - 1);
  } else if (a.element_bytes < b.element_bytes) {
    equation.add_term(-a.element_bytes, 0, b.element_bytes / a.element_bytes - 1);
  }
  return equation;
}

}  // namespace

Overlap self_overlap(const Dims& shape, const Dims& strides) {
  struct Step {
    int64_t stride;
    int64_t last;  // index
  };
  std::array<Step, Dims::kMaxRank> steps;
  size_t rank = 0;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] != 1) steps[rank++] = {std::abs(strides[axis]), shape[axis] - 1};
  }
  std::sort(steps.data(), steps.data() + rank,
            [](const Step& a, const Step& b) { return a.stride < b.stride; });
  // Two indices collide if their difference maps to offset 0. Let `top` be the last axis on which
  // they differ, and order them so that the difference there is positive.
  int64_t reach_below = 0;
  for (size_t top = 0; top < rank; ++top) {
    if (steps[top].stride <= reach_below) {
      Equation equation(0);
      equation.add_term(steps[top].stride, 1, steps[top].last);
      for (size_t i = 0; i < top; ++i) {
        equation.add_term(steps[i].stride, -steps[i].last, steps[i].last);
      }
      if (const Overlap overlap = equation.solve(); overlap != Overlap::none) return overlap;
    }
    reach_below += steps[top].stride * steps[top].last;
  }
  return Overlap::none;
}

Overlap overlap_between(const Loops& loops, const Footprint& a, const Footprint& b) {
  Equation equation = between(a, b);
  for (size_t i = 0; i < loops.rank; ++i) {
    const Axis& axis = loops.axes[i];
    equation.add_term(axis.stride[a.operand] * a.element_bytes, 0, axis.extent - 1);
    equation.add_term(-axis.stride[b.operand] * b.element_bytes, 0, axis.extent - 1);
  }
  return equation.solve();
}

Overlap overlap_between(const ConstView& a, const ConstView& b) {
  Equation equation = between({0, a.data, size_of(a.dtype)}, {1, b.data, size_of(b.dtype)});
  const auto add_axes = [&](const ConstView& view, int64_t bytes) {
    for (size_t back = 1; back <= view.shape.size(); ++back) {
      equation.add_term(broadcast_stride(view, back) * bytes, 0,
                        view.shape[view.shape.size() - back] - 1);
    }
  };
  add_axes(a, size_of(a.dtype));
  add_axes(b, -size_of(b.dtype));
  return equation.solve();
}

}  // namespace logaddexp::core
