#include "dispatch/dispatch.h"

#include <cmath>
#include <cstdint>
#include <memory>

#include "core/dtype.h"
#include "core/pairwise.h"
#include "cpu/backend.h"
#include "cpu/chain/engine.h"
#include "cpu/runtime/thread_count.h"
#include "cuda/backend.h"

namespace logaddexp::dispatch {
namespace {

// A call that plainly is the sum of a few consecutive values needs no plan.
bool try_short_sum(const core::Call& call, cpu::Isa isa) {
  using Op = ops::LogSumExp;
  const core::Argument* const views = call.arguments;
  if (call.signature.parameters != Op::kParameters || call.options.mode != Mode::accurate ||
      !views[Op::kX] || views[Op::kWeights] || views[Op::kWhere] || !views[Op::kOut] ||
      views[Op::kSign])
    return false;
  const ConstView& x = *views[Op::kX];
  const ConstView& out = *views[Op::kOut];
  const auto is_dense = [](const ConstView& view) {
    return view.strides.empty() || (view.shape.size() == 1 && view.strides == Dims(1));
  };
  if (x.shape.size() != 1 || x.shape[0] < 1 || x.shape[0] >= cpu::rows::kLongRun || !is_dense(x) ||
      !(out.shape.empty() || out.shape == Dims(1)) || !is_dense(out) || x.dtype != out.dtype ||
      core::kind_of(x.dtype) != core::Kind::real ||
      !(call.axes == Dims(0) || call.axes == Dims(-1)))
    return false;
  const auto bytes = static_cast<uintptr_t>(core::size_of(x.dtype));
  const auto from = reinterpret_cast<uintptr_t>(x.data);
  const auto to = reinterpret_cast<uintptr_t>(out.data);
  if (from == 0 || to == 0 || (from | to) % bytes != 0 || to - from < x.shape[0] * bytes)
    return false;
  cpu::rows::sum_of_run({x.data, x.dtype, x.shape[0], 1, call.options.base, call.options.initial},
                        const_cast<void*>(out.data), isa);
  return true;
}

template <class Op>
void run_on_rows(Op op, const core::Call& call, const Device& device) {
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
}

}  // namespace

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
  const Cpu* const cpu = std::get_if<Cpu>(&device);
  if (cpu != nullptr && try_short_sum(call, cpu->isa)) return;
  ops::visit(call.signature, [&]<class Op>(Op op) {
    if constexpr (Op::kDriver == core::Driver::chain) {
      if (cpu == nullptr)
        throw ArgumentError("a chain has no kernel for a GPU; it runs on the CPU");
      cpu::chain::run(*std::make_unique<const core::Chain>(call), *cpu);
    } else {
      run_on_rows(op, call, device);
    }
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

void sum_of_run(const RunOfValues& values, void* out) {
  if (values.size < cpu::rows::kLongRun) return cpu::rows::sum_of_run(values, out, default_isa());
  const ConstView x(values.first, values.dtype, values.size, values.stride);
  run<ops::LogSumExp>({x, {}, {}, ConstView(out, values.dtype, {}), {}}, 0,
                      {.base = values.base, .initial = values.initial}, Cpu{});
}

const char* isa_name() { return cpu::name_of(cpu::default_isa()); }
int thread_limit() { return cpu::thread_limit(); }
void set_thread_limit(int count) { cpu::set_thread_limit(count); }
void suggest_thread_limit(int count) { cpu::suggest_thread_limit(count); }
bool has_cuda_back_end() { return cuda::is_built(); }
bool has_gpu() { return cuda::has_device(); }

}  // namespace logaddexp::dispatch
