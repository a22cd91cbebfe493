#include "ut/rows/backends.h"

#include "dispatch/dispatch.h"

namespace logaddexp::test {

const std::vector<RowBackend>& row_backends() {
  static const std::vector<RowBackend> backends = [] {
    std::vector<RowBackend> all;
    for (const cpu::Isa isa : cpu::available_isas()) {
      all.push_back({name_of(isa),
                     [isa](const core::Call& call) { dispatch::run(call, dispatch::Cpu{isa}); }});
    }
    return all;
  }();
  return backends;
}

}  // namespace logaddexp::test
