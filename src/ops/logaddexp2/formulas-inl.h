// logaddexp's formulas, and the one rule that base 2 adds to them.
#if defined(LOGADDEXP_OPS_LOGADDEXP2_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGADDEXP2_FORMULAS_INL_H
#undef LOGADDEXP_OPS_LOGADDEXP2_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_LOGADDEXP2_FORMULAS_INL_H
#endif

#include "ops/logaddexp/formulas-inl.h"
#include "ops/logaddexp2/op.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::LOGADDEXP_TARGET {

// x == y gives x + 1, the only result that can be a tie, which no bracket would settle. Rounding a
// sum of two narrower T to double first is harmless, since 53 >= 2 precision + 2.
template <class Formula, class V>
struct WithTies : Formula {
  LOGADDEXP_INLINE void start(V x, V y) {
    Formula::start(x, y);
    smaller = lesser(x, y);
  }

  LOGADDEXP_INLINE Bracket<V> finish() const {
    Bracket<V> ends = Formula::finish();
    V doubled = this->larger + V(1);
    return {if_less(smaller, this->larger, ends.first, doubled),
            if_less(smaller, this->larger, ends.second, doubled)};
  }

  V smaller;
};

template <>
struct Formulas<LogAddExp2> : SumFormulas<Base::two> {
  template <class T, class Formula, class V>
  using Completed = WithTies<Formula, V>;

  // A first stage can leave ties to the second.
  template <class T, class V, class Formula = SumFormulas::WorkingPrecision<T, V>>
  using WorkingPrecision =
      std::conditional_t<sizeof(Lane<V>) == sizeof(FirstLane<T>), Formula, WithTies<Formula, V>>;
};

}  // namespace logaddexp::ops::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
