// How an operation that reduces a row and then maps it is written. A term is a value x and perhaps
// one other number, which is its weight, its addend or its cotangent. The back ends make three
// passes:
//
//   1. The shift is the largest value(x, other), NaN aside. A false `where` has made x -inf.
//   2. add(totals, term) adds up kTotals numbers. Each term's power is power(value, shift),
//      or power(x, other, shift) if kHasAddends.
//      summarise(totals, shift, row's input, is_sure) makes of them a Summary, a struct of lanes.
//   3. map(term, summary) gives two numbers: the ends of a bracket if kBrackets, or else an element
//      of each output. It gets the power again only if kKeepsPowers.
//      A first stage that brackets also has estimate(x, power, summary), in float lanes. That is
//      NaN or within 6 ULP, which settles nearly every 16-bit result.
//
// A formula is constructed from a MapSetting. Rows are padded with values of -inf and others of 0.
// A row goes on to the next formula if a bracket's ends round apart, or if `is_sure` is made 0, and
// then its outputs must be 0. After the last formula comes exactly(row, setting).
#if defined(LOGADDEXP_OPS_ROWS_MAP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_ROWS_MAP_INL_H
#undef LOGADDEXP_OPS_ROWS_MAP_INL_H
#else
#define LOGADDEXP_OPS_ROWS_MAP_INL_H
#endif

#include "ops/rows/map.h"
#include "ops/rows/sums-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

template <class... Formula>
struct Stages {};

// Has the Stages `Narrow`, for operands up to float32, and `Wide`. It may have `FastNarrow` and
// `FastWide` too.
template <class Op>
struct MapFormulas {};

template <class Op, class Row>
concept HasExactStage = requires {
  &MapFormulas<Op>::template exactly<1, Row>;
};

template <class V, class Power = V>
struct Term {
  V x;
  V other;
  V shift;
  Power power;
};

template <class V>
struct Outputs {
  V first;
  V second;
};

// What a formula has unless it says otherwise.
template <class Arithmetic, Stage kBound>
struct MapFormula {
  template <class V>
  using Number = typename Arithmetic::template Number<V>;

  static constexpr Stage kStage = kBound;  // whose error the setting has
  static constexpr bool kBrackets = false;
  static constexpr bool kKeepsPowers = false;
  static constexpr bool kTakesFloatLanes = false;
  static constexpr bool kHasAddends = false;
  static constexpr bool kMapsOnlyPowers = false;  // so that the terms need not be read again

  explicit MapFormula(const MapSetting& given) : setting(given.sum) {}

  template <class V>
  LOGADDEXP_INLINE static V value(V x, V /*other*/) {
    return x;
  }

  template <class V>
  LOGADDEXP_INLINE Number<V> power(V x, V shift) const {
    return tied_power<Arithmetic>(x, shift, setting.radix);
  }

  Setting setting;
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
