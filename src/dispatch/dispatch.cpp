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
namespace {

// Rows have room for the highest rank, which would take a sixth of a small thread's stack.
template <auto kMake, class... Arguments>
std::unique_ptr<const core::Rows> on_heap(const Arguments&... arguments) {
  return std::unique_ptr<const core::Rows>(new core::Rows(kMake(arguments...)));
}

void run(core::Job job, const core::Rows& rows, const Fold& fold, const Device& device) {
  check(fold.mode);
  if (const Cpu* const cpu = std::get_if<Cpu>(&device))
    return cpu::rows::run(job, rows, fold, *cpu);
  if (fold.base != Base::e || fold.initial != -HUGE_VAL || rows.has(core::kMask))
    throw ArgumentError("a sum or scan on a GPU cannot take base 2, `initial` or `where`");
  cuda::run(job, rows, std::get<Gpu>(device));
}

// A gradient of no terms gets zeros, as from a pairwise backward pass over an empty axis.
[[gnu::noinline]] void clear(const std::optional<View>& gradient, const Device& device) {
  if (!gradient) return;
  Dims shape = 0;
  for (const int64_t extent : gradient->shape) shape.push_back(extent);
  const ConstView none(nullptr, gradient->dtype, shape);
  backward(*kOperations[0], none, *gradient, none, gradient, std::nullopt, device);
}

const ConstView* address_of(const std::optional<ConstView>& view) {
  return view ? &*view : nullptr;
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

void sum(const core::Terms& terms, const View& out, const std::optional<View>& sign,
         const Fold& fold, const Device& device) {
  run(core::Job::sum, *on_heap<core::sum_rows>(terms, out, address_of(sign)), fold, device);
}

void partial_sum(const core::Terms& terms, const View& shifts, const Cpu& cpu) {
  cpu::rows::partial_sum(*on_heap<core::sum_rows>(terms, shifts, nullptr), cpu);
}

void sum_backward(const ConstView& grad, const core::Terms& terms,
                  const std::optional<View>& grad_values, const std::optional<View>& grad_weights,
                  const Device& device) {
  const auto rows = on_heap<core::sum_gradient_rows>(terms, grad, address_of(grad_values),
                                                     address_of(grad_weights));
  if (rows->has_work(core::Job::sum_gradients))
    return run(core::Job::sum_gradients, *rows, {}, device);
  clear(grad_values, device);
  clear(grad_weights, device);
}

void product(const ConstView& a, const ConstView& b, const View& out, Mode mode,
             const Device& device) {
  check(mode);
  const auto operands = std::make_unique<const core::Product>(a, b, out);
  if (const Cpu* const cpu = std::get_if<Cpu>(&device)) return cpu::rows::product(*operands, *cpu);
  run(core::Job::sum, operands->rows, {}, device);
}

void product_backward(const ConstView& grad, const ConstView& a, const ConstView& b,
                      const std::optional<View>& grad_a, const std::optional<View>& grad_b,
                      const Device& device) {
  const auto operands = std::make_unique<const core::Product>(grad, a, b, grad_a, grad_b);
  if (!operands->rows.has_work(core::Job::sum_gradients)) {
    clear(grad_a, device);
    return clear(grad_b, device);
  }
  if (const Cpu* const cpu = std::get_if<Cpu>(&device))
    return cpu::rows::product_gradients(*operands, *cpu);
  run(core::Job::sum_gradients, operands->rows, {}, device);
}

void scan(const core::Scan& scan, const View& out, const Fold& fold, const Device& device) {
  run(core::Job::scan, *on_heap<core::scan_rows>(scan, nullptr, "out", out), fold, device);
}

void scan_backward(const ConstView& grad, const core::Scan& scan, const View& grad_values,
                   const Device& device) {
  run(core::Job::scan_gradient, *on_heap<core::scan_rows>(scan, &grad, "grad_x", grad_values), {},
      device);
}

void scan_tangent(const ConstView& tangent, const core::Scan& scan, const View& out,
                  const Device& device) {
  run(core::Job::scan_tangent, *on_heap<core::scan_rows>(scan, &tangent, "out", out), {}, device);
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
