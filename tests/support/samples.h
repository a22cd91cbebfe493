// Seeded pairs of inputs, aimed at the places where an operation goes wrong.
#pragma once

#include <cstdint>
#include <random>

#include "support/reference.h"

namespace samples {

enum class Region {
  normal,      // standard normal
  any_bits,    // every bit pattern alike, NaN and infinity included
  special,     // zeros, infinities, NaN and the ends of the range, with each other
  wide,        // an operand of any size, and a gap of any size that can matter
  close,       // equal, or a few ULP apart
  comparable,  // a small gap and a result that is mostly term, whose errors then count in full
  cancelling,  // a result near 0, such as from log p and log(1 - p), for p of any size
  midpoint,    // the term takes the larger operand next to a rounding midpoint
  subnormal,   // results around the smallest normal number and below it
  reduction,   // gaps where an argument reduction changes its multiple
  pieces,      // gaps at the edges of the shortcut's pieces, where its error is largest
  steps,       // halfway between two entries of the tabulated stages' powers or reciprocals
};

struct NamedRegion {
  const char* name;
  Region region;
};

inline constexpr NamedRegion kRegions[] = {
    {"normal", Region::normal},       {"any-bits", Region::any_bits},
    {"special", Region::special},     {"wide", Region::wide},
    {"close", Region::close},         {"cancelling", Region::cancelling},
    {"midpoint", Region::midpoint},   {"subnormal", Region::subnormal},
    {"reduction", Region::reduction}, {"comparable", Region::comparable},
    {"pieces", Region::pieces},       {"steps", Region::steps},
};

// Bit patterns.
struct Pair {
  uint64_t x;
  uint64_t y;
};

class Sampler {
 public:
  Sampler(const reference::Format& format, reference::Op op, uint64_t seed);

  // For a difference the aimed regions put the larger operand first.
  Pair next(Region region);

 private:
  Pair ordered(Region region);
  Pair rounded(double x, double y) const;
  uint64_t special();
  double uniform(double from, double to);
  double any_size(double lowest_exponent, double highest_exponent);
  double partner(double larger, double term) const;

  reference::Format format_;
  bool subtracts_;
  double ln_base_;
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
};

}  // namespace samples
