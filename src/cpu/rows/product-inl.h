// The kernels of a matrix product of logarithms.
#if defined(LOGADDEXP_CPU_ROWS_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ROWS_PRODUCT_INL_H
#undef LOGADDEXP_CPU_ROWS_PRODUCT_INL_H
#else
#define LOGADDEXP_CPU_ROWS_PRODUCT_INL_H
#endif

#include <algorithm>

#include "cpu/rows/lanes-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::rows::LOGADDEXP_TARGET {

// So the product of two powers is a normal number. A sum of 2^-400 has lost 2^-100 a term at most.
using Factor = Plain<ops::row::RoughExp2, 500>;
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
                                     const double* shifts, bool is_precise) {
  for (int64_t i = 0; i < size; i += kLanesOf<Wide>) {
    Wide own = shifts == nullptr ? Wide(shift) : load<Wide>(shifts + i);
    own = greater(lesser(own, Wide(kLargest)), Wide(-kLargest));
    Wide value = lesser(load<Wide>(values + i), own);
    if (is_precise) {
      Wide power = share<true>(value, own);
      store(if_less_or_zero(Wide(0x1p-500), power, power), values + i);
    } else {
      store(Factor::power(value, own, kNatural), values + i);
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
      int64_t row = 0;
      for (; row + 6 <= all.rows; row += 6) multiply_tile<6>(all, row, column, first, end);
      for (; row + 2 <= all.rows; row += 2) multiply_tile<2>(all, row, column, first, end);
      if (row < all.rows) multiply_tile<1>(all, row, column, first, end);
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

inline HWY_FLATTEN bool divide(const ProductRow& shared, double* grad) {
  const ProductRow row = shared;
  Wide left(0);
  for (int64_t i = 0; i < row.size; i += kLanesOf<Wide>) {
    Wide sum = load<Wide>(row.sums + i);
    Wide own = load<Wide>(grad + i);
    Wide sound =
        if_less_or_zero(magnitude(own), Wide(0x1p200), sum);  // or the quotient could overflow
    Wide shift = Wide(row.shift) + load<Wide>(row.shifts + i);
    store(if_sound(sound, shift, own / sum, Wide(0)), row.sums + i);
    own = if_sound(sound, shift, Wide(0), own);
    store(own, grad + i);
    left = left + magnitude(own);
  }
  return sum_of_lanes(left) != 0;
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

}  // namespace logaddexp::cpu::rows::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
