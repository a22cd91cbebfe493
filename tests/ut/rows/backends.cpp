#include "ut/rows/backends.h"

#include "cuda/rows.h"
#include "dispatch/dispatch.h"
#include "ut/cuda/host.h"

namespace logaddexp::test {

namespace {

void on_host(const core::Call& call) {
  static bool backwards = false;
  Host host(true, backwards = !backwards);
  ops::visit(call.signature, [&]<class Op>(Op op) {
    const dispatch::PlanOf<Op> plan(call);
    if (plan.has_work()) return cuda::rows::run(op, plan, host);
    dispatch::for_each_gradient(
        call, [&](const core::Rows& rows) { cuda::rows::fill_with_zeros(rows, host); });
  });
}

}  // namespace

const std::vector<RowBackend>& row_backends() {
  static const std::vector<RowBackend> backends = [] {
    std::vector<RowBackend> all;
    for (const cpu::Isa isa : cpu::available_isas()) {
      all.push_back({name_of(isa),
                     [isa](const core::Call& call) { dispatch::run(call, dispatch::Cpu{isa}); }});
    }
    all.push_back({"cuda_on_host", on_host});
    return all;
  }();
  return backends;
}

}  // namespace logaddexp::test
