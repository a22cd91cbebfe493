#include "cpu/chain/grid.h"

#include <algorithm>

#include "cpu/rows/kernels.h"
#include "cpu/simd/copy.h"
#include "math/element.h"

namespace logaddexp::cpu::chain {

void Grid::gather(std::span<const int64_t> offsets, double* to) const {
  math::with_type(dtype, [&]<class T>(T) {
    const T* const first = reinterpret_cast<const T*>(data);
    std::ranges::transform(offsets, to, [&](int64_t at) { return math::widen(first[at]); });
  });
}

void Grid::set(int64_t row, int64_t column, double value) const {
  math::with_type(dtype, [&]<class T>(T) {
    reinterpret_cast<T*>(data)[offset_of(row, column)] =
        math::round_from_double<T>(math::single_lane::demotable_end<T>(value));
  });
}

void Grid::fill(int64_t rows, int64_t columns, double value) const {
  math::with_type(dtype, [&]<class T>(T) {
    const T element = math::round_from_double<T>(value);
    for (int64_t row = 0; row < rows; ++row) {
      T* const first = reinterpret_cast<T*>(data) + row * row_stride;
      if (column_stride == 1) {
        std::fill_n(first, columns, element);
      } else {
        for (int64_t column = 0; column < columns; ++column)
          first[column * column_stride] = element;
      }
    }
  });
}

void Mover::read(const Grid& from, int64_t rows, int64_t columns, double* to, int64_t to_row) {
  const auto widen = rows::kernels_of(isa_).widen[static_cast<size_t>(from.dtype)];
  const void* first = from.data;
  int64_t from_row = from.row_stride;
  if (columns != 1 && from.column_stride != 1) {
    void* const dense = staging(rows * columns);
    copy(isa_, from.bytes,
         {from.data, from.row_stride, from.column_stride, dense, columns, 1, rows, columns});
    first = dense;
    from_row = columns;
  }
  if (from_row == columns && to_row == columns) return widen(first, 0, to, 0, 1, rows * columns);
  widen(first, from_row, to, to_row, rows, columns);
}

void Mover::write(const Block& from, const Grid& to) {
  const auto narrow = rows::kernels_of(isa_).narrow[static_cast<size_t>(to.dtype)];
  const int64_t size = (from.rows - 1) * from.pitch + from.columns;
  if ((from.columns == 1 || to.column_stride == 1) &&
      (from.rows == 1 || (to.row_stride == from.columns && from.pitch == from.columns)))
    return narrow(from.first, to.data, size);
  void* const dense = staging(size);
  narrow(from.first, dense, size);
  copy(isa_, to.bytes,
       {dense, from.pitch, 1, to.data, to.row_stride, to.column_stride, from.rows, from.columns});
}

void* Mover::staging(int64_t size) {
  if (std::ssize(staging_) < size) staging_.resize(size);
  return staging_.data();
}

}  // namespace logaddexp::cpu::chain
