// What XLA calls. logaddexp/jax/_kernels.py has the operands and the options of each.

#include <iterator>

#include "../bindings.h"
#include "call.h"

namespace logaddexp::python {
namespace xla {
namespace {

const dispatch::Operation& operation(const Call& call) {
  const auto index = static_cast<size_t>(call.option(0));
  if (index >= std::size(dispatch::kOperations)) throw ArgumentError("there is no such operation");
  return *dispatch::kOperations[index];
}

void pair(const Call& call) {
  dispatch::forward(operation(call), call.input(0), call.input(1), call.output(0),
                    static_cast<Mode>(call.option(1)), call.device());
}

void pair_gradients(const Call& call) {
  const ConstView x = call.input(1);
  ConstView grad = call.input(0);
  if (!grad.shape.empty()) throw ArgumentError("the cotangent must be a scalar");
  grad.shape = x.shape;
  while (grad.strides.size() < x.shape.size()) grad.strides.push_back(0);
  dispatch::backward(operation(call), grad, x, call.input(2), call.output(0), call.output(1),
                     call.device());
}

// The values, and the weights if there are any, from this input on.
struct Terms {
  Terms(const Call& call, int first)
      : values(call.input(first)),
        weights(call.has_input(first + 1) ? std::optional(call.input(first + 1)) : std::nullopt),
        axes(call.options_from(1)) {}

  core::Terms all() const { return {values, weights ? &*weights : nullptr, nullptr, axes}; }

  ConstView values;
  std::optional<ConstView> weights;
  Dims axes;
};

void sum(const Call& call) {
  dispatch::sum(Terms(call, 0).all(), call.output(0), call.output_if_any(1),
                {static_cast<Mode>(call.option(0))}, call.device());
}

void sum_gradients(const Call& call) {
  dispatch::sum_backward(call.input(0), Terms(call, 1).all(), call.output(0), call.output_if_any(1),
                         call.device());
}

void scan(const Call& call) {
  dispatch::scan({call.input(0), call.option(0), call.option(1) != 0}, call.output(0), {},
                 call.device());
}

template <auto kDerivative>
void scan_derivative(const Call& call) {
  kDerivative(call.input(0), {call.input(1), call.option(0), call.option(1) != 0}, call.output(0),
              call.device());
}

void product(const Call& call) {
  dispatch::product(call.input(0), call.input(1), call.output(0), Mode::accurate, call.device());
}

void product_gradients(const Call& call) {
  const bool wants_a = call.option(0) != 0;
  dispatch::product_backward(call.input(0), call.input(1), call.input(2),
                             wants_a ? call.output_if_any(0) : std::nullopt,
                             call.output_if_any(wants_a ? 1 : 0), call.device());
}

using Job = void (*)(const Call&);

Error* serve(const Frame& frame, Job job, bool is_on_gpu) noexcept {
  // XLA's first call asks which version a handler speaks.
  if (const Extension* asked = frame.header.extension; asked && asked->type == kMetadataExtension) {
    asked->metadata->version = {{sizeof(Version)}, kMajorVersion, kMinorVersion};
    asked->metadata->traits = 0;
    return nullptr;
  }
  const auto report = [&](Code code, const std::exception& error) {
    NewError request{{offsetof(NewError, code) + sizeof code}, error.what(), code};
    return frame.api->new_error(&request);
  };
  try {
    job(Call(frame, is_on_gpu));
    return nullptr;
  } catch (const Call::Failure& failure) {
    return failure.error;
  } catch (const ArgumentError& error) {
    return report(kInvalidArgument, error);
  } catch (const std::bad_alloc& error) {
    return report(kOutOfMemory, error);
  } catch (const std::exception& error) {
    return report(kInternal, error);
  }
}

template <Job kJob, bool kIsOnGpu>
Error* handler(const Frame* frame) {
  return serve(*frame, kJob, kIsOnGpu);
}

template <Job kJob>
nb::dict by_platform() {
  nb::dict handlers;
  handlers["cpu"] = nb::capsule(reinterpret_cast<void*>(handler<kJob, false>));
  handlers["CUDA"] = nb::capsule(reinterpret_cast<void*>(handler<kJob, true>));
  return handlers;
}

nb::dict handlers() {
  nb::dict all;
  all["pair"] = by_platform<pair>();
  all["pair_gradients"] = by_platform<pair_gradients>();
  all["sum"] = by_platform<sum>();
  all["sum_gradients"] = by_platform<sum_gradients>();
  all["scan"] = by_platform<scan>();
  all["scan_tangent"] = by_platform<scan_derivative<dispatch::scan_tangent>>();
  all["scan_gradient"] = by_platform<scan_derivative<dispatch::scan_backward>>();
  all["product"] = by_platform<product>();
  all["product_gradients"] = by_platform<product_gradients>();
  return all;
}

}  // namespace
}  // namespace xla

void bind_xla(nb::module_& module) {
  module.def("xla_handlers", xla::handlers,
             nb::sig("def xla_handlers() -> dict[str, dict[str, object]]"));
}

}  // namespace logaddexp::python
