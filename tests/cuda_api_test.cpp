// Every function of logaddexp/cuda.h on the runner, against the CPU. The runner throws if a call
// waits or copies, so these also show that a graph can capture each.

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "logaddexp/cuda.h"
#include "logaddexp/logaddexp.h"
#include "ptx/runtime.h"

extern "C" int cudaStreamSynchronize(void* stream);

namespace logaddexp {
namespace {

// All are matrices of one shape, but for a column and the matrix's transpose.
struct Operands {
  ConstView x;
  ConstView y;
  ConstView column;
  ConstView y_transposed;
  ConstView square;  // with a row and a column for each row of x
  View out;
  View out_column;
  View out_square;
};

struct Function {
  const char* name;
  float tolerance;  // of the largest result, where sums have another order than the CPU's
  void (*on_cpu)(const Operands&);
  void (*on_gpu)(const Operands&, cuda::Stream, cuda::Workspace);
};

constexpr int64_t kTokens[] = {5, 1};
const ConstView kIndex(kTokens, DType::int64, {2, 1});

constexpr auto kNone = std::nullopt;
constexpr float kExact = 0;
constexpr float kSummed = 1e-6F;

#define LOGADDEXP_UNWRAP(...) __VA_ARGS__
#define LOGADDEXP_FUNCTION(tolerance, name, operands, ...)                                  \
  Function {                                                                                \
#name #operands, tolerance, [](const Operands& o) { name operands; },                     \
        [](const Operands& o, cuda::Stream stream, [[maybe_unused]] cuda::Workspace scratch) { \
          cuda::name(LOGADDEXP_UNWRAP operands, __VA_ARGS__);                                 \
        } \
  }

const Function kFunctions[] = {
    LOGADDEXP_FUNCTION(kExact, logaddexp, (o.x, o.y, o.out), stream),
    LOGADDEXP_FUNCTION(kExact, logaddexp2, (o.x, o.column, o.out), stream),
    LOGADDEXP_FUNCTION(kExact, logsubexp, (o.x, o.y, o.out), stream),
    LOGADDEXP_FUNCTION(kSummed, logaddexp_backward, (o.y, o.x, o.column, o.out, o.out_column),
                       stream, scratch),
    LOGADDEXP_FUNCTION(kSummed, logaddexp2_backward, (o.y, o.x, o.column, kNone, o.out_column),
                       stream, scratch),
    LOGADDEXP_FUNCTION(kSummed, logsubexp_backward, (o.x, o.x, o.y, o.out, kNone), stream, scratch),
    LOGADDEXP_FUNCTION(kExact, logsumexp, (o.x, 1, o.out_column), stream, Mode::accurate, scratch),
    LOGADDEXP_FUNCTION(kExact, logsumexp, (o.x, o.y, 1, o.out_column, kNone), stream, scratch),
    LOGADDEXP_FUNCTION(kSummed, logsumexp_backward, (o.column, o.x, 1, o.out), stream, scratch),
    LOGADDEXP_FUNCTION(kSummed, logsumexp_backward,
                       (o.column, o.x, o.column, 1, o.out, o.out_column), stream, scratch),
    LOGADDEXP_FUNCTION(kExact, logcumsumexp, (o.x, 1, o.out), stream, Direction::forward, scratch),
    LOGADDEXP_FUNCTION(kSummed, logcumsumexp_backward, (o.y, o.x, 1, o.out), stream,
                       Direction::forward, scratch),
    LOGADDEXP_FUNCTION(kExact, log_softmax, (o.x, 1, o.out), stream, {}, scratch),
    LOGADDEXP_FUNCTION(kExact, softmax, (o.x, 1, o.out), stream, {}, scratch),
    LOGADDEXP_FUNCTION(kSummed, log_softmax_backward, (o.y, o.x, 1, o.out), stream, {}, scratch),
    LOGADDEXP_FUNCTION(kSummed, softmax_backward, (o.y, o.x, 1, o.out), stream, {}, scratch),
    LOGADDEXP_FUNCTION(kExact, selective_log_softmax, (o.x, kIndex, 1, o.out_column), stream, kNone,
                       {}, scratch),
    LOGADDEXP_FUNCTION(kSummed, selective_log_softmax_backward, (o.column, o.x, kIndex, 1, o.out),
                       stream, kNone, {}, scratch),
    LOGADDEXP_FUNCTION(kExact, softmax_entropy, (o.x, 1, o.out_column), stream, {}, scratch),
    LOGADDEXP_FUNCTION(kSummed, softmax_entropy_backward, (o.column, o.x, 1, o.out), stream, {},
                       scratch),
    LOGADDEXP_FUNCTION(kSummed, softmax_kl, (o.x, o.y, 1, o.out_column), stream, {}, scratch),
    LOGADDEXP_FUNCTION(kSummed, softmax_kl_backward, (o.column, o.x, o.y, 1, kNone, o.out), stream,
                       {}, scratch),
    LOGADDEXP_FUNCTION(kExact, logmatmulexp, (o.x, o.y_transposed, o.out_square), stream,
                       Mode::accurate, scratch),
    LOGADDEXP_FUNCTION(kSummed, logmatmulexp_backward,
                       (o.square, o.x, o.y_transposed, o.out, kNone), stream, scratch),
};

// Two rows that each have a part for every operand. The memory between them is never touched.
class Storage {
 public:
  Storage(int64_t columns, int64_t stride)
      : columns_(columns),
        stride_(stride),
        bytes_((stride + kParts * columns) * sizeof(float)),
        first_(static_cast<float*>(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    if (first_ == MAP_FAILED) throw std::bad_alloc();
    std::mt19937 random(columns);
    std::uniform_real_distribution<float> fraction(0.125, 1);
    for (const int row : {0, 1}) {
      for (float& x : part(kX, row)) x = 1 + 4 * fraction(random);
      for (float& y : part(kY, row)) y = fraction(random);
    }
  }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { munmap(first_, bytes_); }

  Operands operands() const {
    return {view(kX, columns_), view(kY, columns_),
            view(kY, 1),        {part(kY, 0).data(), {columns_, 2}, {1, stride_}},
            view(kY, 2),        view(kOut, columns_),
            view(kSmallOut, 1), view(kSmallOut, 2)};
  }

  void expose_to(ptx::Device& gpu) const {
    gpu.expose_input(kIndex);
    for (const int row : {0, 1}) {
      for (const Part input : {kX, kY}) gpu.expose_input(part(input, row));
      for (const Part output : {kOut, kSmallOut}) gpu.expose_output(part(output, row));
    }
  }

  // Leaves zeros.
  std::vector<float> take_results() {
    std::vector<float> results;
    for (const int row : {0, 1}) {
      for (const Part output : {kOut, kSmallOut}) {
        for (float& result : part(output, row)) results.push_back(std::exchange(result, 0));
      }
    }
    return results;
  }

 private:
  enum Part { kX, kY, kOut, kSmallOut, kParts };

  std::span<float> part(Part which, int row) const {
    return {first_ + row * stride_ + which * columns_, static_cast<size_t>(columns_)};
  }
  View view(Part which, int64_t columns) const {
    return {part(which, 0).data(), {2, columns}, {stride_, 1}};
  }

  int64_t columns_;
  int64_t stride_;
  size_t bytes_;
  float* first_;
};

class DeviceWorkspace : public std::pmr::memory_resource {
 public:
  explicit DeviceWorkspace(ptx::Device& gpu) : gpu_(gpu) {}

 private:
  void* do_allocate(size_t bytes, size_t /*alignment*/) override { return gpu_.allocate(bytes); }
  void do_deallocate(void* memory, size_t /*bytes*/, size_t /*alignment*/) override {
    gpu_.free(memory);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  ptx::Device& gpu_;
};

// Returns how many allocations came from the device's pool.
int compare_all(Storage&& storage, bool has_workspace) {
  int pool_allocations = 0;
  for (const Function& function : kFunctions) {
    SCOPED_TRACE(function.name);
    function.on_cpu(storage.operands());
    const std::vector<float> expected = storage.take_results();

    ptx::Device gpu;
    DeviceWorkspace workspace(gpu);
    storage.expose_to(gpu);
    const auto stream = reinterpret_cast<cuda::Stream>(&gpu);
    function.on_gpu(storage.operands(), stream, has_workspace ? &workspace : nullptr);

    float largest = 0;
    for (const float result : expected) largest = std::max(largest, std::abs(result));
    EXPECT_TRUE(std::ranges::equal(storage.take_results(), expected, [&](float a, float b) {
      return std::abs(a - b) <= function.tolerance * largest;
    }));
    EXPECT_TRUE(gpu.allocated.empty()) << "scratch memory was not given back";
    for (const ptx::Launch& launch : gpu.launches)
      EXPECT_EQ(launch.stream, stream) << launch.kernel;
    pool_allocations += gpu.pool_allocations;
  }
  return pool_allocations;
}

class CudaApi : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto& why = ptx::obstacle()) GTEST_SKIP() << *why;
  }

  static constexpr int64_t kLong = 40'000;  // so that sums need scratch memory
};

TEST_F(CudaApi, IsAvailable) { EXPECT_TRUE(cuda::is_available()); }

TEST_F(CudaApi, TakesScratchMemoryFromThePool) {
  EXPECT_GT(compare_all({kLong, 4 * kLong}, false), 0);
}

TEST_F(CudaApi, TakesItOnlyFromAWorkspaceIfGivenOne) {
  EXPECT_EQ(compare_all({kLong, 4 * kLong}, true), 0);
}

TEST_F(CudaApi, TakesStridesBeyond32Bits) {
  for (const int bits : {31, 32}) compare_all({300, (int64_t{1} << bits) + 4}, false);
}

TEST_F(CudaApi, RefusesHostMemoryBeforeAnyLaunch) {
  const Storage storage(8, 32);
  const Operands operands = storage.operands();
  for (const Function& function : kFunctions) {
    // Only the inputs are on the device, or only the outputs.
    for (const bool exposes_inputs : {false, true}) {
      ptx::Device gpu;
      if (exposes_inputs) gpu.expose_input({operands.x.data, DType::float32, 16});
      if (!exposes_inputs) gpu.expose_output({operands.out.data, DType::float32, 16});
      EXPECT_THROW(function.on_gpu(operands, nullptr, nullptr), ArgumentError) << function.name;
      EXPECT_TRUE(gpu.launches.empty()) << function.name;
    }
  }
}

TEST_F(CudaApi, RefusesAWorkspaceOfHostMemory) {
  const Storage storage(8, 32);
  const Operands o = storage.operands();
  ptx::Device gpu;
  storage.expose_to(gpu);
  EXPECT_THROW(cuda::logsumexp(o.x, 1, o.out_column, nullptr, Mode::accurate,
                               std::pmr::new_delete_resource()),
               ArgumentError);
  EXPECT_TRUE(gpu.launches.empty());
}

// Many indices for a short row, equal values whose sum is nearly 1, and a few deep entries.
TEST_F(CudaApi, SharesLongWorkAmongThreads) {
  constexpr int64_t kSize = 20'000;
  const std::vector<float> zeros(8 * kSize);
  const std::vector<float> weights(kSize, 1.0F / kSize);
  std::vector<int64_t> tokens(kSize);
  for (int64_t k = 0; k < kSize; ++k) tokens[k] = k % 8;
  std::vector<float> out(kSize);
  std::vector<float> expected(kSize);
  ptx::Device gpu;
  for (const ConstView& input : {ConstView(zeros), ConstView(weights), ConstView(tokens)})
    gpu.expose_input(input);
  gpu.expose_output(out);

  const float logits[] = {1, 2, 3, 4, 5, 6, 7, 9};
  gpu.expose_input(logits);
  cuda::selective_log_softmax(logits, tokens, 0, out, nullptr);
  selective_log_softmax(logits, tokens, 0, expected);
  EXPECT_EQ(out, expected);
  cuda::logsumexp({zeros.data(), kSize}, weights, 0, {out.data(), 1}, kNone, nullptr);
  cuda::logmatmulexp({zeros.data(), {4, kSize}}, {zeros.data(), {kSize, 8}}, {out.data(), {4, 8}},
                     nullptr);
  for (const ptx::Launch& launch : gpu.launches)
    EXPECT_LT(launch.counts.longest_thread, 200'000) << launch.kernel;
}

TEST(CudaRuntime, ReportsACallThatWaits) {
  EXPECT_THROW(cudaStreamSynchronize(nullptr), ptx::Fault);
}

}  // namespace
}  // namespace logaddexp
