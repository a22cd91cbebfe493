// The C++ API on a real GPU, against the CPU: on a side stream, and in a graph with a workspace.
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "logaddexp/cuda.h"
#include "logaddexp/logaddexp.h"

namespace lae = logaddexp;

namespace {

constexpr int64_t kRows = 8;
constexpr int64_t kColumns = 50'000;  // enough that sums need scratch memory
constexpr int64_t kSize = kRows * kColumns;

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what);
}

void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

// Both sides can use it.
float* managed(int64_t count) {
  float* memory = nullptr;
  check(cudaMallocManaged(&memory, count * sizeof(float)));
  return memory;
}

struct Case {
  const char* name;
  float tolerance;  // gradients are summed in another order
  std::function<void()> on_cpu;
  std::function<void(cudaStream_t, lae::cuda::Workspace)> on_gpu;
};

// `launch` does the work of `on_gpu` in some way.
void compare(const Case& test, float* out, const std::function<void()>& launch) {
  std::fill_n(out, kSize, 0.0F);
  test.on_cpu();
  const std::vector<float> expected(out, out + kSize);
  std::fill_n(out, kSize, 0.0F);
  launch();
  const auto is_close = [&](float a, float b) {
    return std::abs(a - b) <= test.tolerance * std::abs(a);
  };
  require(std::equal(expected.begin(), expected.end(), out, is_close),
          test.name + std::string(" differs"));
}

void replay_a_clone(const Case& test, cudaStream_t stream, void* scratch, size_t bytes) {
  std::pmr::monotonic_buffer_resource workspace(scratch, bytes, std::pmr::null_memory_resource());
  cudaGraph_t graph = nullptr;
  cudaGraph_t clone = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  test.on_gpu(stream, &workspace);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphClone(&clone, graph));  // which refuses allocation nodes
  check(cudaGraphInstantiate(&runnable, clone, 0));
  check(cudaGraphLaunch(runnable, stream));
  check(cudaStreamSynchronize(stream));
}

void run() {
  require(lae::cuda::is_available(), "there is no GPU that this build can use");
  float* const values = managed(2 * kSize);
  float* const out = managed(kSize);
  std::mt19937 random;
  std::generate_n(values, kSize,
                  [&] { return std::uniform_real_distribution<float>(1, 5)(random); });
  std::generate_n(values + kSize, kSize,
                  [&] { return std::uniform_real_distribution<float>()(random); });
  const lae::ConstView x(values, {kRows, kColumns});
  const lae::ConstView y(values + kSize, {kRows, 1});
  const lae::ConstView b(values + kSize, {kColumns, 1});
  const lae::View whole(out, {kRows, kColumns});
  const lae::View column(out, {kRows, 1});
  constexpr auto kMode = lae::Mode::accurate;
  constexpr auto kForward = lae::Direction::forward;
  constexpr auto kNone = std::nullopt;

#define ARGUMENTS(...) __VA_ARGS__
#define CASE(tolerance, name, operands, ...)     \
  {                                              \
#name, tolerance, [&] { lae::name operands; }, \
   [&](cudaStream_t stream, [[maybe_unused]] lae::cuda::Workspace workspace) { \
     lae::cuda::name(ARGUMENTS operands, __VA_ARGS__); \
   } \
  }
  const Case cases[] = {
      CASE(0, logaddexp, (x, y, whole), stream),
      CASE(0, logaddexp2, (x, y, whole), stream),
      CASE(0, logsubexp, (x, y, whole), stream),
      CASE(1e-6F, logaddexp_backward, (x, x, y, kNone, column), stream, workspace),
      CASE(1e-6F, logaddexp2_backward, (x, x, y, kNone, column), stream, workspace),
      CASE(1e-6F, logsubexp_backward, (x, x, y, kNone, column), stream, workspace),
      CASE(0, logsumexp, (x, 1, column), stream, kMode, workspace),
      CASE(0, logsumexp, (x, x, 1, column, kNone), stream, workspace),
      CASE(1e-6F, logsumexp_backward, (y, x, 1, whole), stream, workspace),
      CASE(1e-6F, logsumexp_backward, (y, x, y, 1, kNone, column), stream, workspace),
      CASE(0, logcumsumexp, (x, 1, whole), stream, kForward, workspace),
      CASE(1e-6F, logcumsumexp_backward, (x, x, 1, whole), stream, kForward, workspace),
      CASE(0, log_softmax, (x, 1, whole), stream, {}, workspace),
      CASE(0, softmax, (x, 1, whole), stream, {}, workspace),
      CASE(1e-6F, log_softmax_backward, (x, x, 1, whole), stream, {}, workspace),
      CASE(1e-6F, softmax_backward, (x, x, 1, whole), stream, {}, workspace),
      CASE(0, logmatmulexp, (x, b, column), stream, kMode, workspace),
      CASE(1e-6F, logmatmulexp_backward, (y, x, b, whole, kNone), stream, workspace),
  };

  constexpr size_t kScratchBytes = 64 << 20;
  void* scratch = nullptr;
  cudaStream_t stream = nullptr;
  check(cudaMalloc(&scratch, kScratchBytes));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (const Case& test : cases) {
    compare(test, out, [&] {
      test.on_gpu(stream, nullptr);
      check(cudaStreamSynchronize(stream));
    });
    compare(test, out, [&] { replay_a_clone(test, stream, scratch, kScratchBytes); });
    std::printf("%s agrees\n", test.name);
  }

  std::vector<float> on_host(4);
  try {
    lae::cuda::logaddexp(on_host, on_host, on_host, stream);
    require(false, "host memory was accepted");
  } catch (const lae::ArgumentError& error) {
    std::printf("refused: %s\n", error.what());
  }
}

}  // namespace

int main() try { run(); } catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
