#include "cpu/simd/copy.h"

#include <array>
#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/copy.cpp"
#include "cpu/simd/highway.h"

HWY_BEFORE_NAMESPACE();
namespace logaddexp::cpu::HWY_NAMESPACE {

template <class T>
HWY_INLINE BasicCopy<T> transposed(const BasicCopy<T>& c) {
  return {c.from, c.from_column, c.from_row, c.to, c.to_column, c.to_row, c.columns, c.rows};
}

// The part of `c` from the given row and column on.
template <class T>
HWY_INLINE BasicCopy<T> beyond(BasicCopy<T> c, int64_t row, int64_t column) {
  c.rows -= row;
  c.columns -= column;
  if (c.rows == 0 || c.columns == 0) return c;
  c.from += row * c.from_row + column * c.from_column;
  c.to += row * c.to_row + column * c.to_column;
  return c;
}

template <class T>
HWY_INLINE void copy_elements(BasicCopy<T> c) {
  if (c.rows > c.columns && c.columns < 8) c = transposed(c);
  for (int64_t row = 0; row < c.rows; ++row) {
    const T* from = c.from + row * c.from_row;
    T* to = c.to + row * c.to_row;
#pragma GCC unroll 4
    for (int64_t i = 0; i < c.columns; ++i) to[i * c.to_column] = from[i * c.from_column];
  }
}

#if LOGADDEXP_VECTORS

namespace hn = hwy::HWY_NAMESPACE;

// Rows of at least kLanes consecutive elements, read consecutively or from one repeated element.
// A row's last vector overlaps the one before it.
template <size_t kLanes, class Bits>
HWY_INLINE void copy_rows(const BasicCopy<Bits>& c) {
  constexpr hn::CappedTag<Bits, kLanes> kTag;
  const int64_t last = c.columns - static_cast<int64_t>(kLanes);
  for (int64_t row = 0; row < c.rows; ++row) {
    const Bits* from = c.from + row * c.from_row;
    Bits* to = c.to + row * c.to_row;
    if (c.from_column == 0) {
      const auto value = hn::Set(kTag, *from);
      for (int64_t i = 0; i < last; i += kLanes) hn::StoreU(value, kTag, to + i);
      hn::StoreU(value, kTag, to + last);
    } else {
      for (int64_t i = 0; i < last; i += kLanes)
        hn::StoreU(hn::LoadU(kTag, from + i), kTag, to + i);
      hn::StoreU(hn::LoadU(kTag, from + last), kTag, to + last);
    }
  }
}

// With the widest vector that fits a row.
template <class Bits, size_t kLanes = hn::MaxLanes(hn::ScalableTag<Bits>())>
HWY_INLINE void copy_rows_of_any_length(const BasicCopy<Bits>& c) {
  if constexpr (kLanes == 1) {
    copy_elements(c);
  } else if (c.columns >= static_cast<int64_t>(kLanes)) {
    copy_rows<kLanes>(c);
  } else {
    copy_rows_of_any_length<Bits, kLanes / 2>(c);
  }
}

// Columns of consecutive elements become rows of them, in squares of one 128-bit vector a side.
// Interleaving the first half of the vectors with the second, log2(side) times, transposes a
// square.
template <class Bits>
HWY_INLINE void copy_transposing(const BasicCopy<Bits>& c) {
  constexpr hn::Full128<Bits> kTag;
  constexpr int64_t kSide = 16 / sizeof(Bits);
  const int64_t rows = c.rows - c.rows % kSide;
  const int64_t columns = c.columns - c.columns % kSide;
  for (int64_t column = 0; column < columns; column += kSide) {
    for (int64_t row = 0; row < rows; row += kSide) {
      std::array<hn::Vec<decltype(kTag)>, kSide> square;
      for (int64_t i = 0; i < kSide; ++i) {
        square[i] = hn::LoadU(kTag, c.from + row + (column + i) * c.from_column);
      }
      for (int64_t round = 1; round < kSide; round *= 2) {
        const auto before = square;
        for (int64_t i = 0; i < kSide / 2; ++i) {
          square[2 * i] = hn::InterleaveLower(kTag, before[i], before[i + kSide / 2]);
          square[2 * i + 1] = hn::InterleaveUpper(kTag, before[i], before[i + kSide / 2]);
        }
      }
      for (int64_t i = 0; i < kSide; ++i) {
        hn::StoreU(square[i], kTag, c.to + (row + i) * c.to_row + column);
      }
    }
  }
  BasicCopy<Bits> right = beyond(c, 0, columns);
  right.rows = rows;
  copy_elements(right);
  copy_elements(beyond(c, rows, 0));
}

#endif  // LOGADDEXP_VECTORS

template <class Bits>
HWY_NOINLINE void copy_bits(const Copy& any) {
  const BasicCopy<Bits> c{static_cast<const Bits*>(any.from),
                          any.from_row,
                          any.from_column,
                          static_cast<Bits*>(any.to),
                          any.to_row,
                          any.to_column,
                          any.rows,
                          any.columns};
#if LOGADDEXP_VECTORS
  if (c.to_column == 1) {
    if (c.from_column == 0 || c.from_column == 1) return copy_rows_of_any_length(c);
    if (c.from_row == 1) return copy_transposing(c);
  }
#endif
  copy_elements(c);
}

void copy_any(int64_t element_bytes, const Copy& elements) {
  if (element_bytes == 2) return copy_bits<uint16_t>(elements);
  if (element_bytes == 4) return copy_bits<uint32_t>(elements);
  copy_bits<uint64_t>(elements);
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void logaddexp::cpu::copy(Isa isa, int64_t element_bytes, const Copy& elements) {
  static constexpr void (*kByIsa[])(int64_t, const Copy&) = LOGADDEXP_BY_ISA(copy_any);
  kByIsa[static_cast<size_t>(isa)](element_bytes, elements);
}
#endif
