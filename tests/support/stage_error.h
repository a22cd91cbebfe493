// The real error of each stage's formula, as a share of the bound derived beside that formula.
#pragma once

#include <array>
#include <cmath>
#include <type_traits>

#include "all_formulas.h"
#include "support/operations.h"
#include "support/reference.h"

namespace logaddexp::stage_error {

using namespace ops::LOGADDEXP_TARGET;

// For a regular pair. A formula with a closer account of itself than its ends is held to that.
template <class Op, class Formula, class Real>
double share(Real x, Real y) {
  constexpr reference::Op kOp = test::kReference<Op>;
  Formula formula;
  formula.start(x, y);
  take_steps(&formula, 1);
  if constexpr (requires { formula.estimate(); }) {
    const auto [sum, tail, bound] = formula.estimate();
    double low = 0;
    if constexpr (Formula::kIsSplit) low = tail.low;
    const int shift = Formula::kIsScaled ? Formula::kTermShift : 0;
    const double error = reference::error_of_estimate(kOp, x, y, sum, high_part(tail), low, shift);
    return error == 0 ? 0 : error / bound;
  } else if constexpr (requires { formula.addend; }) {
    const auto [low, high] = formula.addend;
    return reference::share_of_bracket(kOp, x, y, low, high, formula.sum);
  } else {
    const auto [low, high] = formula.finish();
    if (kOp == reference::Op::logaddexp2 && x == y && low == high) return low == x + 1 ? 0 : 1;
    return reference::share_of_bracket(kOp, x, y, low, high);
  }
}

// Not where the gap is clamped, since the term then only stands for one that is too small to
// matter, nor where the error of the sum is capped.
template <class Op, class T>
bool has_bound(double x, double y) {
  return reference::is_regular(test::kReference<Op>, x, y) && std::abs(x) < 0x1p64 &&
         -std::abs(x - y) > kLowestGap<T, Op::kBase> + 1;
}

// 0 if there is no shortcut, and beyond a gap of 20, where one may know only a range that the term
// can fill.
template <class Op, class T>
double shortcut(double x, double y) {
  using Real = typename Formulas<Op>::template ShortcutLane<T>;
  if constexpr (!std::is_void_v<Real>) {
    if (has_bound<Op, T>(x, y) && std::abs(x - y) < 20) {
      return share<Op, typename Formulas<Op>::template Shortcut<T, Real>, Real>(x, y);
    }
  }
  return 0;
}

template <class Op, class T>
double first(double x, double y) {
  using Real = FirstLane<T>;
  return has_bound<Op, T>(x, y) ? share<Op, FirstStage<Op, T, Real>, Real>(x, y) : 0;
}

template <class Op, class T>
double second(double x, double y) {
  return has_bound<Op, T>(x, y) ? share<Op, SecondStage<Op, T, double>>(x, y) : 0;
}

// float64 has none.
template <class Op, class T>
double third(double x, double y) {
  return sizeof(T) < 8 && has_bound<Op, float>(x, y) ? share<Op, ThirdStage<Op>>(x, y) : 0;
}

// The errors of all four.
template <class Op, class T>
std::array<double, 4> of_each(double x, double y) {
  return {shortcut<Op, T>(x, y), first<Op, T>(x, y), second<Op, T>(x, y), third<Op, T>(x, y)};
}

}  // namespace logaddexp::stage_error
