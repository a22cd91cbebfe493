// Brackets from a table of the term, in float lanes: cheaper than the first stage where a table
// fits in registers. Their errors do not shrink with the result, so they leave small results in
// doubt. Included once per target.
//
// tools/pieces.py adds up those errors from the operations below: change both together.

namespace logaddexp::math::LOGADDEXP_TARGET {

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

// For the 16-bit types, with an error of about 2^-20. Special values go as in Screen.
template <Base kBase, class V>
LOGADDEXP_INLINE Bracket<V> coarse_shortcut(V x, V y) {
  using Table = Pieces<kBase>;
  V position = lesser(magnitude(x - y) + V(Table::kOffset), V(Table::kLastStart));
  auto piece = shift_right<Table::kIndexShift>(to_bits(position));
  V term = piecewise_horner(Table::kCubic, piece, position);
  V larger = larger_of(x, y);
  V error = mul_add(capped_magnitude(larger), V(1.01 * kUnit<float>), V(Table::kCubicError));
  return {larger + (term - error), larger + (term + error)};
}

template <int kBits, class V>
LOGADDEXP_INLINE Split<V> split_on_grid(V a) {
  V high = round_to_bits<kBits>(a);
  return {high, a - high};
}

// The true result is `sum` plus something inside `addend`.
template <class V>
struct BracketedSum {
  V sum;
  Bracket<V> addend;
};

// For float32, with an error of about 2^-30. The operands' high parts are multiples of
// 2^-kGridBits, and each piece has a line that is exact on those. What is left to round is under
// 2^-8. The addend is NaN if an operand is, or if the larger is infinite.
template <Base kBase, class V>
LOGADDEXP_INLINE BracketedSum<V> fine_shortcut(V x, V y) {
  using Table = Pieces<kBase>;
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
  V sum = top.high + line;
  V carry = line - (sum - top.high);  // exact, as top.high is a multiple of the line's ULP

  V small = mul_add(slope, rest, top.low) + carry;
  V error = mul_add(carry, carry, look_up(Table::kError, piece));
  V unit(Table::kErrorUnit);
  return {sum,
          {mul_add(curve, V(1 - Table::kCurveError), neg_mul_add(error, unit, small)),
           mul_add(curve, V(1 + Table::kCurveError), mul_add(error, unit, small))}};
}

// The ends are ready to be narrowed to T. For float they are, and NaN among them means doubt.
template <class T, Base kBase, class V>
LOGADDEXP_INLINE Bracket<V> shortcut(V x, V y) {
  if constexpr (sizeof(T) == 2) {
    return ends_to_narrow<T>(coarse_shortcut<kBase>(x, y));
  } else {
    BracketedSum<V> result = fine_shortcut<kBase>(x, y);
    return {result.sum + result.addend.first, result.sum + result.addend.second};
  }
}

}  // namespace logaddexp::math::LOGADDEXP_TARGET
