// Prints a hash of the results for every y and every step-th x, so that two instruction sets can be
// compared where one is too slow to judge. Then prints the instruction set.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "logaddexp/logaddexp.h"

namespace lae = logaddexp;

int main(int count, char** words) {
  const int step = count == 4 ? std::atoi(words[3]) : 0;
  if (step < 1) {
    std::fputs("usage: digest <float16|bfloat16> <e|2> <step>\n", stderr);
    return EXIT_FAILURE;
  }
  const bool is_float16 = std::string(words[1]) == "float16";
  const lae::DType type = is_float16 ? lae::DType::float16 : lae::DType::bfloat16;
  const uint16_t infinity = is_float16 ? 0x7c00 : 0x7f80;
  constexpr int kValues = 1 << 16;
  std::vector<uint16_t> values(kValues);
  std::vector<uint16_t> results(kValues);
  std::iota(values.begin(), values.end(), 0);
  uint64_t hash = 0;
  for (int i = 0; i < kValues; i += step) {
    const lae::ConstView x(&values[i], type, {});
    const lae::ConstView y(values.data(), type, kValues);
    const lae::View out(results.data(), type, kValues);
    std::string(words[2]) == "e" ? lae::logaddexp(x, y, out) : lae::logaddexp2(x, y, out);
    // Which NaN comes out is not specified.
    for (uint16_t& bits : results) bits = (bits & 0x7fff) > infinity ? 0x7fff : bits;
    const std::string_view bytes(reinterpret_cast<const char*>(results.data()), 2 * results.size());
    hash = 31 * hash + std::hash<std::string_view>()(bytes);
  }
  std::printf("%s %s %016lx %s\n", words[1], words[2], hash, lae::isa());
}
