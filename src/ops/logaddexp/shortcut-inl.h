// Brackets from a table of the term, in float lanes: cheaper than the first stage where a table
// fits in registers. Their errors do not shrink with the result, so they leave small results in
// doubt.
//
// pieces.sollya adds up those errors from the operations below: change both together.
#if defined(LOGADDEXP_OPS_LOGADDEXP_SHORTCUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_LOGADDEXP_SHORTCUT_INL_H
#undef LOGADDEXP_OPS_LOGADDEXP_SHORTCUT_INL_H
#else
#define LOGADDEXP_OPS_LOGADDEXP_SHORTCUT_INL_H
#endif

#include <cstddef>

#include "math/bracket-inl.h"
#include "math/exp-inl.h"
#include "math/split-inl.h"
#include "ops/logaddexp/pieces.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::sum::LOGADDEXP_TARGET {

using namespace math;
using namespace math::LOGADDEXP_TARGET;

// The sum of rows[k][piece] x^(k - kFirst), from k = kFirst up.
template <size_t kFirst = 0, size_t kRows, class V, class Bits>
LOGADDEXP_INLINE V piecewise_horner(const float (&rows)[kRows][32], Bits piece, V x) {
  V coefficient = look_up(rows[kFirst], piece);
  if constexpr (kFirst + 1 == kRows) {
    return coefficient;
  } else {
    return mul_add(piecewise_horner<kFirst + 1>(rows, piece, x), x, coefficient);
  }
}

// For the 16-bit types, with an error of about 2^-20.
template <Base kBase, class V>
struct CoarseShortcut {
  using Table = Pieces<kBase>;

  LOGADDEXP_INLINE void start(V x, V y) {
    V position = lesser(magnitude(x - y) + V(Table::kOffset), V(Table::kLastStart));
    auto piece = shift_right<Table::kIndexShift>(to_bits(position));
    term = piecewise_horner(Table::kCubic, piece, position);
    larger = larger_of(x, y);
  }

  static constexpr int kSteps = 0;

  LOGADDEXP_INLINE Bracket<V> finish() const {
    V error = mul_add(size_of_sum(larger), V(1.01 * kUnit<float>), V(Table::kCubicError));
    return {larger + (term - error), larger + (term + error)};
  }

  V larger;
  V term;
};

template <int kBits, class V>
LOGADDEXP_INLINE Split<V> split_on_grid(V a) {
  V high = round_to_bits<kBits>(a);
  return {high, a - high};
}

// For float32, with an error of about 2^-30. The operands' high parts are multiples of
// 2^-kGridBits, and each piece has a line that is exact on those. What is left to round is under
// 2^-8. The ends are NaN if an operand is, or if the larger is infinite, which leaves them in
// doubt.
template <Base kBase, class V>
struct FineShortcut {
  using Table = Pieces<kBase>;

  LOGADDEXP_INLINE void start(V x, V y) {
    // Each passes on a different operand's NaN. -inf is common, and so is made finite.
    V smaller = greater(V(-0x1.fffffep127F), lesser(y, x));
    Split<V> top = split_on_grid<Table::kGridBits>(greater(x, y));
    Split<V> bottom = split_on_grid<Table::kGridBits>(smaller);
    V position = lesser(top.high - bottom.high + V(Table::kOffset), V(Table::kLastStart));
    V rest = top.low - bottom.low;
    auto piece = shift_right<Table::kIndexShift>(to_bits(position));
    V r = position - look_up(Table::kRoot, piece) + rest;
    V curve = piecewise_horner(Table::kSeries, piece, r) * r;

    V slope = look_up(Table::kSlope, piece);
    V line = mul_add(slope, position, look_up(Table::kIntercept, piece));
    sum = top.high + line;
    V carry = line - (sum - top.high);  // exact, as top.high is a multiple of the line's ULP

    V small = mul_add(slope, rest, top.low) + carry;
    V error = mul_add(carry, carry, look_up(Table::kError, piece));
    V unit(Table::kErrorUnit);
    addend = {mul_add(curve, V(1 - Table::kCurveError), neg_mul_add(error, unit, small)),
              mul_add(curve, V(1 + Table::kCurveError), mul_add(error, unit, small))};
  }

  static constexpr int kSteps = 0;

  // Each is the float nearest to an end.
  LOGADDEXP_INLINE Bracket<V> finish() const { return {sum + addend.first, sum + addend.second}; }

  // The true result is `sum` plus something inside `addend`.
  V sum;
  Bracket<V> addend;
};

}  // namespace logaddexp::ops::sum::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
