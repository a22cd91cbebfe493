// The logarithm of a row's sum of powers, log_base |sum of b base^a|, goes through stages until one
// can tell how it rounds. This file has what each stage is told about a call: the base, and its own
// error on rows of that length.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/base.h"
#include "math/format.h"
#include "ops/rows/constants.h"

namespace logaddexp::ops::row {

// stages-inl.h and precise-inl.h have these. After them come those of exact.h.
enum class Stage {
  rough,    // doubles: the first for sums, up to float32
  fine,     // doubles: the first for scans, which have many more results to doubt
  table,    // a little beyond doubles: the next for sums, and their first in float64
  split,    // double-double: the first for scans in float64, and for their short sums
  precise,  // three doubles: the last, for sums that cancel
};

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
  bool is_signed = false;      // or else a negative sum gives NaN
  double of_size = 0;          // the sum's error, over the size of its inexact part
  double floor = 0;            // on that error, unless the part is 0
  double of_term = 0;          // the logarithm's relative error
  double of_result = 0;        // room for the last roundings
  bool rounds_to_odd = false;  // the ends, which then need no room for a narrower type

  // For `fast`, which takes the centre.
  constexpr Setting without_errors() const { return {radix, is_weighted}; }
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

// The parts of a stage's error. stages-inl.h derives each where it arises.
struct StageErrors {
  double of_gap;    // a power's relative error at the lowest gap, from rounding that gap
  double of_power;  // the rest of the relative error of a power that merges sums
  double of_table;  // what the table adds to that, in a term's own power
  double of_logarithm;
};

inline constexpr int kLowestPlainPower = 255;  // 2^-this is far below every float32

constexpr StageErrors errors_of(Stage stage) {
  constexpr double kU = math::kUnit<double>;
  constexpr double kOfPlainGap = 1.5 * kLowestPlainPower * LnOf2::kHigh * kU;
  constexpr double kOfPlainLog = 8 * kU + FineAtanh::kAtanhError;  // 5.2 u, and the result's 1
  if (stage == Stage::rough) return {kOfPlainGap, RoughExp2::kExp2Error + 6 * kU, 0, kOfPlainLog};
  if (stage == Stage::fine) return {kOfPlainGap, FineExp2::kExp2Error + 6 * kU, 0, kOfPlainLog};
  return {0x1p-93, 0x1p-95 + SplitExp2::kExp2Error,
          stage == Stage::table ? 0x1.8p-61 + TableExp2::kExp2Error : 0,
          0x1p-90 + SplitLog2::kLog2Error};
}

// How many powers multiply a term, on average over the terms by their sizes. There is its own, and
// one more each time that its sum's shift moves or the sum joins another. A move at least halves
// the term, so there are log2(length) of those, plus the binades that weights can span.
constexpr double powers_in_a_term(bool is_weighted, Effort effort) {
  constexpr int64_t kJoins = 32;  // in which the shift stays: more than the levels of any back end
  constexpr int64_t kBinadesOfWeights = 1024 + 1074 + 2;
  const int64_t moves = std::bit_width(static_cast<uint64_t>(effort.length)) + kJoins +
                        (is_weighted ? kBinadesOfWeights : 0);
  return static_cast<double>(1 + std::min(effort.moves, moves));
}

inline constexpr double kErrorOfPreciseMerge = 0x1p-150;  // of two sums that are renormalised
inline constexpr double kErrorOfMerge = 0x1p-96;          // in the other stages

// The precise stage's sums are scaled by 2^this, so a power of 2^-1200 has three normal parts.
inline constexpr int kPreciseBinades = 400;

// A term has an error of 2^-135, and a low part under 2^-86. Its lanes are half as many as those of
// the other stages. Each addition rounds the sum's low part, and its own smaller parts add as much.
constexpr double precise_error(Effort effort) {
  constexpr double kU = math::kUnit<double>;
  const auto depth = static_cast<double>(2 * effort.depth + 2);
  return 0x1p-135 + 2 * depth * kU * (0x1p-86 + depth * depth * kU * kU) +
         static_cast<double>(effort.merges) * kErrorOfPreciseMerge;
}

// In the other stages the sum's error, relative to its size, is the total of these:
//   the gaps        once, since a term matters only if its gaps add up to no more than the lowest.
//                   With weights any term may matter, so once for each power
//   the powers      once for each
//   the additions   u for each in a chain, in doubles. In double-double the low part grows by u and
//                   errs by u of itself, which makes depth^2 u^2, and each term's own adds 8 u^2
//   the merges      2^-96 each
// The factor 1.001 covers the products of those errors.
constexpr Setting setting_of(Stage stage, Base base, bool is_weighted, DType out, Effort effort) {
  constexpr double kU = math::kUnit<double>;
  const bool is_split = stage >= Stage::table;
  const StageErrors errors = errors_of(stage);
  const double powers = powers_in_a_term(is_weighted, effort);
  const double of_terms =
      (is_weighted ? powers : 1) * errors.of_gap + powers * errors.of_power + errors.of_table;
  const auto depth = static_cast<double>(effort.depth);
  const double of_additions = is_split ? depth * (depth + 8) * kU * kU : depth * kU;
  const double of_size =
      of_terms + of_additions + static_cast<double>(effort.merges) * kErrorOfMerge;
  return {.radix = radix_of(base),
          .is_weighted = is_weighted,
          .of_size = 1.001 * (stage == Stage::precise ? precise_error(effort) : of_size),
          // 2^63 powers that became 0 at 2^-800; or were rounded up to 2^-900, and met moves by 1.
          .floor = stage == Stage::precise ? 0x1p-737 : 0x1p-830,
          .of_term = errors.of_logarithm,
          .of_result =
              stage == Stage::precise || (is_split && out == DType::float64) ? 0x1p-103 : 4 * kU,
          .rounds_to_odd = stage == Stage::precise && out != DType::float64};
}

// The relative error of a float64 entry of a matrix product.
inline constexpr double kProductTolerance = 0x1p-40;

// For a matrix product, whose values or whose shift are sums, rounded to double. Each is then off
// by u (|shift| + |gap|), and the shift is within the term of the result. float64 takes the centre,
// and products-inl.h says whether that is close enough.
inline Setting for_product(Setting setting, DType out) {
  constexpr double kU = math::kUnit<double>;
  if (out == DType::float64) return setting.without_errors();
  setting.of_size += 1024 * kU;
  setting.of_term += 2 * kU;
  setting.of_result += 2 * kU;
  return setting;
}

// Turns a row's powers into its derivatives: base^(a - shift) factor / 2^exponent.
template <class V>
struct Normaliser {
  V shift;
  V exponent;
  V factor;
};

}  // namespace logaddexp::ops::row
