#include "cpu/chain/totals.h"

#include <algorithm>
#include <utility>

#include "core/shape.h"

namespace logaddexp::cpu::chain {

using core::Chain;

Totals::Totals(const Chain& chain) : chain_(chain) {
  for (size_t i = Chain::kCounts; i < Chain::kOperands; ++i) {
    if (!chain.is_sum(i)) continue;
    const Dims& shape = chain.tensors[i].view->shape;
    totals_[i].resize(core::element_count("a gradient", shape));
    Chain::Strides& own = strides_[i] = chain.strides_of(i, ConstView(totals_[i].data(), shape));
    if (own.from != 0 && own.state != 0) std::swap(own.from, own.state);
  }
}

bool Totals::has_any() const {
  return std::ranges::any_of(totals_, [](const auto& own) { return !own.empty(); });
}

void Totals::write(Mover& mover) const {
  for (size_t i = Chain::kCounts; i < Chain::kOperands; ++i) {
    if (!has(i)) continue;
    const Chain::Tensor& out = chain_.tensors[i];
    const Dims& shape = out.view->shape;
    const Chain::Strides whole{core::strides_or_dense("a gradient", shape, out.view->strides)};
    const int64_t rows = strides_[i].state != 0 ? chain_.states : 1;
    const int64_t columns = strides_[i].from != 0 ? chain_.states : 1;
    const int64_t bytes = core::size_of(out.dtype);
    for (int64_t first = 0; first < std::ssize(totals_[i]); first += rows * columns) {
      char* const data = out.data + whole.offset_of(shape, first) * bytes;
      mover.write({&totals_[i][first], rows, columns, columns},
                  {data, out.dtype, bytes, out.strides.state, out.strides.from});
    }
  }
}

}  // namespace logaddexp::cpu::chain
