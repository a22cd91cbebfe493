// A strided matrix within a tensor, and the moves between it and doubles.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/dtype.h"
#include "cpu/simd/isa.h"
#include "math/format.h"

namespace logaddexp::cpu::chain {

struct Grid {
  int64_t offset_of(int64_t row, int64_t column) const {
    return row * row_stride + column * column_stride;
  }
  Grid from(int64_t row, int64_t column) const {
    return {data + offset_of(row, column) * bytes, dtype, bytes, row_stride, column_stride};
  }
  Grid transposed() const { return {data, dtype, bytes, column_stride, row_stride}; }

  double at(int64_t row, int64_t column) const {
    return core::visit(dtype, [&]<class T>(T) -> double {
      return math::widen(reinterpret_cast<const T*>(data)[offset_of(row, column)]);
    });
  }
  void gather(std::span<const int64_t> offsets, double* to) const;

  // These two round to nearest.
  void set(int64_t row, int64_t column, double value) const;
  void fill(int64_t rows, int64_t columns, double value) const;

  char* data;
  DType dtype;
  int64_t bytes;
  int64_t row_stride;
  int64_t column_stride;
};

// Rows of consecutive doubles.
struct Block {
  const double* first;
  int64_t rows;
  int64_t columns;
  int64_t pitch;  // from row to row. The elements between rows can be read
};

// A thread's means of moving whole blocks.
class Mover {
 public:
  explicit Mover(Isa isa) : isa_(isa) {}

  void read(const Grid& from, int64_t rows, int64_t columns, double* to, int64_t to_row);

  // Rounds to nearest.
  void write(const Block& from, const Grid& to);

 private:
  void* staging(int64_t size);

  Isa isa_;
  std::vector<double> staging_;
};

}  // namespace logaddexp::cpu::chain
