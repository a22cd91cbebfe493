// What a pairwise operation provides, and the way that a single pair takes through it.
#if defined(LOGADDEXP_OPS_PAIRWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_PAIRWISE_INL_H
#undef LOGADDEXP_OPS_PAIRWISE_INL_H
#else
#define LOGADDEXP_OPS_PAIRWISE_INL_H
#endif

#include <type_traits>

#include "math/bisect.h"
#include "math/bracket-inl.h"
#include "math/formula-inl.h"
#include "math/target.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// Each operation's formulas-inl.h specializes this with the formulas below, which also handle
// special values. T is the type of the operands and the result.
//
//   name               lanes of V       finishes with
//   Shortcut<T, V>     ShortcutLane<T>  a Bracket, in no steps; void lanes mean that there is none
//   FirstStage<T, V>   FirstLane<T>     a Bracket that nearly always settles the rounding
//   SecondStage<T, V>  double           a Bracket, which Op::exceeds() bisects if it has to
//   Float64<V>         double           the result, within 1 ULP of S
//   Fast<V>            float or double  the result, within 4 ULP of S
//   Weights<V>         Widened<T>       the Partials
template <class Op>
struct Formulas;

template <class T, Mode kMode>
constexpr bool kCorrectlyRounded = sizeof(T) == 2 || (sizeof(T) == 4 && kMode == Mode::accurate);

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

// The formula that every pair goes through unless a shortcut settles it, and the lanes it works in.
template <class T, Mode kMode = Mode::accurate>
using FirstLane =
    std::conditional_t<sizeof(T) == 2 || (sizeof(T) == 4 && kMode == Mode::fast), float, double>;

template <class Op, class T, Mode kMode, class V>
using FirstFormula = std::conditional_t<
    kCorrectlyRounded<T, kMode>, Demotable<T, typename Formulas<Op>::template FirstStage<T, V>>,
    std::conditional_t<kMode == Mode::fast, typename Formulas<Op>::template Fast<V>,
                       typename Formulas<Op>::template Float64<V>>>;

template <class Op, class T, class V>
using SecondFormula = Demotable<T, typename Formulas<Op>::template SecondStage<T, V>>;

template <class T>
struct Attempt {
  T result;
  bool is_certain;
};

template <class Op, class T, Mode kMode>
LOGADDEXP_INLINE Attempt<T> first_stage(T x, T y) {
  using Real = FirstLane<T, kMode>;
  if constexpr (kCorrectlyRounded<T, kMode>) {
    using Formula = typename Formulas<Op>::template FirstStage<T, Real>;
    const Bracket<Real> ends = evaluate<Formula, Real>(widen(x), widen(y));
    const auto rounded = [](Real end) {
      auto ready = static_cast<float>(demotable_end<T>(end));
      // A GPU's arithmetic sets every bit of a NaN, and rounding that carries into the sign.
      if constexpr (std::is_same_v<T, bfloat16>) ready = nan_or(end, ready);
      return demote<T>(ready);
    };
    const T first = rounded(ends.first);
    return {first, to_bits(first) == to_bits(rounded(ends.second))};
  } else {
    return {evaluate<FirstFormula<Op, T, kMode, Real>>(x, y), true};
  }
}

// For a pair that the first stage leaves in doubt.
template <class Op, class T>
LOGADDEXP_RARE T later_stages(T x, T y) {
  const Bracket<double> ends = evaluate<SecondFormula<Op, T, double>, double>(widen(x), widen(y));
  const T first = demote<T>(static_cast<float>(ends.first));
  const T last = demote<T>(static_cast<float>(ends.second));
  return to_bits(first) == to_bits(last) ? first : bisect<Op>(x, y, first, last);
}

template <class Op, class T, Mode kMode>
LOGADDEXP_INLINE T pair(T x, T y) {
  const Attempt<T> attempt = first_stage<Op, T, kMode>(x, y);
  if constexpr (kCorrectlyRounded<T, kMode>) {
    if (!attempt.is_certain) return later_stages<Op>(x, y);
  }
  return attempt.result;
}

// grad times a weight, for another u. A zero on either side gives 0, whatever the other is.
template <class V>
LOGADDEXP_INLINE V weighted(V grad, V weight) {
  return unless_zero(grad, unless_zero(weight, grad * weight));
}

}  // namespace logaddexp::ops::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
