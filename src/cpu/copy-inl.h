// Moves elements between a strided tensor and a dense buffer. Included once per target.

namespace logaddexp::cpu::HWY_NAMESPACE {

template <class T>
HWY_INLINE Copy<T> transposed(const Copy<T>& c) {
  return {c.from, c.from_column, c.from_row, c.to, c.to_column, c.to_row, c.columns, c.rows};
}

// The part of `c` from the given row and column on.
template <class T>
HWY_INLINE Copy<T> beyond(Copy<T> c, int64_t row, int64_t column) {
  c.rows -= row;
  c.columns -= column;
  if (c.rows == 0 || c.columns == 0) return c;
  c.from += row * c.from_row + column * c.from_column;
  c.to += row * c.to_row + column * c.to_column;
  return c;
}

template <class T>
HWY_INLINE void copy_elements(Copy<T> c) {
  if (c.rows > c.columns && c.columns < 8) c = transposed(c);
  for (int64_t row = 0; row < c.rows; ++row) {
    const T* from = c.from + row * c.from_row;
    T* to = c.to + row * c.to_row;
#pragma GCC unroll 4
    for (int64_t i = 0; i < c.columns; ++i) to[i * c.to_column] = from[i * c.from_column];
  }
}

#if LOGADDEXP_VECTORS

// Rows of at least kLanes consecutive elements, read consecutively or from one repeated element.
// A row's last vector overlaps the one before it.
template <size_t kLanes, class Bits>
HWY_INLINE void copy_rows(const Copy<Bits>& c) {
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
HWY_INLINE void copy_rows_of_any_length(const Copy<Bits>& c) {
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
HWY_INLINE void copy_transposing(const Copy<Bits>& c) {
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
  Copy<Bits> right = beyond(c, 0, columns);
  right.rows = rows;
  copy_elements(right);
  copy_elements(beyond(c, rows, 0));
}

#endif  // LOGADDEXP_VECTORS

template <class Bits>
HWY_NOINLINE void copy_bits(const Copy<Bits> c) {
#if LOGADDEXP_VECTORS
  if (c.to_column == 1) {
    if (c.from_column == 0 || c.from_column == 1) return copy_rows_of_any_length(c);
    if (c.from_row == 1) return copy_transposing(c);
  }
#endif
  copy_elements(c);
}

template <class T>
void copy(Copy<T> c) {
  using Bits = typename math::Format<T>::Bits;
  copy_bits<Bits>({reinterpret_cast<const Bits*>(c.from), c.from_row, c.from_column,
                   reinterpret_cast<Bits*>(c.to), c.to_row, c.to_column, c.rows, c.columns});
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
