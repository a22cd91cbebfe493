// The CPU's entry points for the operations on rows. Their rows have work.
#pragma once

#include "core/lists.h"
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

void run(ops::SelectiveLogSoftmax, const core::Lists& rows, const Context& context);
void run(ops::SelectiveLogSoftmaxBackward, const core::Lists& rows, const Context& context);
void run(ops::SoftmaxKl, const core::Lists& rows, const Context& context);
void run(ops::SoftmaxKlBackward, const core::Lists& rows, const Context& context);

// For every operation that has the formulas of ops/rows/map-inl.h.
template <class Plan>
void reduce_then_map(const Plan& given, const Context& context);

template <class Op>
void run(Op, const core::Rows& rows, const Context& context) {
  static_assert(Op::kDriver == core::Driver::reduce_then_map);
  reduce_then_map(rows, context);
}

// Of the first operand.
void fill_with_zeros(const core::Rows& rows);

// The terms of one sum, with an initial value before them.
struct RunOfValues {
  const void* first;
  DType dtype;  // of the result too
  int64_t size;
  int64_t stride;
  Base base = Base::e;
  double initial = -HUGE_VAL;
};

// Correctly rounded, on the calling thread and without the heap. From kLongRun terms on, a planned
// call is faster.
inline constexpr int64_t kLongRun = 1024;
void sum_of_run(const RunOfValues& run, void* out, Isa isa);

}  // namespace logaddexp::cpu::rows
