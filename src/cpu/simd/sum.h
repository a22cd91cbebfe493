// Sums in double, in an order that depends on the size alone. Term is float or double.
#pragma once

#include <cstdint>

#include "cpu/simd/isa.h"

namespace logaddexp::cpu {

template <class Term>
struct Sums {
  static const Sums& on(Isa isa);

  // A call would take longer than so few additions.
  static constexpr int64_t kFew = 8;

  double of(const Term* terms, int64_t size) const {
    if (size >= kFew) return of_many(terms, size);
    double sum = 0;
    for (int64_t i = 0; i < size; ++i) sum += terms[i];
    return sum;
  }

  // Each term to a sum of its own.
  void add(double* sums, const Term* __restrict terms, int64_t size) const {
    if (size >= kFew) return add_many(sums, terms, size);
    for (int64_t i = 0; i < size; ++i) sums[i] += terms[i];
  }

  double (*of_many)(const Term* terms, int64_t size);
  void (*add_many)(double* sums, const Term* terms, int64_t size);
};

}  // namespace logaddexp::cpu
