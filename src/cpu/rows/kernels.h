// What each instruction set provides for sums and scans. The arithmetic works on panels of doubles,
// so it is compiled once for every type. Like the pairwise kernels, these hold no state.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/simd/isa.h"
#include "logaddexp/types.h"
#include "ops/rows/setting.h"

namespace logaddexp::cpu::rows {

using ops::row::Setting;
using ops::row::Stage;

inline constexpr int64_t kMostLanes = 128;    // rows side by side
inline constexpr int64_t kFewTerms = 32;      // for which a plain loop beats the packs
inline constexpr int64_t kLongestRun = 2048;  // terms of one row at a time

// `steps` terms of each of `width` rows, with the rows side by side. The width is 1, or a multiple
// of the kernels' granule.
struct Extents {
  int64_t steps;
  int64_t width;

  int64_t size() const { return steps * width; }
};

// A few doubles for each row of a batch, as an array for each member.
struct PerRow {
  double* member(int64_t i) const { return first + i * capacity; }
  PerRow from(int64_t lane) const { return {first + lane, capacity}; }

  double* first;
  int64_t capacity;
};

// Each row's ops::row::Sum, or its PreciseSum.
struct Sums : PerRow {
  static constexpr int64_t kMembers = 6;

  Sums(double* members, int64_t lanes) : PerRow() {
    first = members;
    capacity = lanes;
  }
  Sums from(int64_t lane) const { return {first + lane, capacity}; }

  // Makes each a single term.
  void fill(int64_t lanes, double value, double lead) const {
    for (int64_t i = 0; i < kMembers; ++i)
      std::fill_n(member(i), lanes, i == 0 ? value : i == 1 ? lead : 0);
  }

  void copy(Sums from, int64_t lanes) const {
    for (int64_t i = 0; i < kMembers; ++i) std::copy_n(from.member(i), lanes, member(i));
  }
};

// Where terms go: in place of the sums if they are the first, and otherwise on top of them.
struct Target {
  Sums sums;
  bool is_first;
  const Setting& setting;
};

inline constexpr int64_t kScanPanelSize =
    512;  // four panels, and their copies, fit a small L1 cache

// A scan's panels. The shifts have one more step, in front, and `low` follows them in memory.
struct ScanPanels {
  double* values;
  double* shifts;
  double* high;
  double* low;
};

template <class Function>
using ByType = std::array<Function*, 4>;

// Terms of one row, in any memory. Only float64 takes weights. In the precise stage, those of a
// setting without weights are what the values lost in rounding.
using AddRun = void(const void* values, const double* weights, int64_t size, const Target&);

struct StageKernels {
  ByType<AddRun> add_run;  // may be null, but for float64
  void (*add_panel)(const double* values, const double* weights, Extents, const Target&);
  void (*merge)(Sums into, Sums from, int64_t lanes, const Setting&);
  void (*bracket)(Sums, int64_t lanes, const Setting&, double* first, double* second, double* sign);
  // Advances the sums. The ends of the brackets replace `values` and `high`.
  void (*scan)(const ScanPanels&, Extents, Sums, const Setting&);
};

// Those of its derivatives.
struct SweepPanels {
  double* values;  // and then the sums
  double* shifts;
  double* kept;
  double* added;
};

inline constexpr int64_t kDeepestProduct = 256;  // rows of y in the cache at a time

// c = x y, where y and c have consecutive columns, and a multiple of the granule.
struct Multiplication {
  const double* x;
  int64_t x_row;
  int64_t x_column;
  const double* y;
  int64_t y_row;
  double* c;
  int64_t c_row;
  int64_t rows;
  int64_t depth;
  int64_t columns;
  int64_t group = kDeepestProduct;  // terms that are added before they join the others; a divisor
};

// One row of a matrix product, whose sums are over e^(shift + shifts[j]).
struct ProductRow {
  double* sums;
  double shift;
  const double* shifts;
  int64_t size;
};

// A sum needs no power below 2^-500, and then the product of two is a normal number. Gradients need
// every power whose share of a sum can be represented, and the precise ones are scaled for that.
struct Powers {
  static constexpr int kScale = 480;

  // What stands for 1 is the inverse of this.
  double unit() const { return is_precise && is_backward ? math::kPowerOfTwo<double, -kScale> : 1; }

  bool is_precise;
  bool is_backward;
};

// For each value of a line, e^value = (high + low) 2^exponent.
struct PrecisePowers {
  const double* high;
  const double* low;
  const double* exponent;
};

inline constexpr double kDominantTerm = -0.5;  // a sum near 1 has at most one term from here up
inline constexpr int kPreciseScale = 400;      // 2^this keeps all parts of a tiny sum normal

// Sizes are multiples of the granule, but for a ProductRow's. A shift is +inf if it met a NaN.
struct ProductKernels {
  double (*largest)(const double* values, int64_t size);
  void (*raise)(const double* values, int64_t size, double* largest);
  // In place, with the one shift or with each column's own.
  void (*exponentiate)(double* values, int64_t size, double shift, const double* shifts, Powers);
  void (*multiply)(const Multiplication&);
  // Sums that are too small to trust, or special, get ends that differ.
  void (*bracket)(const ProductRow&, const Setting&, bool is_precise, double* first,
                  double* second);
  // The float64 entries. Such sums get NaN, and so do entries that are too near 0 for a sum with a
  // relative error of `roundings` u.
  void (*logarithms)(const ProductRow&, double roundings, double* entries);
  // The sums become grad / sum where they can be trusted, and `grad` 0; elsewhere the sums become
  // 0. Returns whether any of `grad` is left.
  bool (*divide)(const ProductRow&, Powers, double* grad);
  // Returns how many of the totals are above -inf, counting NaN.
  int64_t (*add)(const double* a, const double* b, int64_t size, double* totals);
  // The same totals, less the largest if that is so far from 0 that rounding would blur their gaps.
  void (*centre)(const double* a, const double* b, int64_t size, bool is_precise, double* totals);
  // Replaces the terms of one sum with their shares of `grad`.
  void (*share_out)(double* terms, int64_t length, Sums, double grad, bool is_precise);
  void (*split_powers)(const double* values, int64_t size, double* high, double* low,
                       double* exponents);
  // The sum of the products whose terms are not dominant, times 2^kPreciseScale, in three parts. It
  // takes up to kLongestRun terms.
  std::array<double, 3> (*precise_dot)(const PrecisePowers& a, const PrecisePowers& b,
                                       const double* terms, int64_t first, int64_t end);
};

struct Kernels {
  const StageKernels& of(Stage stage) const { return stages[static_cast<size_t>(stage)]; }

  int64_t padded(int64_t lanes) const { return (lanes + granule - 1) / granule * granule; }

  int64_t granule;  // lanes
  int64_t depth;    // as in ops::row::Effort
  std::array<StageKernels, 5> stages;
  // The first stage for a narrow type and for float64, on up to kFewTerms values that -inf pads
  // to whole vectors.
  std::array<double, 2> (*few_terms[2])(const double* values, int64_t size, Base);
  ByType<AddRun> add_run_fast;  // to a sum of Stage::fine, or of Stage::split in float64

  ByType<void(const void* from, int64_t from_row, double* to, int64_t to_row, int64_t rows,
              int64_t columns)>
      widen;
  ByType<void(const double* from, void* to, int64_t size)> narrow;
  void (*drop)(double* values, const double* weights, int64_t size);
  // Leaves the sums in `values`, and if asked what they lost in rounding in `addends`.
  void (*add_addends)(double* values, double* addends, int64_t size, bool keeps_lows);
  // Makes both ends of a bracket the result that an earlier stage wrote, unless that is NaN.
  void (*keep_settled)(const double* results, double* first, double* second, int64_t size);

  // Each step of a scan, given the shifts and sums before the panel, which it advances.
  void (*sweep)(const SweepPanels&, Extents, double* shifts, double* sums, bool is_precise);
  // Multiply by the scan's Jacobian, or from the end by its transpose, in place.
  void (*push_forward)(const SweepPanels&, Extents, double* vector, double* carry);
  void (*pull_back)(const SweepPanels&, Extents, double* vector, double* carry);
  bool (*has_large)(const double* vector, int64_t size);  // an element that needs Parts

  ProductKernels product;
};

const Kernels& kernels_of(Isa isa);

}  // namespace logaddexp::cpu::rows
