// From an operation on rows to its kernels, for a Device as in engine.h. There is one mode,
// `accurate`.
#pragma once

#include "cuda/row_maps.h"
#include "cuda/row_products.h"
#include "cuda/row_scans.h"
#include "cuda/row_sums.h"
#include "ops/all.h"

namespace logaddexp::cuda::rows {

template <class Op, class Device>
void run(Op /*op*/, const core::Rows& rows, Device& device) {
  if constexpr (std::is_same_v<Op, ops::PartialSum>) {
    throw ArgumentError("partial sums have no kernel for a GPU");
  } else if constexpr (std::is_same_v<Op, ops::LogSumExp> ||
                       std::is_same_v<Op, ops::LogMatMulExp>) {
    add_up(rows, nullptr, device);
  } else if constexpr (std::is_same_v<Op, ops::LogMatMulExpBackward>) {
    product_gradients(rows, device);
  } else if constexpr (std::is_same_v<Op, ops::LogCumSumExp>) {
    scan(rows, device);
  } else if constexpr (Op::kDriver == core::Driver::scan) {
    scan_derivative(rows, std::is_same_v<Op, ops::LogCumSumExpBackward>, device);
  } else if constexpr (std::is_same_v<Op, ops::LogSumExpBackward> ||
                       std::is_same_v<Op, ops::WeightedLogSumExpBackward>) {
    sum_gradients(rows, device);  // which can add up the gradient of a broadcast operand
  } else {
    reduce_then_map<Op>(rows, device);
  }
}

struct WriteZero {
  LOGADDEXP_INLINE void operator()(int64_t i) const { Row(index, i).write(0, 0); }

  RowIndex index;
};

// Of the first operand.
template <class Device>
void fill_with_zeros(const core::Rows& rows, Device& device) {
  device.launch(ForEach<WriteZero>{rows.across.size, {RowIndex(rows)}});
}

}  // namespace logaddexp::cuda::rows
