#pragma once

#include "core/rows.h"
#include "ops/rows/setting.h"

namespace logaddexp::ops::row {

// What a formula of map-inl.h is told.
struct MapSetting {
  MapSetting(const core::Rows& rows, const Setting& of_sum)
      : sum(of_sum),
        length(static_cast<double>(rows.along.size)),
        temperature(rows.call->options.temperature),
        values(rows.dtype[core::kValues]),
        result(rows.dtype[rows.result]) {}

  Setting sum;
  double length;
  double temperature;
  DType values;
  DType result;
};

}  // namespace logaddexp::ops::row
