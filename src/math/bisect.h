// The last stage of correct rounding: a search among the values that a bracket leaves open.
#pragma once

#include <cstdint>

#include "math/fixed_point.h"
#include "math/format.h"

namespace logaddexp::math {

// The values of T in order, numbered so that -0 is -1 and +0 is 0.
template <class T>
LOGADDEXP_INLINE int64_t rank_of(T value) {
  const int64_t bits = to_bits(value);
  return bits < Format<T>::kSign ? bits : Format<T>::kSign - 1 - bits;
}

template <class T>
LOGADDEXP_INLINE T value_at(int64_t rank) {
  using Bits = typename Format<T>::Bits;
  return __builtin_bit_cast(T, static_cast<Bits>(rank >= 0 ? rank : Format<T>::kSign - 1 - rank));
}

// The T nearest the result, which is known to be from `first` to `last`. Op::exceeds(x, y, m) tells
// whether the result is above a midpoint m. Operands and midpoints are below 2^63.
template <class Op, class T>
LOGADDEXP_RARE T bisect(T x, T y, T first, T last) {
  int64_t low = rank_of(first);
  int64_t high = rank_of(last);
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    const double midpoint =
        (double{widen(value_at<T>(middle))} + widen(value_at<T>(middle + 1))) / 2;
    if (Op::exceeds(FixedPoint::from(widen(x)), FixedPoint::from(widen(y)),
                    FixedPoint::from(midpoint))) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return value_at<T>(low);
}

}  // namespace logaddexp::math
