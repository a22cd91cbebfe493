// Brings equal values together, so that their weights can be added up in a fixed order.
#pragma once

#include "cuda/team.cuh"

namespace logaddexp::cuda::rows {

struct WeightedValue {
  double value;
  double weight;
};

// By value and then by the weight's magnitude, both from the largest down. It is a bitonic network
// whose comparisons all go the same way, so the size need not be a power of two. The block's teams
// call it together, with one size. A team with nothing to sort passes null.
LOGADDEXP_INLINE void sort(WeightedValue* terms, int64_t size, Team team) {
  for (int64_t run = 1; run < size; run *= 2) {
    for (int64_t distance = run; distance >= 1; distance /= 2) {
      __syncthreads();
      for (int64_t pair = team.lane(); terms != nullptr; pair += team.size()) {
        const int64_t i = 2 * pair - (pair & (distance - 1));
        if (i >= size) break;
        const int64_t j = i ^ (distance == run ? 2 * run - 1 : distance);
        if (j >= size) continue;
        const WeightedValue a = terms[i];
        const WeightedValue b = terms[j];
        if (a.value != b.value ? a.value > b.value : std::abs(a.weight) >= std::abs(b.weight))
          continue;
        terms[i] = b;
        terms[j] = a;
      }
    }
  }
  __syncthreads();
}

}  // namespace logaddexp::cuda::rows
