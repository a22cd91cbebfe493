// The CPU's entry points for sums and scans, which take the Rows of core/rows.h.
#pragma once

#include <cmath>

#include "core/product.h"
#include "core/rows.h"
#include "cpu/runtime/context.h"
#include "math/base.h"

namespace logaddexp::cpu::rows {

struct Fold {
  Mode mode = Mode::accurate;
  Base base = Base::e;
  double initial = -HUGE_VAL;  // a value before each row's own, if there are no weights
};

void sum(const core::Rows& rows, Base base, double initial, Mode mode, const Context& context);
void scan(const core::Rows& rows, Base base, double initial, const Context& context);

// Planning would cost several times as much as a few terms. This tries them in the first stage, and
// returns false, with NaN in `out`, if that is in doubt.
inline constexpr int64_t kFewTerms = 47;
bool try_few_terms(const double* values, int64_t size, Base base, void* out, DType type, Isa isa);

// In base e. Each of the results is the first double of an ops::row::PartialSum, which is written.
void partial_sum(const core::Rows& rows, const Context& context);

// In base e.
void sum_gradients(const core::Rows& given, const Context& context);
void scan_gradient(const core::Rows& rows, const Context& context);
void scan_tangent(const core::Rows& rows, const Context& context);

void product(const core::Product& product, const Context& context);
void product_gradients(const core::Product& product, const Context& context);  // it is not empty

inline void run(core::Job job, const core::Rows& rows, const Fold& fold, const Context& context) {
  if (!rows.has_work(job)) return;
  if (job == core::Job::sum) return sum(rows, fold.base, fold.initial, fold.mode, context);
  if (job == core::Job::sum_gradients) return sum_gradients(rows, context);
  if (job == core::Job::scan) return scan(rows, fold.base, fold.initial, context);
  job == core::Job::scan_gradient ? scan_gradient(rows, context) : scan_tangent(rows, context);
}

}  // namespace logaddexp::cpu::rows
