#include "ut/rows/backends.h"

#include "cpu/rows/engine.h"
#include "cuda/rows.h"
#include "ut/cuda/host.h"

namespace logaddexp::test {

const std::vector<RowBackend>& row_backends() {
  static const std::vector<RowBackend> backends = [] {
    std::vector<RowBackend> all;
    for (const cpu::Isa isa : cpu::available_isas()) {
      all.push_back(
          {name_of(isa),
           [isa](core::Job job, const core::Rows& rows) { cpu::rows::run(job, rows, {}, {isa}); },
           [isa](const core::Product& product, bool is_backward) {
             (is_backward ? cpu::rows::product_gradients : cpu::rows::product)(product, {isa});
           }});
    }
    const auto on_host = [](core::Job job, const core::Rows& rows) {
      static bool backwards = false;
      Host host(true, backwards = !backwards);
      if (rows.has_work(job)) cuda::rows::run(job, rows, host);
    };
    all.push_back(
        {"cuda_on_host", on_host, [on_host](const core::Product& product, bool is_backward) {
           on_host(is_backward ? core::Job::sum_gradients : core::Job::sum, product.rows);
         }});
    return all;
  }();
  return backends;
}

}  // namespace logaddexp::test
