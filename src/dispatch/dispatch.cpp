#include "dispatch/dispatch.h"

#include <cmath>
#include <cstdint>
#include <memory>

#include "core/dtype.h"
#include "core/pairwise.h"
#include "cpu/backend.h"
#include "cpu/runtime/thread_count.h"
#include "cuda/backend.h"

namespace logaddexp::dispatch {

void forward(const Operation& op, const ConstView& x, const ConstView& y, const View& out,
             Mode mode, const Device& device) {
  check(mode);
  const core::Plan plan = core::make_plan(x, y, out);
  if (const Cpu* const cpu = std::get_if<Cpu>(&device)) {
    return cpu::forward(op.on_cpu(cpu->isa), plan, mode, *cpu);
  }
  op.forward_on_gpu(plan, mode, std::get<Gpu>(device));
}

void backward(const Operation& op, const ConstView& grad, const ConstView& x, const ConstView& y,
              const std::optional<View>& grad_x, const std::optional<View>& grad_y,
              const Device& device) {
  const core::BackwardPasses passes(grad, x, y, grad_x, grad_y);
  if (const Cpu* const cpu = std::get_if<Cpu>(&device)) {
    for (const core::Plan& pass : passes) cpu::backward(op.on_cpu(cpu->isa), pass, *cpu);
    return;
  }
  op.backward_on_gpu(passes, std::get<Gpu>(device));
}

void for_each_gradient(const core::Call& call,
                       const std::function<void(const core::Rows&)>& visit) {
  static constexpr core::Parameter kGradient{"a gradient", core::Role::term_output};
  static constexpr core::Signature kAlone{core::Driver::reduce_then_map, &kGradient, 1};
  for (size_t i = 0; i < call.signature.size; ++i) {
    if (call.parameter(i).role != core::Role::gradient || !call.arguments[i]) continue;
    const Dims no_axes;
    const core::Call alone{kAlone, &call.arguments[i], no_axes, {}};
    const auto rows = std::make_unique<const core::Rows>(alone);
    if (rows->has_work()) visit(*rows);
  }
}

void run(const core::Call& call, const Device& device) {
  ops::visit(call.signature, [&]<class Op>(Op op) {
    // A plan has room for the highest rank, which would take a sixth of a small thread's stack.
    const auto plan = std::make_unique<const PlanOf<Op>>(call);
    const Gpu* const gpu = std::get_if<Gpu>(&device);
    if (!plan->has_work()) {  // a gradient of no terms gets zeros
      return for_each_gradient(call, [&](const core::Rows& rows) {
        gpu != nullptr ? cuda::fill_with_zeros(rows, *gpu) : cpu::rows::fill_with_zeros(rows);
      });
    }
    if (gpu == nullptr) return cpu::rows::run(op, *plan, std::get<Cpu>(device));
    if (call.options.base != Base::e || call.options.initial != -HUGE_VAL)
      throw ArgumentError("a sum or scan on a GPU cannot take base 2 or `initial`");
    cuda::run(*plan, *gpu);
  });
}

bool try_short_run(const Operation& op, DType dtype, const UntypedRun& run, Mode mode) {
  if (run.size >= cpu::kLeastShare) return false;
  return core::visit(dtype, [&]<class T>(T) {
    constexpr auto kBytes = static_cast<intptr_t>(sizeof(T));
    const auto out = reinterpret_cast<intptr_t>(run.out);
    const auto fits = [&](const cpu::Input<void>& input) {
      const auto first = reinterpret_cast<intptr_t>(input.first);
      const intptr_t last = first + (run.size - 1) * input.step * kBytes;
      const bool is_apart = last < out || first >= out + run.size * kBytes;
      return first % kBytes == 0 && (is_apart || (first == out && input.step == 1));
    };
    if (out % kBytes != 0 || !fits(run.x) || !fits(run.y)) return false;
    op.on_cpu(cpu::default_isa())
        .template get<T>(mode)
        .complete({{static_cast<const T*>(run.x.first), run.x.step},
                   {static_cast<const T*>(run.y.first), run.y.step},
                   static_cast<T*>(run.out),
                   run.size});
    return true;
  });
}

const char* isa_name() { return cpu::name_of(cpu::default_isa()); }
int thread_limit() { return cpu::thread_limit(); }
void set_thread_limit(int count) { cpu::set_thread_limit(count); }
void suggest_thread_limit(int count) { cpu::suggest_thread_limit(count); }
bool has_cuda_back_end() { return cuda::is_built(); }
bool has_gpu() { return cuda::has_device(); }

}  // namespace logaddexp::dispatch
