// All the arithmetic, for one target, and the way that a single pair takes through it.
//
// A compiler inlines vector operations only into code compiled for their instruction set, so this
// file has no guard: define LOGADDEXP_TARGET as a namespace name, and include it once per target,
// after math/decide.h and outside any namespace.
//
// Local vectors are not const in these files: GCC writes a const struct to the stack, which costs
// 20%.

// clang-format off
#include "math/reduction-inl.h"
#include "math/fast-inl.h"
#include "math/screen-inl.h"
#include "math/compensated-inl.h"
#include "math/stages-inl.h"
#include "math/weights-inl.h"
// clang-format on

namespace logaddexp::math::LOGADDEXP_TARGET {

template <class T, Mode kMode>
constexpr bool kCorrectlyRounded = sizeof(T) == 2 || (sizeof(T) == 4 && kMode == Mode::accurate);

// The formula that every pair goes through, and the lanes it works in.
template <class T, Mode kMode>
using FirstLane =
    std::conditional_t<sizeof(T) == 2 || (sizeof(T) == 4 && kMode == Mode::fast), float, double>;

template <class T, Base kBase, Mode kMode, class V>
using FirstFormula = std::conditional_t<
    kCorrectlyRounded<T, kMode>, FirstStage<T, kBase, V>,
    std::conditional_t<kMode == Mode::fast, Fast<kBase, V>, AccurateDouble<kBase, V>>>;

// Takes `count` formulas through their steps, one step at a time.
template <int kNext = 0, class Formula>
LOGADDEXP_INLINE void take_steps(Formula* formulas, size_t count) {
  if constexpr (kNext < Formula::kSteps) {
    for (size_t i = 0; i < count; ++i) formulas[i].step(Step<kNext>());
    take_steps<kNext + 1>(formulas, count);
  }
}

template <class Formula, class V>
LOGADDEXP_INLINE auto evaluate(V x, V y) {
  Formula formula;
  formula.start(x, y);
  take_steps(&formula, 1);
  return formula.finish();
}

template <class T>
struct Attempt {
  T result;
  bool is_certain;
};

template <class T, Base kBase, Mode kMode>
LOGADDEXP_INLINE Attempt<T> first_stage(T x, T y) {
  using Real = FirstLane<T, kMode>;
  using Formula = FirstFormula<T, kBase, kMode, Real>;
  if constexpr (kCorrectlyRounded<T, kMode>) {
    const Bracket<Real> ends = evaluate<Formula, Real>(widen(x), widen(y));
    auto first = static_cast<float>(ends.first);
    const bool is_certain =
        to_bits(narrow<T>(first)) == to_bits(narrow<T>(static_cast<float>(ends.second)));
    // A GPU's arithmetic sets every bit of a NaN, and rounding that to bfloat16 carries into the
    // sign.
    if constexpr (std::is_same_v<T, bfloat16>) first = nan_or(larger_of(widen(x), widen(y)), first);
    return {narrow<T>(first), is_certain};
  } else {
    return {evaluate<Formula>(x, y), true};
  }
}

template <class T, Base kBase>
LOGADDEXP_RARE T doubtful_pair(T x, T y) {
  const Bracket<double> ends = evaluate<SecondStage<T, kBase, double>, double>(widen(x), widen(y));
  return decide(kBase, x, y, narrow<T>(static_cast<float>(ends.first)),
                narrow<T>(static_cast<float>(ends.second)));
}

template <class T, Base kBase, Mode kMode>
LOGADDEXP_INLINE T pair(T x, T y) {
  const Attempt<T> attempt = first_stage<T, kBase, kMode>(x, y);
  if constexpr (kCorrectlyRounded<T, kMode>) {
    if (!attempt.is_certain) return doubtful_pair<T, kBase>(x, y);
  }
  return attempt.result;
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
