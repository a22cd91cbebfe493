// Special values need no path of their own in these formulas. An infinite or NaN gap is raised to
// kLowestGap, so a term of 0 or next to it is added to the larger operand, which also turns -0 into
// +0.
#if defined(LOGADDEXP_OPS_LOGADDEXP_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGADDEXP_FORMULAS_INL_H
#undef LOGADDEXP_OPS_LOGADDEXP_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_LOGADDEXP_FORMULAS_INL_H
#endif

#include <type_traits>

#include "ops/logaddexp/fast-inl.h"
#include "ops/logaddexp/op.h"
#include "ops/logaddexp/shortcut-inl.h"
#include "ops/logaddexp/slopes-inl.h"
#include "ops/logaddexp/working_precision-inl.h"
#include "ops/pairwise-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::LOGADDEXP_TARGET {

template <Base kBase>
struct SumFormulas {
  template <class T>
  using ShortcutLane = std::conditional_t<sizeof(T) < 8, float, void>;
  template <class T, class V>
  using Shortcut =
      std::conditional_t<sizeof(T) == 2, sum::LOGADDEXP_TARGET::CoarseShortcut<kBase, V>,
                         sum::LOGADDEXP_TARGET::FineShortcut<kBase, V>>;
  template <class T, class V>
  using WorkingPrecision = sum::LOGADDEXP_TARGET::WorkingPrecision<T, kBase, V>;
  template <class T, class Formula, class V>
  using Completed = Formula;
  template <class V>
  using Fast = sum::LOGADDEXP_TARGET::Fast<kBase, V>;
  template <class V>
  using Slopes = sum::LOGADDEXP_TARGET::Slopes<kBase, V>;
};

template <>
struct Formulas<LogAddExp> : SumFormulas<Base::e> {};

}  // namespace logaddexp::ops::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
