#include "ut/rows/backends.h"

#include "dispatch/dispatch.h"
#include "ptx/runtime.h"

namespace logaddexp::test {
namespace {

void on_cuda(const core::Call& call) {
  ptx::Device gpu;
  for (size_t i = 0; i < call.signature.size; ++i) {
    const core::Argument& argument = call.arguments[i];
    if (!argument) continue;
    call.parameter(i).is_output() ? gpu.expose_output(*argument) : gpu.expose_input(*argument);
  }
  dispatch::run(call, dispatch::Gpu{nullptr});
}

}  // namespace

const std::vector<RowBackend>& row_backends() {
  static const std::vector<RowBackend> backends = [] {
    std::vector<RowBackend> all;
    for (const cpu::Isa isa : cpu::available_isas()) {
      all.push_back({name_of(isa),
                     [isa](const core::Call& call) { dispatch::run(call, dispatch::Cpu{isa}); }});
    }
    if (!ptx::obstacle()) all.push_back({"cuda", on_cuda});
    return all;
  }();
  return backends;
}

}  // namespace logaddexp::test
