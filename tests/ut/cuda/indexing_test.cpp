// CUDA's index arithmetic, at sizes that the conformance suite cannot reach.

#include <gtest/gtest.h>

#include <limits>

#include "cuda/indexing.h"
#include "ut/layout.h"

namespace logaddexp::test {
namespace {

template <class Index>
void check_division() {
  Random random(12);
  constexpr int64_t kMost = std::numeric_limits<Index>::max();
  const auto any_size = [&] {
    return std::max<int64_t>(pick(random, 1, kMost) >> pick(random, 0, 8 * sizeof(Index) - 2), 1);
  };
  for (int trial = 0; trial < 100'000; ++trial) {
    const int64_t d = any_size();
    const int64_t multiple = std::max<int64_t>(any_size() / d, 1) * d;
    for (const int64_t n : {int64_t{0}, multiple - 1, multiple, kMost}) {
      ASSERT_EQ(cuda::Divisor<Index>(d).quotient(static_cast<Index>(n)), n / d) << n << " / " << d;
    }
  }
}

TEST(CudaIndexing, DivisionIsExact) {
  check_division<int32_t>();
  check_division<int64_t>();
}

}  // namespace
}  // namespace logaddexp::test
