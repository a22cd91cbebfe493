// logsubexp's formulas, and its special values.
#if defined(LOGADDEXP_OPS_LOGSUBEXP_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGSUBEXP_FORMULAS_INL_H
#undef LOGADDEXP_OPS_LOGSUBEXP_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_LOGSUBEXP_FORMULAS_INL_H
#endif

#include <limits>
#include <type_traits>

#include "ops/logsubexp/double_double-inl.h"
#include "ops/logsubexp/op.h"
#include "ops/logsubexp/shortcut-inl.h"
#include "ops/logsubexp/weights-inl.h"
#include "ops/logsubexp/working_precision-inl.h"
#include "ops/pairwise-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::LOGADDEXP_TARGET {

// Formula is right where 0 < x - y < inf. Elsewhere the result is x if y is below it, -inf if they
// are equal and not +inf, and otherwise NaN.
template <class Formula, class V>
struct WithSpecialDifferences : Formula {
  static constexpr Lane<V> kInfinity = std::numeric_limits<Lane<V>>::infinity();
  static constexpr Lane<V> kNan = std::numeric_limits<Lane<V>>::quiet_NaN();

  LOGADDEXP_INLINE void start(V x, V y) {
    Formula::start(x, y);
    distance = if_less_or_zero(x - y, V(kInfinity), x - y);
    special = if_less(y, x, x, if_less(x, y, V(kNan), nan_or(y, x) - V(kInfinity)));
  }

  LOGADDEXP_INLINE auto finish() const { return choose(Formula::finish()); }

  LOGADDEXP_INLINE V choose(V regular) const { return if_less(V(0), distance, regular, special); }
  LOGADDEXP_INLINE Bracket<V> choose(Bracket<V> ends) const {
    return {choose(ends.first), choose(ends.second)};
  }

  V distance;  // positive where Formula is right
  V special;
};

template <>
struct Formulas<LogSubExp> {
  template <class T>
  using ShortcutLane = std::conditional_t<sizeof(T) == 4, double, void>;
  template <class T, class V>
  using Shortcut = difference::LOGADDEXP_TARGET::Shortcut<V>;
  template <class T, class V>
  using FirstStage =
      WithSpecialDifferences<difference::LOGADDEXP_TARGET::WorkingPrecision<T, V>, V>;
  template <class T, class V>
  using SecondStage =
      std::conditional_t<sizeof(T) == 2, FirstStage<T, V>,
                         WithSpecialDifferences<difference::LOGADDEXP_TARGET::DoubleDouble<V>, V>>;
  template <class V>
  using Float64 = WithSpecialDifferences<difference::LOGADDEXP_TARGET::Compensated<V>, V>;
  template <class V>
  using Fast = WithSpecialDifferences<difference::LOGADDEXP_TARGET::Plain<Lane<V>, V>, V>;
  template <class V>
  using Weights = difference::LOGADDEXP_TARGET::Weights<V>;
};

}  // namespace logaddexp::ops::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
