// logsubexp's formulas, and its special values.
#if defined(LOGADDEXP_OPS_LOGSUBEXP_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGSUBEXP_FORMULAS_INL_H
#undef LOGADDEXP_OPS_LOGSUBEXP_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_LOGSUBEXP_FORMULAS_INL_H
#endif

#include <limits>
#include <type_traits>

#include "ops/logsubexp/op.h"
#include "ops/logsubexp/shortcut-inl.h"
#include "ops/logsubexp/slopes-inl.h"
#include "ops/logsubexp/working_precision-inl.h"
#include "ops/pairwise-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::LOGADDEXP_TARGET {

// Formula is right where x - y is positive and t matters. Elsewhere the result is x if y is below
// it, -inf if they are equal and not +inf, and otherwise NaN. A finite y takes 0 to -0.
template <class T, class Formula, class V>
struct WithSpecialDifferences : Formula {
  static constexpr Lane<V> kInfinity = std::numeric_limits<Lane<V>>::infinity();
  static constexpr Lane<V> kNan = std::numeric_limits<Lane<V>>::quiet_NaN();

  LOGADDEXP_INLINE void start(V x, V y) {
    Formula::start(x, y);
    distance = unless_lowest<T, Base::e>(y - x, x - y);
    V hardly_less = if_less(x - y, V(kInfinity), -(V(0) - x), x);
    special = if_less(y, x, hardly_less, if_less(x, y, V(kNan), nan_or(y, x) - V(kInfinity)));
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
  template <class T, class Formula, class V>
  using Completed = WithSpecialDifferences<T, Formula, V>;
  template <class T, class V>
  using WorkingPrecision = Completed<T, difference::LOGADDEXP_TARGET::WorkingPrecision<T, V>, V>;
  template <class V>
  using Fast = Completed<Lane<V>, difference::LOGADDEXP_TARGET::Plain<Lane<V>, V>, V>;
  template <class V>
  using Slopes = difference::LOGADDEXP_TARGET::Slopes<V>;
};

}  // namespace logaddexp::ops::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
