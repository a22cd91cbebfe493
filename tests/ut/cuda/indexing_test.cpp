// CUDA's index arithmetic, at sizes that the conformance suite cannot reach.

#include <gtest/gtest.h>

#include <limits>
#include <vector>

#include "core/pairwise.h"
#include "cuda/packet_kernel.h"
#include "ops/logaddexp2/formulas-inl.h"
#include "ut/cuda/host.h"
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

// The output is 2^33 elements that do not exist, but for the last block's.
TEST(CudaIndexing, TheLastBlockOfAHugeOutput) {
  using Work = cuda::Forward<ops::LogAddExp2, float, Mode::accurate>;
  constexpr int64_t kRows = int64_t{1} << 23;
  constexpr int64_t kColumns = 1024;
  const auto shaped = [](const Dims& shape) { return ConstView(nullptr, DType::float32, shape); };
  const core::Loops loops =
      core::make_loops(shaped({kRows, 1}), shaped(kColumns), shaped({kRows, kColumns}));
  ASSERT_FALSE(cuda::fits_32_bits(loops));
  std::vector<float> column(kRows, 0);
  std::vector<float> row(kColumns, 5);
  std::vector<float> last_row(kColumns);
  column.back() = 5;
  const uintptr_t out = reinterpret_cast<uintptr_t>(last_row.data()) - (kRows - 1) * kColumns * 4;
  core::Plan plan{};
  plan.data = {column.data(), row.data(), reinterpret_cast<float*>(out)};  // NOLINT
  const cuda::PacketKernel<Work, int64_t> kernel(cuda::Operands<Work>{plan}, loops);
  Host(true, false).run_block(kernel, kernel.blocks() - 1);
  EXPECT_EQ(last_row, std::vector<float>(kColumns, 6));
}

}  // namespace
}  // namespace logaddexp::test
