// Rows aimed at what is hard for a sum, and their results from MPFR.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string_view>
#include <vector>

#include "support/reference.h"

namespace reference {

struct Row {
  Row prefix(size_t size) const {
    return {{values.begin(), values.begin() + static_cast<ptrdiff_t>(size)}, {}, is_base2};
  }

  std::vector<double> values;
  std::vector<double> weights;  // none, or one for each value
  bool is_base2 = false;
  std::vector<double> addends = {};  // none, or one to add to each value, exactly
};

struct Signed {
  double value;
  double sign;
};

// The logarithm of the sum's magnitude, correctly rounded.
Signed rounded(const Format& format, const Row& row);

// The true result less `estimate`, where both are finite.
double error_of(const Row& row, double estimate);

// The sum itself times 2^scale, less those parts. Its terms are finite.
double sum_less(const Row& row, int scale, const std::vector<double>& parts);

// For a row with addends, and in base e: each term's share of the sum. Some term is finite, and
// none is above that.
std::vector<long double> shares(const Row& row);

// The logarithm of that sum, to about 2^-1400, rounded to float64.
double logarithm_of_product(const Row& row);

// The derivative by each weight. That by its value is the weight times this. The sum is finite and
// not 0.
std::vector<long double> slopes(const Row& row);

inline constexpr std::string_view kRowRegions[] = {
    "normal", "normalised", "dominant", "midpoint", "zero",     "ascending",
    "masked", "any",        "ties",     "special",  "weighted", "cancelling"};

// Of exactly that length. The last two regions have weights, and are in base e.
Row sample_row(const Format& format, std::string_view region, bool is_base2, size_t length,
               std::mt19937_64& random);

}  // namespace reference
