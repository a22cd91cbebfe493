#include "cpu/engine/sequence.h"

#include <algorithm>
#include <array>

#include "core/float_environment.h"
#include "cpu/runtime/thread_count.h"
#include "cpu/runtime/thread_pool.h"
#include "cpu/simd/copy.h"
#include "cpu/simd/sum.h"
#include "math/format.h"
#include "math/running_sum.h"

namespace logaddexp::cpu {
namespace {

using core::DefaultFloatEnvironment;
using math::RunningSum;

constexpr int64_t kBlock = 1024;
constexpr int64_t kMostParts = 64;

// In halves, so that the rounding error grows with the logarithm of the size.
double pairwise_sum(const Sums<double>& sums, const double* terms, int64_t size) {
  constexpr int64_t kLeaf = 64;
  if (size <= kLeaf) return sums.of(terms, size);
  return pairwise_sum(sums, terms, size / 2) +
         pairwise_sum(sums, terms + size / 2, size - size / 2);
}

template <class T>
void add_range(RunningSum& sum, const Kernel<T>& kernel, Strided<const T> values, int64_t first,
               int64_t end) {
  T gathered[kBlock];
  double powers[kBlock];
  for (; first < end; first += kBlock) {
    const int64_t size = std::min(kBlock, end - first);
    const T* block = &values[first];
    if (values.step != 1) {
      copy(kernel.isa, sizeof(T), {block, 0, values.step, gathered, 0, 1, 1, size});
      block = gathered;
    }
    const double largest = kernel.powers(block, size, powers);
    if (double* own = std::find(powers, powers + size, 1.0); own != powers + size) *own = 0;
    sum.add(largest, pairwise_sum(Sums<double>::on(kernel.isa), powers, size));
  }
}

// The parts depend on the size alone, and are added in order.
template <class T>
void add_in_parts(RunningSum& sum, Base base, const Kernel<T>& kernel, Strided<const T> values,
                  int64_t size) {
  const int64_t count = std::min(kMostParts, size / kLeastShare);
  std::array<RunningSum, kMostParts> parts;
  share_out(parallel_for, threads_for(size, kLeastShare), count, [&](int64_t first, int64_t end) {
    const DefaultFloatEnvironment environment;
    for (int64_t i = first; i < end; ++i) {
      RunningSum part(base);
      add_range(part, kernel, values, size * i / count, size * (i + 1) / count);
      parts[i] = part;
    }
  });
  for (int64_t i = 0; i < count; ++i) sum.add(parts[i]);
}

}  // namespace

template <class T>
T Sequence<T>::reduce(Base base, const Kernel<T>& kernel) const {
  const DefaultFloatEnvironment environment;
  RunningSum sum(base);
  sum.add(math::widen(initial));
  if (size < 2 * kLeastShare) {
    add_range(sum, kernel, values, 0, size);
  } else {
    add_in_parts(sum, base, kernel, values, size);
  }
  // Volatile, or the compiler could round after the environment has put the flags back.
  volatile const auto bits = math::to_bits(math::round_from_double<T>(sum.logarithm()));
  return __builtin_bit_cast(T, typename math::Format<T>::Bits{bits});
}

template <class T>
void Sequence<T>::accumulate(Base base, Strided<T> out) const {
  const DefaultFloatEnvironment environment;
  RunningSum sum(base);
  sum.add(math::widen(initial));
  for (int64_t i = 0; i < size; ++i) {
    sum.add(math::widen(values[i]));
    out[i] = math::round_from_double<T>(sum.logarithm());
  }
}

template struct Sequence<float16>;
template struct Sequence<bfloat16>;
template struct Sequence<float>;
template struct Sequence<double>;

}  // namespace logaddexp::cpu
