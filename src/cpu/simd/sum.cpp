// Plain loops, which the compiler vectorises for each instruction set.
#include "cpu/simd/sum.h"

#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/sum.cpp"
#include "cpu/simd/highway.h"

HWY_BEFORE_NAMESPACE();
namespace logaddexp::cpu::HWY_NAMESPACE {

template <class Term>
double sum_of(const Term* terms, int64_t size) {
  constexpr int64_t kWays = 8;  // partial sums, which keep the adders busy
  double ways[kWays] = {};
  int64_t i = 0;
  for (; i + kWays <= size; i += kWays) {
    for (int64_t way = 0; way < kWays; ++way) ways[way] += terms[i + way];
  }
  double sum = 0;
  for (const double way : ways) sum += way;
  for (; i < size; ++i) sum += terms[i];
  return sum;
}

template <class Term>
void add_each(double* __restrict sums, const Term* __restrict terms, int64_t size) {
  for (int64_t i = 0; i < size; ++i) sums[i] += terms[i];
}

template <class Term>
constexpr Sums<Term> kSums{sum_of<Term>, add_each<Term>};

}  // namespace logaddexp::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace logaddexp::cpu {

template <class Term>
const Sums<Term>& Sums<Term>::on(Isa isa) {
  static constexpr const Sums* kByIsa[] = LOGADDEXP_BY_ISA(kSums<Term>);
  return *kByIsa[static_cast<size_t>(isa)];
}

template struct Sums<float>;
template struct Sums<double>;

}  // namespace logaddexp::cpu
#endif
