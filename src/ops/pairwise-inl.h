// What a pairwise operation provides, and the way that a single pair takes through it.
#if defined(LOGADDEXP_OPS_PAIRWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_PAIRWISE_INL_H
#undef LOGADDEXP_OPS_PAIRWISE_INL_H
#else
#define LOGADDEXP_OPS_PAIRWISE_INL_H
#endif

#include <type_traits>

#include "math/bracket-inl.h"
#include "math/formula-inl.h"
#include "math/target.h"
#include "ops/exact_pair.h"
#include "ops/tabulated-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// Each operation's formulas-inl.h specializes this with the formulas below, which also handle
// special values. T is the type of the operands and the result.
//
//   name                    lanes of V       finishes with
//   Shortcut<T, V>          ShortcutLane<T>  a Bracket, in no steps; void lanes mean none
//   WorkingPrecision<T, V>  wider than T     a Bracket that nearly always settles the rounding
//   Completed<T, F, V>      double           the Bracket of a later stage F, for every pair
//   Fast<V>                 float or double  the result, within 4 ULP of S
//   Slopes<V>              Widened<T>       the Partials
template <class Op>
struct Formulas;

template <class T, Mode kMode>
constexpr bool kCorrectlyRounded = sizeof(T) == 2 || kMode == Mode::accurate;

// The 16-bit types have one mode.
template <class T>
constexpr Mode kFastMode = sizeof(T) == 2 ? Mode::accurate : Mode::fast;

// A formula whose Bracket is ready to be demoted to T.
template <class T, class Formula>
struct Demotable : Formula {
  LOGADDEXP_INLINE auto finish() const {
    auto ends = Formula::finish();
    return decltype(ends){demotable_end<T>(ends.first), demotable_end<T>(ends.second)};
  }
};

// The stages. Every pair goes through the first, unless a shortcut settles it.
//
//             first                  second                 third, for single lanes   last
//   16-bit    working, in float      working, in double     tabulated, split          exact_pair
//   float32   working, in double     tabulated              tabulated, split          exact_pair
//   float64   tabulated              tabulated, split                                 exact_pair
template <class T, Mode kMode = Mode::accurate>
using FirstLane =
    std::conditional_t<sizeof(T) == 2 || (sizeof(T) == 4 && kMode == Mode::fast), float, double>;

template <class Op, class T, class V>
using Working = typename Formulas<Op>::template WorkingPrecision<T, V>;

template <class Op, class T, class Tail, class V>
using Beyond = typename Formulas<Op>::template Completed<T, Tabulated<Op, T, Tail, V>, V>;

template <class Op, class T, class V>
using FirstStage = std::conditional_t<sizeof(T) == 8, Beyond<Op, T, V, V>, Working<Op, T, V>>;

template <class Op, class T, class V>
using SecondStage =
    std::conditional_t<sizeof(T) == 2, Working<Op, T, V>,
                       Beyond<Op, T, std::conditional_t<sizeof(T) == 4, V, Split<V>>, V>>;

template <class Op>
using ThirdStage = Beyond<Op, float, Split<double>, double>;

template <class Op, class T, Mode kMode, class V>
using FirstFormula =
    std::conditional_t<kCorrectlyRounded<T, kMode>, Demotable<T, FirstStage<Op, T, V>>,
                       typename Formulas<Op>::template Fast<V>>;

// The sum of operands that are too far apart for the lesser to matter, such as masked ones. That is
// so if the two members are equal. Where adding the gap rounds, no term can move the result either.
template <class Op, class T, class V>
struct Dominated {
  LOGADDEXP_INLINE Dominated(V x, V y)
      : result(larger_of(x, y) + V(0)),
        reach(greater(lesser(x, y) + V(1 - kLowestGap<T, Op::kBase>), result)) {}

  V result;
  V reach;
};

template <class T>
struct Attempt {
  T result;
  bool is_certain;
};

template <class T, class Real>
LOGADDEXP_INLINE T rounded_end(Real end) {
  if constexpr (sizeof(T) == 8) {
    return end;
  } else {
    auto ready = static_cast<float>(demotable_end<T>(end));
    // A GPU's arithmetic sets every bit of a NaN, and rounding that carries into the sign.
    if constexpr (std::is_same_v<T, bfloat16> && sizeof(Real) == 4) ready = nan_or(end, ready);
    return demote<T>(ready);
  }
}

template <class T, class Real>
LOGADDEXP_INLINE Attempt<T> attempt(Bracket<Real> ends) {
  const T first = rounded_end<T>(ends.first);
  return {first, to_bits(first) == to_bits(rounded_end<T>(ends.second))};
}

template <class Op, class T, Mode kMode>
LOGADDEXP_INLINE Attempt<T> first_stage(T x, T y) {
  using Real = FirstLane<T, kMode>;
  if constexpr (kCorrectlyRounded<T, kMode>) {
    return attempt<T>(evaluate<FirstStage<Op, T, Real>, Real>(widen(x), widen(y)));
  } else {
    return {evaluate<FirstFormula<Op, T, kMode, Real>>(x, y), true};
  }
}

template <class Op>
LOGADDEXP_RARE Bracket<double> third_stage(double x, double y) {
  return evaluate<ThirdStage<Op>>(x, y);
}

// For a pair that the second stage leaves in doubt.
template <class Op, class T>
LOGADDEXP_RARE T last_stages(T x, T y) {
  if constexpr (sizeof(T) < 8) {
    const Attempt<T> third = attempt<T>(third_stage<Op>(widen(x), widen(y)));
    if (third.is_certain) return third.result;
  }
  constexpr Precision kTo{Format<T>::kPrecision, Format<T>::kMinExponent};
  return round_from_double<T>(exact_pair<Op>(widen(x), widen(y), kTo));
}

// For one that the first does.
template <class Op, class T>
LOGADDEXP_RARE T later_stages(T x, T y) {
  const Attempt<T> second =
      attempt<T>(evaluate<SecondStage<Op, T, double>, double>(widen(x), widen(y)));
  return second.is_certain ? second.result : last_stages<Op>(x, y);
}

template <class Op, class T, Mode kMode>
LOGADDEXP_INLINE T pair(T x, T y) {
  const Attempt<T> first = first_stage<Op, T, kMode>(x, y);
  if constexpr (kCorrectlyRounded<T, kMode>) {
    if (!first.is_certain) return later_stages<Op>(x, y);
  }
  return first.result;
}

}  // namespace logaddexp::ops::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
