// The CPU's entry points for the operations on rows. Their rows have work.
#pragma once

#include "core/product.h"
#include "cpu/runtime/context.h"
#include "ops/all.h"

namespace logaddexp::cpu::rows {

void run(ops::LogSumExp, const core::Rows& rows, const Context& context);
void run(ops::PartialSum, const core::Rows& rows, const Context& context);

void run(ops::LogCumSumExp, const core::Rows& rows, const Context& context);
void run(ops::LogCumSumExpTangent, const core::Rows& rows, const Context& context);
void run(ops::LogCumSumExpBackward, const core::Rows& rows, const Context& context);

void run(ops::LogMatMulExp, const core::Product& product, const Context& context);
void run(ops::LogMatMulExpBackward, const core::Product& given, const Context& context);

// For every operation that has the formulas of ops/rows/map-inl.h.
void reduce_then_map(const core::Rows& given, const Context& context);

template <class Op>
void run(Op, const core::Rows& rows, const Context& context) {
  static_assert(Op::kDriver == core::Driver::reduce_then_map);
  reduce_then_map(rows, context);
}

// Of the first operand.
void fill_with_zeros(const core::Rows& rows);

// Planning would cost several times as much as a few terms. This tries them in the first stage, and
// returns false, with NaN in `out`, if that is in doubt.
inline constexpr int64_t kFewTerms = 47;
bool try_few_terms(const double* values, int64_t size, Base base, void* out, DType type, Isa isa);

}  // namespace logaddexp::cpu::rows
