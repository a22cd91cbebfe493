// The kernels of a matrix product of logarithms.
#if defined(LOGADDEXP_CPU_ROWS_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ROWS_PRODUCT_INL_H
#undef LOGADDEXP_CPU_ROWS_PRODUCT_INL_H
#else
#define LOGADDEXP_CPU_ROWS_PRODUCT_INL_H
#endif

#include <algorithm>
#include <array>

#include "cpu/rows/lanes-inl.h"
#include "math/triple-inl.h"
#include "ops/logmatmulexp/formulas-inl.h"
#include "ops/logsumexp/formulas-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::rows::LOGADDEXP_TARGET {

// Such a sum has lost 2^-100 of itself at most for each power that became 0. In a backward pass it
// is 2^-260, or 2^-1080 with precise powers.
constexpr double kLeastSum = 0x1p-400;

HWY_INLINE Wide raised(const Wide& largest_so_far, const double* values) {
  return greater(lesser(load<Wide>(values), Wide(kInfinity)), largest_so_far);
}

inline HWY_FLATTEN double largest(const double* values, int64_t size) {
  Wide result(-kInfinity);
  for (int64_t i = 0; i < size; i += kLanesOf<Wide>) result = raised(result, values + i);
  return largest_lane(result);
}

inline HWY_FLATTEN void raise(const double* values, int64_t size, double* result) {
  for (int64_t i = 0; i < size; i += kLanesOf<Wide>)
    store(raised(load<Wide>(result + i), values + i), result + i);
}

// Every power is finite, so that a special value spoils only the sums that its shift is in.
inline HWY_FLATTEN void exponentiate(double* values, int64_t size, double shift,
                                     const double* shifts, Powers powers) {
  Wide exponent(powers.is_backward ? -Powers::kScale : 0);
  Wide least(powers.is_backward ? 0x1p-1000 : 0x1p-500);
  for (int64_t i = 0; i < size; i += kLanesOf<Wide>) {
    Wide own = shifts == nullptr ? Wide(shift) : load<Wide>(shifts + i);
    own = greater(lesser(own, Wide(kLargest)), Wide(-kLargest));
    Wide value = lesser(load<Wide>(values + i), own);
    if (powers.is_precise) {
      Halves<Wide> halves = wide_power(value, own, exponent);
      Wide power = halves.first * halves.second;
      store(if_less_or_zero(least, power, power), values + i);
    } else if (powers.is_backward) {
      store(Plain<ops::row::RoughExp2, 660>::power(value, own, kNatural), values + i);
    } else {
      store(Plain<ops::row::RoughExp2, 500>::power(value, own, kNatural), values + i);
    }
  }
}

// A few rows by one pack of columns, with the sums in registers.
template <int kRows>
HWY_INLINE void multiply_tile(const Multiplication& all, int64_t row, int64_t column, int64_t first,
                              int64_t end) {
  using V = Lanes<double>;
  V sums[kRows];
#pragma GCC unroll 8
  for (V& sum : sums) sum = V(0);
  const double* x = all.x + row * all.x_row + first * all.x_column;
  const double* y = all.y + first * all.y_row + column;
  for (int64_t k = first; k < end; ++k, x += all.x_column, y += all.y_row) {
    V right = load<V>(y);
#pragma GCC unroll 8
    for (int i = 0; i < kRows; ++i) sums[i] = mul_add(V(x[i * all.x_row]), right, sums[i]);
  }
#pragma GCC unroll 8
  for (int i = 0; i < kRows; ++i) {
    double* const to = all.c + (row + i) * all.c_row + column;
    store(first == 0 ? sums[i] : sums[i] + load<V>(to), to);
  }
}

// A strip of y stays in the L1 cache while the rows go by.
inline HWY_FLATTEN void multiply_matrices(const Multiplication& shared) {
  const Multiplication all = shared;
  for (int64_t first = 0; first < all.depth; first += kDeepestProduct) {
    const int64_t end = std::min(first + kDeepestProduct, all.depth);
    for (int64_t column = 0; column < all.columns; column += kLanesOf<Lanes<double>>) {
      for (int64_t k = first; k < end; k += all.group) {
        const int64_t last = std::min(k + all.group, end);
        int64_t row = 0;
        for (; row + 6 <= all.rows; row += 6) multiply_tile<6>(all, row, column, k, last);
        for (; row + 2 <= all.rows; row += 2) multiply_tile<2>(all, row, column, k, last);
        if (row < all.rows) multiply_tile<1>(all, row, column, k, last);
      }
    }
  }
}

template <class V>
HWY_INLINE V if_sound(V sum, V shift, V yes, V no) {
  return if_less(V(kLeastSum), if_less_or_zero(magnitude(shift), V(kInfinity), sum), yes, no);
}

inline HWY_FLATTEN void bracket_products(const ProductRow& shared, const Setting& shared_setting,
                                         bool is_precise, double* first, double* second) {
  const ProductRow row = shared;
  const Setting setting = shared_setting;
  for (int64_t i = 0; i < row.size; i += kLanesOf<Wide>) {
    Wide total = load<Wide>(row.sums + i);
    Sum<Wide> sum{Wide(row.shift) + load<Wide>(row.shifts + i), Wide(0), as_split(total), total};
    Bracket<Wide> ends =
        is_precise ? DoubleDouble::bracket(sum, setting) : Rough::bracket(sum, setting);
    store(if_sound(total, sum.shift, ends.first, Wide(-kInfinity)), first + i);
    store(if_sound(total, sum.shift, ends.second,
                   if_equal(sum.shift, Wide(-kInfinity), sum.shift, Wide(0))),
          second + i);
  }
}

inline HWY_FLATTEN void logarithms(const ProductRow& shared, double roundings, double* entries) {
  const ProductRow row = shared;
  for (int64_t i = 0; i < row.size; i += kLanesOf<Wide>) {
    Wide total = load<Wide>(row.sums + i);
    Wide shift = Wide(row.shift) + load<Wide>(row.shifts + i);
    Wide entry =
        DoubleDouble::bracket(Sum<Wide>{shift, Wide(0), as_split(total), total}, {kNatural}).first;
    Wide least = least_entry(magnitude(shift) + Wide(roundings));  // the shift was rounded too
    store(if_sound(if_less_or_zero(least, magnitude(entry), total), shift, entry,
                   if_equal(shift, Wide(-kInfinity), shift, Wide(kNaN))),
          entries + i);
  }
}

inline HWY_FLATTEN bool divide(const ProductRow& shared, Powers powers, double* grad) {
  Wide unit(powers.unit() * powers.unit());
  const ProductRow row = shared;
  Wide left(0);
  for (int64_t i = 0; i < row.size; i += kLanesOf<Wide>) {
    Wide sum = load<Wide>(row.sums + i) * unit;
    Wide own = load<Wide>(grad + i);
    Wide sound =
        if_less_or_zero(magnitude(own), Wide(0x1p100), sum);  // or a product could overflow
    Wide shift = Wide(row.shift) + load<Wide>(row.shifts + i);
    store(if_sound(sound, shift, own / sum, Wide(0)), row.sums + i);
    own = if_sound(sound, shift, Wide(0), own);
    store(own, grad + i);
    left = left + magnitude(own);
  }
  return sum_of_lanes(left) != 0;
}

inline HWY_FLATTEN void share_out(double* terms, int64_t length, Sums sums, double grad,
                                  bool is_precise) {
  const Sum<double> sum = load_sum<double>(sums);
  Wide shift(sum.shift);
  Wide scale(times_or_zero(
      grad, inverse_of_sum(sum.lead + sum.rest.high, sum.shift, static_cast<double>(length))));
  for (int64_t i = 0; i < length; i += kLanesOf<Wide>) {
    Wide term = load<Wide>(terms + i);
    store(times_or_zero(is_precise ? share<true>(term, shift) : share<false>(term, shift), scale),
          terms + i);
  }
}

inline HWY_FLATTEN int64_t add_values(const double* a, const double* b, int64_t size,
                                      double* totals) {
  Wide count(0);
  for (int64_t i = 0; i < size; i += kLanesOf<Wide>) {
    Wide total = load<Wide>(a + i) + load<Wide>(b + i);
    store(total, totals + i);
    count = count + unless_equal(total, Wide(-kInfinity), Wide(1));
  }
  return static_cast<int64_t>(sum_of_lanes(count));
}

// Totals that are left as they are have an error of u (near + |gap|).
inline HWY_FLATTEN void centre(const double* a, const double* b, int64_t size, bool is_precise,
                               double* totals) {
  const double near = is_precise ? 64 : 0x1p15;
  Wide halves(-kInfinity);
  for (int64_t i = 0; i < size; i += kLanesOf<Wide>) {
    Wide x = load<Wide>(a + i);
    Wide y = load<Wide>(b + i);
    store(x + y, totals + i);
    halves = greater(mul_add(x, Wide(0.5), y * Wide(0.5)), halves);
  }
  if (const double half = largest_lane(halves); 2 * magnitude(half) < near || half == -kInfinity)
    return;

  using V = Lanes<double>;
  Split<V> tops{V(-kInfinity), V(0)};
  for (int64_t i = 0; i < size; i += kLanesOf<V>)
    tops = higher(half_term(load<V>(a + i), load<V>(b + i)), tops);
  V high(largest_lane(tops.high));
  Split<V> top{high, V(largest_lane(if_equal(tops.high, high, tops.low, V(-kInfinity))))};
  for (int64_t i = 0; i < size; i += kLanesOf<V>)
    store(gap_between(half_term(load<V>(a + i), load<V>(b + i)), top), totals + i);
}

// Terms below -800 add up to less than half of the least double.
inline HWY_FLATTEN std::array<double, 3> precise_dot(const PrecisePowers& a, const PrecisePowers& b,
                                                     const double* terms, int64_t first,
                                                     int64_t end) {
  using V = Lanes<double, 1>;
  Triple<V> sums{V(0), V(0), V(0)};
  for (int64_t i = first; i < end; i += kLanesOf<V>) {
    V term = load<V>(terms + i);
    V kept = if_less_or_zero(V(-800), term, if_less_or_zero(term, V(kDominantTerm), V(1)));
    V exponent = unless_zero(kept, load<V>(a.exponent + i) + load<V>(b.exponent + i));
    V scale = decode_power(exponent + V(kRounder<double> + kExponentBias<double> + kPreciseScale));
    Split<V> power = times(Split<V>{load<V>(a.high + i), load<V>(a.low + i)},
                           Split<V>{load<V>(b.high + i), load<V>(b.low + i)});
    sums = plus(sums, Triple<V>{unless_zero(kept, power.high * scale),
                                unless_zero(kept, power.low * scale), V(0)});
  }
  double highs[kLanesOf<V>];
  double middles[kLanesOf<V>];
  store(sums.high, highs);
  store(sums.middle, middles);
  Triple<double> total{0, 0, sum_of_lanes(sums.low)};
  for (int64_t i = 0; i < kLanesOf<V>; ++i)
    total = plus(total, Triple<double>{highs[i], middles[i], 0});
  return {total.high, total.middle, total.low};
}

}  // namespace logaddexp::cpu::rows::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
