// An operation as a value: its descriptor, and its kernels on each device.
#pragma once

#include "core/base.h"
#include "cpu/engine/kernel.h"
#include "cuda/backend.h"
#include "ops/all.h"

namespace logaddexp::dispatch {

// ops/all.h explains the members.
struct Operation {
  const char* name;
  Base base;
  bool is_sum;
  bool has_pole;
  long double (*in_long_double)(long double x, long double y);

  const cpu::Kernels& (*on_cpu)(cpu::Isa isa);
  void (*forward_on_gpu)(const core::Plan& plan, Mode mode, const cuda::Queue& queue);
  void (*backward_on_gpu)(const core::BackwardPasses& passes, const cuda::Queue& queue);
};

template <class Op>
inline constexpr Operation kOperation{Op::kName,
                                      Op::kBase,
                                      Op::kIsSum,
                                      Op::kHasPole,
                                      Op::in_long_double,
                                      cpu::kernels_of<Op>,
                                      cuda::Kernels<Op>::forward,
                                      cuda::Kernels<Op>::backward};

#define LOGADDEXP_ADDRESS(name, Op) &kOperation<ops::Op>,
inline constexpr const Operation* kOperations[] = {LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_ADDRESS)};
#undef LOGADDEXP_ADDRESS

struct RowOperation {
  const char* name;
  core::Signature signature;
};

#define LOGADDEXP_ENTRY(name, Op) {#name, ops::kSignature<ops::Op>},
inline constexpr RowOperation kRowOperations[] = {
    LOGADDEXP_FOR_EACH_ROW_OPERATION(LOGADDEXP_ENTRY)};
#undef LOGADDEXP_ENTRY

}  // namespace logaddexp::dispatch
