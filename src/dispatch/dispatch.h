// The one way from an operation, its operands, a mode and a device to a kernel.
#pragma once

#include <optional>
#include <string>
#include <variant>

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

inline void check(Mode mode) {
  if (mode == Mode::accurate || mode == Mode::fast) return;
  throw ArgumentError("unknown mode " + std::to_string(static_cast<int>(mode)) +
                      "; the choices are accurate and fast");
}

inline bool is_reversed(Direction direction) {
  if (direction == Direction::forward || direction == Direction::reverse)
    return direction == Direction::reverse;
  throw ArgumentError("unknown direction " + std::to_string(static_cast<int>(direction)) +
                      "; the choices are forward and reverse");
}

void forward(const Operation& op, const ConstView& x, const ConstView& y, const View& out,
             Mode mode, const Device& device);

void backward(const Operation& op, const ConstView& grad, const ConstView& x, const ConstView& y,
              const std::optional<View>& grad_x, const std::optional<View>& grad_y,
              const Device& device);

// Sums and scans of powers. A GPU refuses base 2, an initial value and a mask.
using cpu::rows::Fold;
void sum(const core::Terms& terms, const View& out, const std::optional<View>& sign,
         const Fold& fold, const Device& device);
// Five consecutive doubles for each row, as in ops::row::PartialSum. `shifts` views the first.
void partial_sum(const core::Terms& terms, const View& shifts, const Cpu& cpu);
void sum_backward(const ConstView& grad, const core::Terms& terms,
                  const std::optional<View>& grad_values, const std::optional<View>& grad_weights,
                  const Device& device);
void scan(const core::Scan& scan, const View& out, const Fold& fold, const Device& device);
void scan_backward(const ConstView& grad, const core::Scan& scan, const View& grad_values,
                   const Device& device);
void scan_tangent(const ConstView& tangent, const core::Scan& scan, const View& out,
                  const Device& device);

// The matrix product of logarithms. Both modes give the same results.
void product(const ConstView& a, const ConstView& b, const View& out, Mode mode,
             const Device& device);
void product_backward(const ConstView& grad, const ConstView& a, const ConstView& b,
                      const std::optional<View>& grad_a, const std::optional<View>& grad_b,
                      const Device& device);

// Planning would cost as much as a short run of consecutive elements on the CPU. This computes one
// without, or returns false if the run is long, misaligned or overlaps its output in part.
using UntypedRun = cpu::Run<void>;
bool try_short_run(const Operation& op, DType dtype, const UntypedRun& run, Mode mode);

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
