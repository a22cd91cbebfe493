#include "ut/rows/backends.h"

#include "cpu/rows/engine.h"
#include "cuda/rows.h"
#include "ut/cuda/host.h"

namespace logaddexp::test {

const std::vector<RowBackend>& row_backends() {
  static const std::vector<RowBackend> backends = [] {
    std::vector<RowBackend> all;
    for (const cpu::Isa isa : cpu::available_isas()) {
      all.push_back({name_of(isa), [isa](core::Job job, const core::Rows& rows) {
                       cpu::rows::run(job, rows, {}, {isa});
                     }});
    }
    all.push_back(
        {"cuda_on_host", [backwards = false](core::Job job, const core::Rows& rows) mutable {
           Host host(true, backwards = !backwards);
           if (rows.has_work(job)) cuda::rows::run(job, rows, host);
         }});
    return all;
  }();
  return backends;
}

}  // namespace logaddexp::test
