#include "cpu/chain/totals.h"

#include <algorithm>

#include "core/shape.h"
#include "cpu/chain/grid.h"

namespace logaddexp::cpu::chain {

using core::Chain;

Totals::Totals(const Chain& chain) : chain_(chain) {
  for (size_t i = Chain::kCounts; i < Chain::kOperands; ++i) {
    if (!chain.is_sum(i)) continue;
    const Dims& shape = chain.tensors[i].view->shape;
    totals_[i].resize(core::element_count("a gradient", shape));
    strides_[i] = chain.strides_of(i, ConstView(totals_[i].data(), shape));
  }
}

bool Totals::has_any() const {
  return std::ranges::any_of(totals_, [](const auto& own) { return !own.empty(); });
}

void Totals::write() const {
  for (size_t i = Chain::kCounts; i < Chain::kOperands; ++i) {
    if (!has(i)) continue;
    const Chain::Tensor& out = chain_.tensors[i];
    const Dims& shape = out.view->shape;
    const Chain::Strides own{core::strides_or_dense("a gradient", shape, out.view->strides)};
    const int64_t columns = shape.empty() ? 1 : shape[shape.size() - 1];
    const Grid grid{out.data, out.dtype, core::size_of(out.dtype), 1, out.strides.state};
    for (int64_t first = 0; first < std::ssize(totals_[i]); first += columns) {
      const int64_t offset = own.offset_of(shape, first);
      for (int64_t j = 0; j < columns; ++j) grid.set(offset, j, totals_[i][first + j]);
    }
  }
}

}  // namespace logaddexp::cpu::chain
