// The sum of one run of values, for which a plan would cost more than the arithmetic.
#include <algorithm>
#include <cmath>

#include "core/float_environment.h"
#include "cpu/rows/engine.h"
#include "cpu/rows/line.h"
#include "math/element.h"
#include "ops/rows/exact.h"

namespace logaddexp::cpu::rows {
namespace {

// The Row of ops/rows/exact.h. Its last term is the initial value, if there is one.
class Terms {
 public:
  explicit Terms(const RunOfValues& run) : run_(run) {}

  int64_t length() const { return run_.size + (run_.initial == -HUGE_VAL ? 0 : 1); }
  double value(int64_t i) const {
    return i == run_.size ? run_.initial : math::read(run_.first, run_.dtype, i * run_.stride);
  }
  static double low(int64_t /*i*/) { return 0; }
  static double weight(int64_t /*i*/) { return 1; }
  static void for_each_sorted(const auto& /*visit*/) {}  // only weights need merging

  void load(int64_t first, int64_t count, double* to) const {
    const int64_t own = std::min(count, run_.size - first);
    math::with_type(run_.dtype, [&]<class T>(T) {
      const T* const from = static_cast<const T*>(run_.first);
      for (int64_t i = 0; i < own; ++i) to[i] = math::widen(from[(first + i) * run_.stride]);
    });
    if (own < count) to[own] = run_.initial;
  }

 private:
  const RunOfValues& run_;
};

[[gnu::noinline]] void in_blocks(const RunOfValues& run, void* out, const Kernels& kernels) {
  const Terms terms(run);
  double values[LineSum::kBlock];
  const auto settle = [&](Stage stage) {
    const Ends ends = LineSum{kernels, terms.length(), run.dtype, run.base}.bracket(
        stage, [&](int64_t first, int64_t count) {
          terms.load(first, count, values);
          return Line{values};
        });
    return math::settle(out, run.dtype, 0, ends.first, ends.second);
  };
  const Stage first = run.dtype == DType::float64 ? Stage::table : Stage::fine;
  if ((terms.length() > kFewTerms && settle(first)) || settle(Stage::precise)) return;
  const math::Precision to = math::precision_of(run.dtype);
  math::write(out, run.dtype, 0, exact_sum(terms, ops::row::Start{run.base, false}, to).value);
}

}  // namespace

void sum_of_run(const RunOfValues& run, void* out, Isa isa) {
  const core::DefaultFloatEnvironment environment;
  const Kernels& kernels = kernels_of(isa);
  const Terms terms(run);
  const int64_t size = terms.length();
  if (size == 0) return math::write(out, run.dtype, 0, -HUGE_VAL);
  if (size <= kFewTerms) {
    constexpr int64_t kWidestVector = 8;
    double values[kFewTerms];
    std::fill_n(values + (size - 1) / kWidestVector * kWidestVector, kWidestVector, -HUGE_VAL);
    terms.load(0, size, values);
    const auto [first, second] =
        kernels.few_terms[run.dtype == DType::float64 ? 1 : 0](values, size, run.base);
    if (math::settle(out, run.dtype, 0, first, second)) return;
  }
  in_blocks(run, out, kernels);
}

}  // namespace logaddexp::cpu::rows
