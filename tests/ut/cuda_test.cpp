// The CUDA kernels' own indexing and arithmetic, run on the host over the whole launch grid and
// compared with the CPU back end, which the other tests hold against MPFR.

#include "logaddexp/cuda.h"

#include <gmock/gmock.h>

#include <cstring>
#include <deque>
#include <memory>

#include "core/shape.h"
#include "cuda/backend.h"
#include "cuda/dispatch.h"
#include "ut/cases.h"
#include "ut/elements.h"
#include "ut/layouts.h"

namespace logaddexp::test {
namespace {

// Threads run forwards or backwards, so that a result that needs one more barrier comes out wrong.
class Host {
 public:
  explicit Host(int variant) : is_wide_(variant % 2 == 1), backwards_(variant / 2 % 2 == 1) {}

  bool is_wide() const { return is_wide_; }

  double* allocate(int64_t count) { return memory_.emplace_back(count, std::nan("")).data(); }

  template <class Kernel>
  void launch(const Kernel& kernel) {
    ASSERT_GE(kernel.blocks(), 1);
    for (int64_t block = 0; block < kernel.blocks(); ++block) {
      run_block(kernel, backwards_ ? kernel.blocks() - 1 - block : block);
    }
  }

  template <class Kernel>
  void run_block(const Kernel& kernel, int64_t block) const {
    typename Kernel::Shared shared;
    std::memset(static_cast<void*>(&shared), 0xff, sizeof shared);
    run_phases<0>(kernel, static_cast<uint32_t>(block), shared);
  }

 private:
  template <int kPhase, class Kernel>
  void run_phases(const Kernel& kernel, uint32_t block, typename Kernel::Shared& shared) const {
    for (uint32_t i = 0; i < cuda::kThreads; ++i) {
      kernel.template run<kPhase>({block, backwards_ ? cuda::kThreads - 1 - i : i}, shared);
    }
    if constexpr (kPhase + 1 < Kernel::kPhases) run_phases<kPhase + 1>(kernel, block, shared);
  }

  bool is_wide_;
  bool backwards_;
  std::deque<std::vector<double>> memory_;
};

template <class T>
class CudaOnHost : public testing::Test {
 protected:
  void check_pairs(const Pairs<T>& pairs, Base base) {
    const auto size = std::ssize(pairs.x);
    const Layout flat{size, 1, 0, size};
    for (const Mode mode : {Mode::accurate, Mode::fast}) {
      check_forward({flat, pairs.x}, {flat, pairs.y}, make(flat), base, mode);
    }
    check_backward(make(flat), {flat, pairs.x}, {flat, pairs.y}, base);
  }

  void check_forward(Tensor<T> x, Tensor<T> y, Tensor<T> out, Base base, Mode mode,
                     bool in_place = false) {
    Tensor<T> expected = out;
    run_on(cpu::default_isa(), (in_place ? expected : x).view(), y.view(), expected.view(), base,
           mode);
    Host host(variant_++);
    cuda::dispatch(core::make_plan((in_place ? out : x).view(), y.view(), out.view()), base, mode,
                   host);
    ASSERT_TRUE(out == expected);
  }

  // Sums may be added in another order. The terms here have few enough bits that they cannot round.
  void check_backward(Tensor<T> grad, Tensor<T> x, Tensor<T> y, Base base, int wanted = 3) {
    Tensor<T> actual[] = {make(random_layout(random_, x.layout.shape, false)),
                          make(random_layout(random_, y.layout.shape, false))};
    Tensor<T> expected[] = {actual[0], actual[1]};
    const auto plan = [&](Tensor<T>* gradients) {
      return core::make_backward_plan(
          grad.view(), x.view(), y.view(),
          (wanted & 1) != 0 ? std::optional(gradients[0].view()) : std::nullopt,
          (wanted & 2) != 0 ? std::optional(gradients[1].view()) : std::nullopt);
    };
    cpu::run(plan(expected), base, cpu::default_kernels());
    Host host(variant_++);
    cuda::dispatch(plan(actual), base, host);
    ASSERT_TRUE(actual[0] == expected[0]);
    ASSERT_TRUE(actual[1] == expected[1]);
  }

  void check_layouts(const Layout& x, const Layout& y, const Layout& out) {
    SCOPED_TRACE(describe(x) + describe(y) + describe(out));
    const Base base = pick(random_, 0, 1) == 0 ? Base::e : Base::two;
    const Pairs<T> hard = sample<T>(samples::Region::cancelling, base, 2, random_());
    check_forward(make(x, hard.x), make(y, hard.y), make(out, hard.x), base,
                  pick(random_, 0, 2) == 0 ? Mode::fast : Mode::accurate, pick(random_, 0, 3) == 0);
    // Weights of 0, 1/2 and 1.
    const std::vector<T> far_apart{nearest<T>(-5000), nearest<T>(0), nearest<T>(5000)};
    check_backward(make(out), make(x, far_apart), make(y, far_apart), base,
                   static_cast<int>(pick(random_, 1, 3)));
  }

  Tensor<T> make(const Layout& layout,
                 const std::vector<T>& choices = {nearest<T>(-2), nearest<T>(1), nearest<T>(3)}) {
    Tensor<T> tensor{layout, std::vector<T>(layout.storage_size)};
    for (T& value : tensor.values) value = choices[random_() % choices.size()];
    return tensor;
  }

  Random random_{11 + sizeof(T)};

 private:
  int variant_ = 0;
};

TYPED_TEST_SUITE(CudaOnHost, AllTypes);

TYPED_TEST(CudaOnHost, TableRowsAndSampledPairs) {
  for (const auto& [base, table] : read_cases<TypeParam>()) {
    this->check_pairs(table.pairs, base);
    for (const auto& [name, region] : samples::kRegions) {
      this->check_pairs(sample<TypeParam>(region, base, 3000, 1), base);
    }
  }
}

TYPED_TEST(CudaOnHost, EveryStartAndTail) {
  for (int64_t start = 0; start < 8; ++start) {
    for (const int64_t length : {1, 2, 3, 7, 8, 9, 17, 511, 512, 1024, 1025, 2047, 2048, 2049}) {
      const Layout shifted{length, 1, start, length + 8};
      this->check_layouts(shifted, dense_layout(length), shifted);
    }
  }
}

TYPED_TEST(CudaOnHost, RowsColumnsAndTransposes) {
  for (const auto& [m, n] : {std::pair{700, 3}, {3, 700}, {16, 16}, {65, 129}, {33'000, 2}}) {
    const Layout matrix = dense_layout({m, n});
    this->check_layouts(dense_layout(n), matrix, matrix);
    this->check_layouts(dense_layout({m, 1}), dense_layout(n), matrix);
    this->check_layouts(matrix, dense_layout({}), matrix);
    this->check_layouts(transposed_layout(m, n), matrix, matrix);
    this->check_layouts(matrix, transposed_layout(m, n), transposed_layout(m, n));
  }
}

TYPED_TEST(CudaOnHost, RandomLayouts) {
  for (int trial = 0; trial < 400 && !this->HasFailure(); ++trial) {
    const Dims whole = random_shape(this->random_, trial % 8 == 0 ? 60'000 : 3000);
    const auto [x, y] = random_operand_shapes(this->random_, whole);
    this->check_layouts(random_layout(this->random_, x, true),
                        random_layout(this->random_, y, true),
                        random_layout(this->random_, whole, false));
  }
}

TYPED_TEST(CudaOnHost, ASumOfNoTermsIsZero) {
  const Layout empty{{0, 5}, {5, 1}, 0, 1};
  this->check_backward(this->make(empty), this->make(dense_layout(5)), this->make(empty), Base::e,
                       1);
}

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
  using Op = cuda::Forward<float, Base::two, Mode::accurate>;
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
  const cuda::PacketKernel<Op, int64_t> kernel(
      {{column.data(), row.data(), reinterpret_cast<float*>(out)}}, loops);  // NOLINT
  Host(0).run_block(kernel, kernel.blocks() - 1);
  EXPECT_EQ(last_row, std::vector<float>(kColumns, 6));
}

TEST(CudaApi, WithoutAGpuOrOnHostMemoryItIsAClearError) {
  std::vector<float> values(4, 1);
  const char* const cause = cuda::is_available() ? "ordinary host memory"
                            : cuda::is_built()   ? "CUDA could not find a GPU"
                                                 : "no CUDA back end";
  const auto names_the_cause = testing::ThrowsMessage<Error>(testing::HasSubstr(cause));
  std::vector<float> out(4, 7);
  EXPECT_THAT([&] { cuda::logaddexp(values, values, out, nullptr); }, names_the_cause);
  EXPECT_THAT(
      [&] { cuda::logaddexp2_backward(values, values, values, out, std::nullopt, nullptr); },
      names_the_cause);
  EXPECT_EQ(out, std::vector<float>(4, 7));
}

}  // namespace
}  // namespace logaddexp::test
