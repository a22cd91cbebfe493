// These are not inline, since code that is compiled for each instruction set cannot include
// math/element.h.
#include "cpu/rows/list_row.h"

#include "math/element.h"

namespace logaddexp::cpu::rows {

double ListRow::value(int64_t i) const {
  return math::read(address(core::kValues, i), type(core::kValues), 0);
}

math::Precision ListRow::precision() const { return math::precision_of(type(rows_.result)); }

double ListRow::read(size_t operand, int64_t k) const {
  return math::read(data_[operand], type(operand), k * rows_.step[operand]);
}

bool ListRow::settle(size_t operand, int64_t k, double first, double second) const {
  return math::settle(data_[operand], type(operand), k * rows_.step[operand], first, second);
}

}  // namespace logaddexp::cpu::rows
