// What each instruction set provides for an operation of ops/rows/summary-inl.h.
#pragma once

#include <algorithm>
#include <span>

#include "cpu/rows/list_row.h"
#include "cpu/rows/map_kernels.h"
#include "ops/rows/summary.h"

namespace logaddexp::cpu::rows {

// Term i of a block joins sum i % kSums, and those are added as a tree. The order is the same for
// any width of vectors, so the totals are too.
inline constexpr int64_t kSums = 32;
inline constexpr int64_t kDepthOfBlock = kLongestRun / kSums + 5;

// For a forward stage that adds its terms in that order.
inline MapSetting summary_setting(const core::Lists& rows, Stage stage) {
  const int64_t length = rows.along.size;
  const ops::row::Effort effort{length, kDepthOfBlock, (length + kLongestRun - 1) / kLongestRun, 0};
  MapSetting setting(rows, setting_of(stage, Base::e, false, rows.dtype[rows.result], effort));
  setting.length = std::max(setting.length, 1.0);  // the bounds take its logarithm
  return setting;
}

// Where the kernel should prefetch from, an element for each of its own. It may lie past the array.
struct Ahead {
  intptr_t first;
  int64_t bytes;
};

// Consecutive terms of a row and of its other row: floats or doubles, as the kernel takes them.
// They are padded with -inf to a multiple of kSums.
struct Stretch {
  const void* values[2];
  Ahead ahead[2];
  int64_t size;
};

// Where the gradients of a Stretch go, with its type and padding.
struct Places {
  void* gradients[2];
  Ahead ahead[2];
};

struct Total {
  double high;
  double low;
};

struct SummaryStage {
  Stage stage;
  bool takes_floats;
  void (*construct)(const MapSetting&, FormulaBytes&);
  // By whether a term may equal its shift.
  void (*add[2])(const void* formula, const Stretch&, const double* shifts, Total*);
  // Saves the summary in `members`. With a row, it also writes that, and returns whether it is
  // sure.
  bool (*finish)(const void* formula, const Total*, const double* shifts, double* members,
                 const ListRow* row, bool is_final);
};

struct GradientStage {
  bool takes_floats;
  void (*construct)(const MapSetting&, FormulaBytes&);
  bool (*prepare)(const void* formula, const double* members, const ops::row::Cotangents&,
                  double* factors);
  void (*map)(const void* formula, const Stretch&, const double* factors, const Places&);
  double (*map_one)(const void* formula, double x, double own, const double* factors);
};

struct SummaryKernels {
  // NaN aside.
  ByType<double(const void* values, int64_t size)> largest;
  // These two take the 16-bit types, and round ties to even.
  ByType<void(const void* from, float* to, int64_t size)> to_floats;
  ByType<void(const float* from, void* to, int64_t size)> from_floats;

  std::span<const SummaryStage> (*stages)(const core::Signature& op, bool is_wide,
                                          bool has_row_output);
  std::span<const GradientStage> (*gradient_stages)(const core::Signature& op, bool is_wide);
};

const SummaryKernels& summary_kernels_of(Isa isa);

}  // namespace logaddexp::cpu::rows
