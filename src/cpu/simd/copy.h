// Moves elements between a strided tensor and a dense buffer.
#pragma once

#include <cstdint>

#include "cpu/simd/isa.h"

namespace logaddexp::cpu {

// `rows` times `columns` elements, to be copied between two layouts. Strides count elements.
template <class T>
struct BasicCopy {
  const T* from;
  int64_t from_row;
  int64_t from_column;
  T* to;
  int64_t to_row;
  int64_t to_column;
  int64_t rows;
  int64_t columns;
};

using Copy = BasicCopy<void>;

void copy(Isa isa, int64_t element_bytes, const Copy& elements);

}  // namespace logaddexp::cpu
