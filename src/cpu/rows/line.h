// A single sum whose terms a caller hands over in doubles. It needs no plan and no workspace.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/rows/kernels.h"

namespace logaddexp::cpu::rows {

struct Line {
  Line from(int64_t first) const { return {values + first, others ? others + first : nullptr}; }

  const double* values;
  const double* others = nullptr;  // as AddRun takes them
};

struct Ends {
  double first;
  double second;
  double sign;
};

struct LineSum {
  static constexpr int64_t kBlock = 256;

  // fetch(first, count) gives a Line of up to kBlock terms. The ends are those of the magnitude.
  template <class Fetch>
  Ends bracket(Stage stage, const Fetch& fetch) const {
    const int64_t merges = size / kBlock;
    Setting setting =
        setting_of(stage, base, is_weighted, type, {size, kernels.depth, merges, merges});
    setting.is_signed = true;
    double members[Sums::kMembers];
    for (int64_t i = 0; i < size; i += kBlock) {
      const int64_t count = std::min(kBlock, size - i);
      const Line line = fetch(i, count);
      kernels.of(stage).add_run[static_cast<size_t>(DType::float64)](
          line.values, line.others, count, {{members, 1}, i == 0, setting});
    }
    Ends ends{};
    kernels.of(stage).bracket({members, 1}, 1, setting, &ends.first, &ends.second, &ends.sign);
    return ends;
  }

  const Kernels& kernels;
  int64_t size;  // at least 1
  DType type;    // of the result
  Base base = Base::e;
  bool is_weighted = false;
};

}  // namespace logaddexp::cpu::rows
