// What XLA calls. logaddexp/jax/_kernels.py has the operands and the options of each.

#include <bit>
#include <vector>

#include "../bindings.h"
#include "call.h"

namespace logaddexp::python {
namespace xla {
namespace {

// The one that the first option names.
template <class Operation, size_t kCount>
const Operation& listed(const Operation (&all)[kCount], const Call& call) {
  const auto index = static_cast<size_t>(call.option(0));
  if (index >= kCount) throw ArgumentError("there is no such operation");
  return all[index];
}

void pair(const Call& call) {
  dispatch::forward(*listed(dispatch::kOperations, call), call.input(0), call.input(1),
                    call.output(0), static_cast<Mode>(call.option(1)), call.device());
}

void pair_gradients(const Call& call) {
  const ConstView x = call.input(1);
  ConstView grad = call.input(0);
  if (!grad.shape.empty()) throw ArgumentError("the cotangent must be a scalar");
  // A sum would need scratch memory: see handlers().
  for (const View& other : {call.input(2), call.output(0), call.output(1)}) {
    if (other.shape != x.shape) throw ArgumentError("the operands must have one shape");
  }
  grad.shape = x.shape;
  while (grad.strides.size() < x.shape.size()) grad.strides.push_back(0);
  dispatch::backward(*listed(dispatch::kOperations, call), grad, x, call.input(2), call.output(0),
                     call.output(1), call.device());
}

// The options are the operation, a bit for each operand that is there, the mode, the direction, the
// temperature's bits, the index to ignore, and then the axes.
void rows(const Call& call) {
  const core::Signature& signature = listed(dispatch::kRowOperations, call).signature;
  std::vector<core::Argument> arguments(signature.size);
  int inputs = 0;
  int outputs = 0;
  for (size_t i = 0; i < signature.size; ++i) {
    if ((call.option(1) >> i & 1) == 0) continue;
    arguments[i] =
        signature.parameters[i].is_output() ? call.output(outputs++) : call.input(inputs++);
  }
  const core::Options options{.mode = static_cast<Mode>(call.option(2)),
                              .direction = static_cast<Direction>(call.option(3)),
                              .temperature = std::bit_cast<double>(call.option(4)),
                              .ignore_index = call.option(5),
                              .may_raise = false};
  dispatch::run({signature, arguments.data(), call.options_from(6), options}, call.device());
}

using Job = void (*)(const Call&);

Error* serve(const Frame& frame, Job job, bool is_on_gpu, uint32_t traits) noexcept {
  // XLA's first call asks which version a handler speaks.
  if (const Extension* asked = frame.header.extension; asked && asked->type == kMetadataExtension) {
    asked->metadata->version = {{sizeof(Version)}, kMajorVersion, kMinorVersion};
    asked->metadata->traits = traits;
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

template <Job kJob, bool kIsOnGpu, uint32_t kTraits = 0>
Error* handler(const Frame* frame) {
  return serve(*frame, kJob, kIsOnGpu, kTraits);
}

template <Job kJob, uint32_t kTraitsOnGpu = 0>
nb::dict by_platform() {
  nb::dict handlers;
  handlers["cpu"] = nb::capsule(reinterpret_cast<void*>(handler<kJob, false>));
  handlers["CUDA"] = nb::capsule(reinterpret_cast<void*>(handler<kJob, true, kTraitsOnGpu>));
  return handlers;
}

nb::dict handlers() {
  nb::dict all;
  all["pair"] = by_platform<pair, kFitForCommandBuffers>();
  all["pair_gradients"] = by_platform<pair_gradients, kFitForCommandBuffers>();
  // These take scratch memory, which is XLA's again once the handler returns. A command buffer
  // would go on using it at each replay.
  all["rows"] = by_platform<rows>();
  return all;
}

}  // namespace
}  // namespace xla

void bind_xla(nb::module_& module) {
  module.def("xla_handlers", xla::handlers,
             nb::sig("def xla_handlers() -> dict[str, dict[str, object]]"));
}

}  // namespace logaddexp::python
