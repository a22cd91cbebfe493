// The precise stage in one thread, for a row without weights whose result is near 0.
#pragma once

#include "cuda/row.h"
#include "ops/rows/precise-inl.h"

namespace logaddexp::cuda::rows {

inline constexpr Setting kPreciseInFloat64 =
    setting_of(Stage::precise, Base::e, false, DType::float64, {1, 1, 0, 0});
inline constexpr Setting kPreciseInFloat32 =
    setting_of(Stage::precise, Base::e, false, DType::float32, {1, 1, 0, 0});

// It is advanced only as far as it is asked, so a scan takes linear time.
class PrecisePrefix {
 public:
  LOGADDEXP_RARE Bracket<double> up_to(const Row& row, int64_t end) {
    constexpr Setting kWide = kPreciseInFloat64;  // device code cannot refer to the host's
    constexpr Setting kNarrow = kPreciseInFloat32;
    Setting setting = row.precision().bits == 53 ? kWide : kNarrow;
    for (; next_ < end; ++next_) {
      if (row.weight(next_) == 0) continue;
      sum_ =
          Precise::add(sum_, Precise::term(row.value(next_), row.low(next_), 0.0, setting.radix));
      sum_.rest = renormalised(sum_.rest);
    }
    setting.of_size += static_cast<double>(end) * kErrorOfPreciseMerge;
    double sign = 1;
    return Precise::bracket(sum_, setting, sign);
  }

 private:
  PreciseSum<double> sum_ = Precise::empty(0.0);
  int64_t next_ = 0;
};

}  // namespace logaddexp::cuda::rows
