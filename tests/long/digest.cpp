// For each operation, prints hashes of the 16-bit results for every y and every step-th x, then the
// instruction set. So two of those can be compared where one is too slow to judge.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string_view>
#include <vector>

#include "logaddexp/logaddexp.h"
#include "ops/all.h"

namespace lae = logaddexp;

namespace {

using Function = void(const lae::ConstView&, const lae::ConstView&, const lae::View&, lae::Mode);

uint64_t digest(Function* function, lae::DType type, int step) {
  const uint16_t infinity = type == lae::DType::float16 ? 0x7c00 : 0x7f80;
  constexpr int kValues = 1 << 16;
  std::vector<uint16_t> values(kValues);
  std::vector<uint16_t> results(kValues);
  std::iota(values.begin(), values.end(), 0);
  uint64_t hash = 0;
  for (int i = 0; i < kValues; i += step) {
    function({&values[i], type, {}}, {values.data(), type, kValues},
             {results.data(), type, kValues}, lae::Mode::accurate);
    // Which NaN comes out is not specified.
    for (uint16_t& bits : results) bits = (bits & 0x7fff) > infinity ? 0x7fff : bits;
    const std::string_view bytes(reinterpret_cast<const char*>(results.data()), 2 * results.size());
    hash = 31 * hash + std::hash<std::string_view>()(bytes);
  }
  return hash;
}

void print(const char* name, Function* function, int step) {
  std::printf("%s float16 %016lx bfloat16 %016lx %s\n", name,
              digest(function, lae::DType::float16, step),
              digest(function, lae::DType::bfloat16, step), lae::isa());
}

}  // namespace

int main(int count, char** words) {
  const int step = count == 2 ? std::atoi(words[1]) : 0;
  if (step < 1) {
    std::fputs("usage: digest <step>\n", stderr);
    return EXIT_FAILURE;
  }
#define LOGADDEXP_PRINT(name, Op) print(#name, lae::name, step);
  LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_PRINT)
}
