// How an operation that summarises a row is written. It extends map-inl.h: a term is a value x and,
// if kHasOther, one of a second row. Formulas are constructed from a MapSetting.
//
// Forward, a stage has three steps:
//   1. Each row's shift is its largest value, NaN aside.
//   2. add<kMayTie>(totals, term, shifts) adds up kTotals numbers. kMayTie may be false for terms
//      that equal neither shift, which saves work and changes no bit. Rows are padded with -inf.
//   3. summarise(totals, shifts) gives a Summary. From that, save(summary, members) gives the saved
//      one, and write(summary, row, is_final) writes the row's results. It returns false if one is
//      in doubt, and then the row goes on to the next stage. With `is_final` it writes its best
//      guess instead, which is for `fast`. After the last stage comes exactly(row, setting).
// The saved summary is the first stage's. A row that is not is_read() has a shift of -inf and
// totals of 0.
//
// Backward, a term needs only the saved summary, which is computed as above if it is absent or not
// is_complete(row, members). A row's gradient is 0 unless it has_gradient(members), and
// cotangents(row, members, is_any) finds one that is not 0. Otherwise the first formula whose
// prepare(members, cotangents, factors) returns true takes the row, and map(term, own, factors)
// gives each term's gradients, in lanes of its type Real. `own` is the sum of cotangent(row, k)
// over the indices that pick the term. Only the last formula can take such a term, and it takes any
// row.
//
// A Row has length(), value(i), weight(i) and precision() as in exact.h, and:
//   picks(), index(k), is_ignored(k)     its list of indices
//   has(operand), type(operand), read(operand, k)
//   settle(operand, k, first, second)    as math::settle. k is 0 for an operand that is no list
#if defined(LOGADDEXP_OPS_ROWS_SUMMARY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_ROWS_SUMMARY_INL_H
#undef LOGADDEXP_OPS_ROWS_SUMMARY_INL_H
#else
#define LOGADDEXP_OPS_ROWS_SUMMARY_INL_H
#endif

#include "ops/rows/map-inl.h"
#include "ops/rows/summary.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

// Forward it has the Stages `Narrow<kHasRowOutput>` and `Wide<kHasRowOutput>`, and the place
// kRowOutput. Backward it has `Narrow`, `Wide`, and the `Forward` whose summary it needs.
template <class Op>
struct SummaryFormulas {};

template <class V>
struct Pair {
  V x;
  V other;
};

// Of cotangents, which may be infinite.
LOGADDEXP_INLINE double rounded_sum(Split<double> sum) {
  return magnitude(sum.high) < kInfinity ? sum.high + sum.low : sum.high;
}

template <class Row>
LOGADDEXP_INLINE bool is_read(const Row& row) {
  for (int64_t k = 0; k < row.picks(); ++k) {
    if (!row.is_ignored(k)) return true;
  }
  return row.picks() == 0;
}

template <class Row>
LOGADDEXP_INLINE bool is_inside(const Row& row, int64_t k) {
  return !row.is_ignored(k) && row.index(k) >= 0 && row.index(k) < row.length();
}

// Rounds high + low once.
template <class Row>
LOGADDEXP_INLINE void write_rounded(const Row& row, size_t operand, int64_t k, Split<double> sum) {
  if (magnitude(sum.high) < kInfinity) {
    sum = two_sum(sum.high, sum.low);
    if (row.type(operand) != DType::float64) sum.high = to_odd(sum);
  }
  row.settle(operand, k, sum.high, sum.high);
}

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
