// The logarithm of the sum of a sequence's powers. The running value is wider than any T, and is
// never rounded to it.
#pragma once

#include <cstdint>

#include "cpu/engine/kernel.h"
#include "math/base.h"

namespace logaddexp::cpu {

template <class T>
struct Strided {
  T* first;
  int64_t step;

  T& operator[](int64_t i) const { return first[i * step]; }
};

template <class T>
struct Sequence {
  T initial;
  Strided<const T> values;
  int64_t size;

  // The bits depend on neither the threads nor the instruction set.
  T reduce(Base base, const Kernel<T>& kernel) const;

  // out[i] is the reduction up to values[i], and is written before the next value is read.
  void accumulate(Base base, Strided<T> out) const;
};

}  // namespace logaddexp::cpu
