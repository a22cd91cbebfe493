// What the back ends need to know about a call before they choose formulas of summary-inl.h.
#pragma once

#include <cstddef>

#include "core/lists.h"

namespace logaddexp::ops::row {

// The most that a formula has of each.
inline constexpr size_t kMostTotals = 7;
inline constexpr size_t kMostSaved = 8;
inline constexpr size_t kMostFactors = 9;

struct Cotangents {
  double of_largest;  // of the indices that pick a largest value
  double of_others;
  double of_row;  // of the row's own output
};

// An extreme temperature magnifies probabilities that the narrow stages drop.
inline bool needs_wide_stages(const core::Lists& rows) {
  const double temperature = rows.call->options.temperature;
  return rows.has_float64 || temperature <= 0x1p-60 || temperature >= 0x1p60;
}

}  // namespace logaddexp::ops::row
