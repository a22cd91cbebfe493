// log_softmax, softmax, entropy and KL divergence from MPFR, and rows that are hard for them.
#pragma once

#include <array>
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

// These are also for rows without NaN. The divergence's gradients, in p and then in q, are for
// one that is finite.
long double entropy(const Logits& row);
std::vector<Gradient> entropy_gradients(const Logits& row);
long double kl(const Logits& p, const Logits& q);
std::array<std::vector<Gradient>, 2> kl_gradients(const Logits& p, const Logits& q);

// Replaces the last few values of a finite row. Each brings the first result nearer to a midpoint.
void aim_softmax(const Format& format, Logits& row, bool is_log, std::mt19937_64& random);

}  // namespace reference
