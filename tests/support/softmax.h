// log_softmax and softmax from MPFR, and rows that are hard for them.
#pragma once

#include <random>
#include <vector>

#include "support/reference.h"

namespace reference {

struct Logits {
  std::vector<double> values;
  double temperature = 1;
};

// Correctly rounded.
std::vector<double> softmax(const Format& format, const Logits& row, bool is_log);

// A gradient, and what it would be if nothing cancelled. For a row without NaN.
struct Gradient {
  long double value;
  long double size;
};
std::vector<Gradient> softmax_gradients(const Logits& row, const std::vector<double>& cotangents,
                                        bool is_log);

// Replaces the last few values of a finite row. Each brings the first result nearer to a midpoint.
void aim_softmax(const Format& format, Logits& row, bool is_log, std::mt19937_64& random);

}  // namespace reference
