// A bracket for float32 in float lanes, from a table of the term. It is twice as fast as the first
// stage where a table fits in registers. Its error of about 2^-31 is absolute, so it leaves small
// results in doubt. Included once per target.

namespace logaddexp::math::LOGADDEXP_TARGET {

// The operands' high parts are multiples of 2^-kGridBits, and each piece of the term has a line
// that is exact on those. All that is left to round is under 2^-8.
//
// tools/pieces.py adds up each piece's error from the operations below: change both together.
template <Base kBase, class V>
struct Shortcut {
  using Table = Pieces<kBase>;
  using Bits = decltype(to_bits(V()));

  LOGADDEXP_INLINE void start(V x, V y) {
    // Each passes on a different operand's NaN. -inf is common, and so is made finite.
    Split<V> top = on_grid(greater(x, y));
    Split<V> bottom = on_grid(greater(V(-0x1.fffffep127f), lesser(y, x)));
    V position = lesser(top.high - bottom.high + V(Table::kOffset), V(Table::kLastStart));
    V rest = top.low - bottom.low;

    Bits piece = shift_right<Table::kIndexShift>(to_bits(position));
    constexpr uint32_t kWidth = 1U << Table::kIndexShift;
    V middle = from_bits((to_bits(position) & Bits(-kWidth)) | Bits(kWidth / 2));
    V r = position - middle + rest;

    V slope = look_up(Table::kSlope, piece);
    V line = mul_add(slope, position, look_up(Table::kIntercept, piece));
    sum = top.high + line;
    V carry = line - (sum - top.high);  // exact, as top.high is a multiple of the line's ULP

    V small = mul_add(slope, rest, top.low) + look_up(Table::kResidual[0], piece) + carry;
    V error = mul_add(carry, carry, look_up(Table::kError, piece));
    V series = residual<1>(r, piece);
    addend = {mul_add(series, r, neg_mul_add(error, V(Table::kErrorUnit), small)),
              mul_add(series, r, mul_add(error, V(Table::kErrorUnit), small))};
  }

  static constexpr int kSteps = 0;

  // These are rounded to float already. They are NaN if an operand is, or if the larger is
  // infinite.
  LOGADDEXP_INLINE Bracket<V> finish() const { return {sum + addend.first, sum + addend.second}; }

  static LOGADDEXP_INLINE Split<V> on_grid(V a) {
    V high = round_to_bits<Table::kGridBits>(a);
    return {high, a - high};
  }

  template <size_t kFirst>
  static LOGADDEXP_INLINE V residual(V r, Bits piece) {
    V coefficient = look_up(Table::kResidual[kFirst], piece);
    if constexpr (kFirst + 1 == std::extent_v<decltype(Table::kResidual)>) {
      return coefficient;
    } else {
      return mul_add(residual<kFirst + 1>(r, piece), r, coefficient);
    }
  }

  V sum;
  Bracket<V> addend;  // encloses the true result less the sum
};

}  // namespace logaddexp::math::LOGADDEXP_TARGET
