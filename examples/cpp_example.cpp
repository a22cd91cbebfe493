// The C++ interface: one pair, whole arrays, and broadcasting.
#include <array>
#include <cstdio>

#include "logaddexp/logaddexp.h"

int main() try {
  std::printf("one pair:  %.17g\n", logaddexp::logaddexp(0.0, -20.0));

  const std::array<double, 2> x = {0, 1000};
  const std::array<double, 2> y = {-1, 1000};
  std::array<double, 2> sums{};
  logaddexp::logaddexp(x, y, sums);
  std::printf("arrays:    %g %g\n", sums[0], sums[1]);

  std::array<double, 4> table{};
  logaddexp::logaddexp({x.data(), {2, 1}}, y, {table.data(), {2, 2}});
  std::printf("broadcast: %g %g; %g %g\n", table[0], table[1], table[2], table[3]);
} catch (const logaddexp::Error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
