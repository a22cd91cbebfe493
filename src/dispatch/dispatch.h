// The one way from an operation, its operands, a mode and a device to a kernel.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <variant>

#include "core/dtype.h"
#include "core/float_environment.h"
#include "core/rows.h"
#include "cpu/rows/engine.h"
#include "cpu/runtime/context.h"
#include "dispatch/operation.h"
#include "logaddexp/types.h"

namespace logaddexp::dispatch {

using Cpu = cpu::Context;
using cpu::parallel_for;

using Gpu = cuda::Queue;
using Device = std::variant<Cpu, Gpu>;

using core::check;

void forward(const Operation& op, const ConstView& x, const ConstView& y, const View& out,
             Mode mode, const Device& device);

void backward(const Operation& op, const ConstView& grad, const ConstView& x, const ConstView& y,
              const std::optional<View>& grad_x, const std::optional<View>& grad_y,
              const Device& device);

template <class Op>
using PlanOf = std::conditional_t<
    Op::kDriver == core::Driver::product, core::Product,
    std::conditional_t<Op::kDriver == core::Driver::summarise, core::Lists, core::Rows>>;

// Each that has elements, as rows of one.
void for_each_gradient(const core::Call& call, const std::function<void(const core::Rows&)>& visit);

// An operation on rows. A GPU refuses base 2, an initial value and chains.
void run(const core::Call& call, const Device& device);

// With an argument for each of the descriptor's parameters.
template <class Op>
void run(const core::Argument (&arguments)[std::size(Op::kParameters)], const Dims& axes,
         const core::Options& options, const Device& device) {
  run({ops::kSignature<Op>, arguments, axes, options}, device);
}

// Planning would cost as much as a short run of consecutive elements on the CPU. This computes one
// without, or returns false if the run is long, misaligned or overlaps its output in part.
using UntypedRun = cpu::Run<void>;
bool try_short_run(const Operation& op, DType dtype, const UntypedRun& run, Mode mode);

// Likewise for a sum, of any length. The result has the values' type.
using cpu::rows::RunOfValues;
void sum_of_run(const RunOfValues& values, void* out);

template <class T>
T sum_of(std::span<const T> values) {
  T result;
  sum_of_run({values.data(), core::kDType<T>, std::ssize(values), 1}, &result);
  return result;
}

// One pair, on the CPU. The mode has been checked.
template <class T>
T pair(const cpu::Kernels& kernels, T x, T y, Mode mode) {
  const core::DefaultFloatEnvironment environment;
  return kernels.get<T>(mode).pair(x, y);
}

// The devices' settings.
using cpu::default_isa;
using cpu::widest_isa;
const char* isa_name();
int thread_limit();
void set_thread_limit(int count);
void suggest_thread_limit(int count);
bool has_cuda_back_end();
bool has_gpu();

}  // namespace logaddexp::dispatch
