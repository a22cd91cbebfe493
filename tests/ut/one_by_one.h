#pragma once

#include "core/dtype.h"
#include "dispatch/dispatch.h"
#include "ut/array.h"

namespace logaddexp::test {

// Through the entry for single pairs.
inline Array one_by_one(const dispatch::Operation& op, const Pairs& pairs, Mode mode,
                        const dispatch::Cpu& cpu = {}) {
  Array results = pairs.x;
  core::visit(results.type(), [&]<class T>(T) {
    const T* const y = static_cast<const T*>(pairs.y.address(0));
    T* const values = static_cast<T*>(results.address(0));
    for (int64_t i = 0; i < pairs.size(); ++i)
      values[i] = dispatch::pair(op.on_cpu(cpu.isa), values[i], y[i], mode);
  });
  return results;
}

}  // namespace logaddexp::test
