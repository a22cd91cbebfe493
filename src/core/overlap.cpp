#include "core/overlap.h"

#include <algorithm>
#include <array>
#include <numeric>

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

  std::array<Term, 2 * Dims::kMaxRank> terms_;
  size_t size_ = 0;
  int64_t target_;
  int64_t widest_ = 0;
  int64_t steps_left_ = int64_t{1} << 24;  // about a tenth of a second
};

}  // namespace

Overlap output_self_overlap(const Loops& loops) {
  // Two indices collide if their difference maps to offset 0. Let `top` be the last axis on which
  // they differ, and order them so that the difference there is positive.
  int64_t reach_below = 0;
  for (size_t top = 0; top < loops.rank; ++top) {
    const Axis& axis = loops.axes[top];
    if (axis.stride[kOut] <= reach_below) {
      Equation equation(0);
      equation.add_term(axis.stride[kOut], 1, axis.extent - 1);
      for (size_t i = 0; i < top; ++i) {
        const int64_t last = loops.axes[i].extent - 1;
        equation.add_term(loops.axes[i].stride[kOut], -last, last);
      }
      if (const Overlap overlap = equation.solve(); overlap != Overlap::none) return overlap;
    }
    reach_below += axis.stride[kOut] * (axis.extent - 1);
  }
  return Overlap::none;
}

Overlap overlap_with_output(const Loops& loops, Operand input, int64_t distance) {
  Equation equation(distance);
  bool same_view = distance == 0;
  for (size_t i = 0; i < loops.rank; ++i) {
    const Axis& axis = loops.axes[i];
    same_view = same_view && axis.stride[input] == axis.stride[kOut];
    equation.add_term(axis.stride[input], 0, axis.extent - 1);
    equation.add_term(-axis.stride[kOut], 0, axis.extent - 1);
  }
  return same_view ? Overlap::none : equation.solve();
}

}  // namespace logaddexp::core
