// The logarithm of a row's sum of powers, log_base |sum of b base^a|, goes through stages until one
// can tell how it rounds. This file has what each stage is told about a call: the base, and its own
// error on rows of that length.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "math/base.h"
#include "math/format.h"
#include "ops/logsumexp/constants.h"

namespace logaddexp::ops::row {

// stages-inl.h has these. After them come those of exact.h.
enum class Stage {
  rough,  // doubles: the first for sums, up to float32
  fine,   // doubles: the first for scans, which have many more results to doubt
  table,  // a little beyond doubles: the next for sums, and their first in float64
  split,  // double-double
};

constexpr Stage next(Stage stage) { return stage == Stage::rough ? Stage::table : Stage::split; }

// Powers and logarithms are taken in base 2.
struct Radix {
  double log2_high;  // of the base
  double log2_low;
  double unit_high;  // log_base(2)
  double unit_low;
};

constexpr Radix radix_of(Base base) {
  if (base == Base::two) return {1, 0, 1, 0};
  return {Log2OfE::kHigh, Log2OfE::kLow, LnOf2::kHigh, LnOf2::kLow};
}

// With errors of 0, both ends of a bracket are its centre.
struct Setting {
  Radix radix;
  bool is_weighted = false;
  bool is_signed = false;  // or else a negative sum gives NaN
  double of_size = 0;      // the sum's error, over the size of its inexact part
  double floor = 0;        // on that error, unless the part is 0
  double of_term = 0;      // the logarithm's relative error
  double of_result = 0;    // room for the last roundings
};

// A scan renormalises its sums after this many steps.
inline constexpr int64_t kScanDepth = 16;

// How a sum was put together.
struct Effort {
  int64_t length;
  int64_t depth;   // the most terms added one after another, before their sum is renormalised
  int64_t merges;  // of such sums
  int64_t moves;   // of a shift, at most
};

// stages-inl.h derives the error of each part. A term is multiplied again whenever its sum's shift
// moves, or the sum joins another. The first at least halves it, so on average over the terms that
// happens log2(length) times, and 2100 more with weights, which have that range. 32 covers the
// joins.
inline Setting setting_of(Stage stage, Base base, bool is_weighted, DType out, Effort effort) {
  constexpr double kU = math::kUnit<double>;
  const bool is_split = stage == Stage::table || stage == Stage::split;
  const double fit = stage == Stage::rough ? RoughExp2::kExp2Error : FineExp2::kExp2Error;
  const double of_gap = is_split ? 0x1p-93 : 270 * kU;
  const double of_power = is_split ? 0x1p-95 + SplitExp2::kExp2Error : fit + 6 * kU;
  const auto depth = static_cast<double>(effort.depth);
  const double of_additions = is_split ? depth * (depth + 8) * kU * kU : depth * kU;
  const int64_t moves =
      std::bit_width(static_cast<uint64_t>(effort.length)) + (is_weighted ? 2132 : 32);
  const auto powers = static_cast<double>(1 + std::min(effort.moves, moves));
  // Unweighted, a term matters only if its gaps add up to no more than the lowest.
  double of_terms = is_weighted ? powers * (of_gap + of_power) : of_gap + powers * of_power;
  if (stage == Stage::table) of_terms += 0x1.8p-61 + TableExp2::kExp2Error;
  return {
      .radix = radix_of(base),
      .is_weighted = is_weighted,
      .of_size = 1.001 * (of_terms + of_additions + static_cast<double>(effort.merges) * 0x1p-96),
      .floor = 0x1p-830,
      .of_term = is_split ? 0x1p-90 + SplitLog2::kLog2Error : 8 * kU + FineAtanh::kAtanhError,
      .of_result = is_split && out == DType::float64 ? 0x1p-103 : 4 * kU};
}

// The relative error of a float64 entry of a matrix product.
inline constexpr double kProductTolerance = 0x1p-40;

// For a matrix product, whose values or whose shift are sums, rounded to double. Each is then off
// by u (|shift| + |gap|), and the shift is within the term of the result. float64 takes the centre,
// and products-inl.h says whether that is close enough.
inline Setting for_product(Setting setting, DType out) {
  constexpr double kU = math::kUnit<double>;
  if (out == DType::float64) return {setting.radix};
  setting.of_size += 1024 * kU;
  setting.of_term += 2 * kU;
  setting.of_result += 2 * kU;
  return setting;
}

// Plain doubles are no use where an operand has their range or their precision.
inline Stage first_stage(Stage plain, std::initializer_list<DType> types) {
  return std::ranges::count(types, DType::float64) != 0 ? next(plain) : plain;
}

// Turns a row's powers into its derivatives: base^(a - shift) factor / 2^exponent.
struct Normaliser {
  double shift;
  double exponent;
  double factor;
};

}  // namespace logaddexp::ops::row
