#pragma once

#include <cstdint>

namespace logaddexp::cpu {

// In double, and in an order that depends on `size` alone. Eight partial sums keep the adders busy.
template <class Real>
double sum_of(const Real* terms, int64_t size) {
  constexpr int64_t kWays = 8;
  double sum = 0;
  int64_t i = 0;
  if (size >= kWays) {
    double ways[kWays] = {};
    for (; i + kWays <= size; i += kWays) {
      for (int64_t way = 0; way < kWays; ++way) ways[way] += terms[i + way];
    }
    for (const double way : ways) sum += way;
  }
  for (; i < size; ++i) sum += terms[i];
  return sum;
}

}  // namespace logaddexp::cpu
