// The real error in each formula's term, as a share of the bound derived beside that formula.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "math/decide.h"
#include "math/pieces.h"
#include "support/reference.h"

#define LOGADDEXP_TARGET under_test
#include "math/pair-inl.h"
#include "math/shortcut-inl.h"

namespace logaddexp::stage_error {

using namespace math::under_test;

// With the larger operand taken out, what a formula adds to it is the term.
template <class Formula, class Real>
Formula before_finish(Real x, Real y) {
  Formula formula;
  formula.start(x, y);
  formula.larger = 0;
  take_steps(&formula, 1);
  return formula;
}

// 0 where the gap is clamped, since the term then only stands for one that is too small to matter.
template <class T, Base kBase>
double relative_error(double x, double y, double high, double low) {
  if (-std::abs(x - y) < 0.999 * kLowestGap<T, kBase>) return 0;
  const auto base = kBase == Base::e ? reference::Base::e : reference::Base::two;
  return reference::error_in_term(base, x, y, high, low);
}

template <class T, Base kBase, class Real>
double of_screen(double x, double y) {
  using Formula = Screen<T, kBase, Real>;
  const auto formula = before_finish<Formula>(static_cast<Real>(x), static_cast<Real>(y));
  double bound = Formula::kError;
  if constexpr (Formula::kIsFloat) bound *= formula.growth;
  // Here the term is rounded too, as the sum.
  bound += std::max(math::kUnit<Real>, Formula::kIsFloat ? 0x1p-150 / formula.sum : 0);
  return relative_error<T, kBase>(x, y, formula.sum, 0) / bound;
}

// Its bound is absolute, and holds for any gap. The larger operand is under 2^64 in magnitude.
template <class T, Base kBase>
double of_shortcut(double x, double y) {
  const auto [a, b] = std::pair(static_cast<float>(x), static_cast<float>(y));
  BracketedSum<float> found{};
  if constexpr (sizeof(T) == 2) {
    found.addend = coarse_shortcut<kBase>(a, b);
  } else {
    found = fine_shortcut<kBase>(a, b);
  }
  const double offset = found.sum - std::max(x, y);
  const double low = offset + found.addend.first;
  const double high = offset + found.addend.second;
  const auto base = kBase == Base::e ? reference::Base::e : reference::Base::two;
  const double term = reference::logaddexp(reference::kFloat64, base, 0, -std::abs(x - y));
  return std::abs(2 * term - low - high) / (high - low);
}

template <class T, Base kBase>
double first(double x, double y) {
  return of_screen<T, kBase, FirstLane<T, Mode::accurate>>(x, y);
}

template <class T, Base kBase>
double second(double x, double y) {
  if constexpr (sizeof(T) == 2) {
    return of_screen<T, kBase, double>(x, y);
  } else {
    using Formula = Refine<kBase, double>;
    const Split<double> half = before_finish<Formula>(x, y).half_term;
    return relative_error<T, kBase>(x, y, 2 * half.high, 2 * half.low) / Formula::kError;
  }
}

}  // namespace logaddexp::stage_error
