// The real error in each formula's term, as a share of the bound derived beside that formula.
#pragma once

#include <cmath>

#include "math/decide.h"
#include "support/reference.h"

#define LOGADDEXP_TARGET under_test
#include "math/pair-inl.h"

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

template <class T, Base kBase>
double first(double x, double y) {
  if constexpr (sizeof(T) == 2) {
    using Formula = ScreenHalf<T, kBase, float>;
    const auto formula = before_finish<Formula>(static_cast<float>(x), static_cast<float>(y));
    const double term = double{formula.power} * formula.rest;
    return relative_error<T, kBase>(x, y, term, 0) / (formula.error - Formula::kUnit);
  } else {
    using Formula = ScreenSingle<kBase, double>;
    return relative_error<T, kBase>(x, y, before_finish<Formula>(x, y).sum, 0) / Formula::kError;
  }
}

template <class T, Base kBase>
double second(double x, double y) {
  using Formula = Refine<T, kBase, double>;
  const Split<double> term = before_finish<Formula>(x, y).term;
  return relative_error<T, kBase>(x, y, term.high, term.low) / Formula::kError;
}

}  // namespace logaddexp::stage_error
