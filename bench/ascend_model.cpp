// Runs the Ascend kernel on the simulator and prints the time that the cost model gives its trace.
// usage: ascend_model [dense | data | broadcast [row lengths in place of the usual] | check]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <future>
#include <memory>
#include <numbers>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "ascend_baseline.h"
#include "core/dtype.h"
#include "core/shape.h"
#include "emulation/sim/cost_model.h"
#include "emulation/sim/operator.h"
#include "math/format.h"

namespace logaddexp::bench {
namespace {

constexpr int64_t kElements = int64_t{1} << 24;

// Aligned as the device's allocations are.
struct Tensor {
  Tensor(DType dtype, const Dims& shape)
      : size(core::element_count("", shape)),
        bytes(size * core::size_of(dtype)),
        memory(std::calloc(bytes + 512, 1), std::free),
        view(static_cast<char*>(memory.get()) + -reinterpret_cast<uintptr_t>(memory.get()) % 512,
             dtype, shape) {}

  void set(int64_t index, double value) const {
    core::visit(view.dtype, [&]<class T>(T) {
      static_cast<T*>(view.data)[index] = math::round_from_double<T>(value);
    });
  }

  // Copies `from`, broadcast to this tensor's shape.
  void expand(const Tensor& from) const {
    const auto element_bytes = static_cast<int64_t>(bytes) / size;
    for (int64_t i = 0; i < size; ++i) {
      int64_t source = 0;
      int64_t inside = 1;
      int64_t rest = i;
      for (size_t from_end = 1; from_end <= from.view.shape.size(); ++from_end) {
        const int64_t extent = from.view.shape[from.view.shape.size() - from_end];
        const int64_t whole = view.shape[view.shape.size() - from_end];
        if (extent != 1) source += rest % whole * inside;
        inside *= extent;
        rest /= whole;
      }
      std::memcpy(static_cast<char*>(view.data) + i * element_bytes,
                  static_cast<const char*>(from.view.data) + source * element_bytes, element_bytes);
    }
  }

  int64_t size;
  size_t bytes;
  std::unique_ptr<void, decltype(&std::free)> memory;
  View view;
};

// The accurate mode's time depends on the values. These are natural logarithms.
using Pair = std::pair<double, double>;
using Random = std::mt19937_64;

double normal(Random& random) { return std::normal_distribution<double>()(random); }
double uniform(Random& random) { return std::uniform_real_distribution<double>()(random); }

Pair normal_pair(Random& random) { return {normal(random), normal(random)}; }

// log p and log(1 - p).
Pair from_logit(double logit) {
  return {-std::log1p(std::exp(logit)), -std::log1p(std::exp(-logit))};
}

struct Data {
  const char* name;
  Pair (*next)(Random&);
};

const Data kData[] = {
    {"30% -inf",
     [](Random& random) {
       const auto value = [&] { return uniform(random) < 0.3 ? -HUGE_VAL : normal(random); };
       return Pair{value(), value()};
     }},
    {"log p and log(1 - p), p uniform",
     [](Random& random) { return from_logit(std::log(1 / uniform(random) - 1)); }},
    {"The same, p near 0.5", [](Random& random) { return from_logit(0.1 * normal(random)); }},
    // A logit that float32 holds exactly cancels furthest.
    {"The same, p near e^-40",
     [](Random& random) { return from_logit(static_cast<float>(40 + normal(random))); }},
    {"logsigmoid of 8z and -8z",
     [](Random& random) { return from_logit(static_cast<float>(8 * normal(random))); }},
    {"One pair in ten like those",
     [](Random& random) {
       return uniform(random) < 0.1 ? from_logit(static_cast<float>(8 * normal(random)))
                                    : normal_pair(random);
     }},
};

struct Kernel {
  DType dtype;
  bool is_fast = false;
  bool is_base_2 = false;
};

struct Call {
  Call(DType dtype, const Dims& x_shape, const Dims& y_shape)
      : x(dtype, x_shape),
        y(dtype, y_shape),
        out(dtype, core::broadcast(x_shape, y_shape)),
        plan(core::make_plan(x.view, y.view, out.view)) {}

  void fill(Pair (*next)(Random&), bool is_base_2 = false) const {
    const double ln_base = is_base_2 ? std::numbers::ln2 : 1;
    Random random(1);
    for (int64_t i = 0; i < std::max(x.size, y.size); ++i) {
      const Pair pair = next(random);
      if (i < x.size) x.set(i, pair.first / ln_base);
      if (i < y.size) y.set(i, pair.second / ln_base);
    }
  }

  std::vector<sim::Trace> ours(const Kernel& kernel, uint32_t cores = sim::kVectorCores) const {
    constexpr const char* kTypes[2][2] = {{"LogAddExpInner", "LogAddExpFast"},
                                          {"LogAddExpBaseTwo", "LogAddExpBaseTwoFast"}};
    const sim::Tiling tiling = sim::tile(kTypes[kernel.is_base_2][kernel.is_fast], x.view, y.view,
                                         out.view, {cores, sim::kUsableBufferBytes})
                                   .value();
    return run(make_launch(tiling, x.view, y.view, out.view));
  }

  std::vector<sim::Trace> other(const std::function<void()>& kernel, uint32_t cores) const {
    return sim::run({kernel,
                     cores,
                     {{plan.data[core::kX], x.bytes}, {plan.data[core::kY], y.bytes}},
                     {{plan.data[core::kOut], out.bytes}}});
  }

  Tensor x;
  Tensor y;
  Tensor out;
  core::Plan plan;
};

// The vendor's float16 Add over 8192 x 8192 on a part with 48 cores at 1.85 GHz. Half as many
// floats are the same bytes and the same repeats.
void check_model() {
  struct Published {
    const char* name;
    uint32_t tile_bytes;
    int buffers;
    double microseconds;
  };
  std::puts("| Add, 8192 x 8192 | Published, us | Modelled, us | Error |\n|---|---|---|---|");
  const Call call(DType::float32, 8192 * 4096, 8192 * 4096);
  for (const Published& published :
       {Published{"8 KiB tiles", 8192, 1, 307}, Published{"32 KiB tiles", 32768, 1, 269},
        Published{"double-buffered", 32768 - 512, 2, 264},
        Published{"inputs bypassing L2", 32768 - 512, 2, 188},
        Published{"and banks staggered", 32768 - 256, 2, 185}}) {
    const auto kernel = [&] { add(call.plan, published.tile_bytes / 4, published.buffers); };
    const double modelled = 1e6 * estimate(call.other(kernel, 48), {false, 1.85e9}).seconds;
    std::printf("| %s | %.0f | %.0f | %+.0f%% |\n", published.name, published.microseconds,
                modelled, 100 * (modelled / published.microseconds - 1));
  }
}

// In the fast mode bfloat16 has the trace of float16.
const std::vector<Kernel> kBaseE{{DType::float32},
                                 {DType::float16},
                                 {DType::bfloat16},
                                 {DType::float32, true},
                                 {DType::float16, true}};
const std::vector<Kernel> kAccurate{{DType::float32},
                                    {DType::float16},
                                    {DType::bfloat16},
                                    {DType::float32, false, true},
                                    {DType::float16, false, true},
                                    {DType::bfloat16, false, true}};

// On a thread each.
template <class Function>
auto for_each_of(const std::vector<Kernel>& kernels, const Function& function) {
  using Result = decltype(function(kernels[0]));
  std::vector<std::future<Result>> futures;
  futures.reserve(kernels.size());
  for (const Kernel& kernel : kernels) {
    futures.push_back(std::async(std::launch::async, function, kernel));
  }
  std::vector<Result> results;
  results.reserve(kernels.size());
  for (std::future<Result>& future : futures) results.push_back(future.get());
  return results;
}

std::string describe_dense(const Kernel& kernel) {
  const Call call(kernel.dtype, kElements, kElements);
  call.fill(normal_pair, kernel.is_base_2);
  const std::vector<sim::Trace> traces = call.ours(kernel);
  const auto baseline = [&] {
    kernel.dtype == DType::float32 ? eight_steps<float>(call.plan) : eight_steps<half>(call.plan);
  };
  const sim::Estimate ours = estimate(traces);
  const auto bytes = static_cast<double>(call.x.bytes + call.y.bytes + call.out.bytes);
  char text[200];
  std::snprintf(text, sizeof text, "| %s | %s | %s | %.1f | %s | %.1f%% | %.1f | %.1f |",
                core::name_of(kernel.dtype).c_str(), kernel.is_base_2 ? "2" : "e",
                kernel.is_fast ? "fast" : "accurate", 1e6 * ours.seconds, ours.limit(),
                100 * bytes / sim::kRooflineBytesPerSecond / ours.seconds,
                1e6 * estimate(traces, {.two_sources_always_collide = true}).seconds,
                1e6 * estimate(call.other(baseline, sim::kVectorCores)).seconds);
  return text;
}

void print_dense() {
  std::puts(
      "| Dense | Base | Mode | Modelled, us | Limit | Of roofline | If banks collide, us | "
      "Baseline, us |\n|---|---|---|---|---|---|---|---|");
  std::vector<Kernel> kernels = kBaseE;
  kernels.insert(kernels.end(), kAccurate.begin() + 3, kAccurate.end());
  for (const std::string& row : for_each_of(kernels, describe_dense)) std::puts(row.c_str());
}

// The later stages are slow to simulate, and every core gets data of the same kind. So two cores
// run, and stand for all.
double seconds_on(Pair (*next)(Random&), const Kernel& kernel) {
  constexpr uint32_t kSimulated = 2;
  constexpr int64_t kShare = kElements / sim::kVectorCores * kSimulated;
  const Call call(kernel.dtype, kShare, kShare);
  call.fill(next, kernel.is_base_2);
  std::vector<sim::Trace> traces = call.ours(kernel, kSimulated);
  traces.resize(sim::kVectorCores);
  return estimate(traces).seconds;
}

void print_data() {
  std::puts(
      "| Over standard-normal data | float32 | float16 | bfloat16 | float32, base 2 | "
      "float16, base 2 | bfloat16, base 2 |\n|---|---|---|---|---|---|---|");
  const auto times = [](Pair (*next)(Random&)) {
    return for_each_of(kAccurate, [&](const Kernel& kernel) { return seconds_on(next, kernel); });
  };
  const std::vector<double> usual = times(normal_pair);
  for (const Data& data : kData) {
    const std::vector<double> seconds = times(data.next);
    std::printf("| %s |", data.name);
    for (size_t i = 0; i < usual.size(); ++i) std::printf(" %.1f |", seconds[i] / usual[i]);
    std::puts("");
  }
}

void print_broadcast_row(const std::string& name, const Dims& x, const Dims& y) {
  const auto over_dense = [&](const Kernel& kernel) {
    const Call call(kernel.dtype, x, y);
    call.fill(normal_pair);
    const Call dense(kernel.dtype, call.out.view.shape, call.out.view.shape);
    dense.x.expand(call.x);
    dense.y.expand(call.y);
    return estimate(call.ours(kernel)).seconds / estimate(dense.ours(kernel)).seconds;
  };
  std::printf("| %s |", name.c_str());
  for (const double ratio : for_each_of(kBaseE, over_dense)) std::printf(" %.3f |", ratio);
  std::puts("");
}

// Once size-1 axes are dropped and the rest merged, [N]+[M,N] and [1,1,N]+[B,M,N] are [1,N]+[M,N].
void print_broadcasts(const std::vector<int64_t>& chosen_lengths) {
  std::puts(
      "| Over a dense call on the same values | float32 | float16 | bfloat16 | float32 fast | "
      "16-bit fast |\n|---|---|---|---|---|---|");
  const bool is_whole = chosen_lengths.empty();
  if (is_whole) print_broadcast_row("[1]+[N]", 1, kElements);
  const std::vector<int64_t> usual{65, 130, 4096, 100'003, 1 << 21, 3};
  for (const int64_t n : is_whole ? usual : chosen_lengths) {
    const int64_t m = std::max<int64_t>((kElements + n / 2) / n, 1);
    print_broadcast_row("[1,N]+[M,N], N=" + std::to_string(n), {1, n}, {m, n});
    print_broadcast_row("[M,1]+[1,N], N=" + std::to_string(n), {m, 1}, {1, n});
  }
  if (!is_whole) return;
  print_broadcast_row("[B,1,8]+[B,8,1]", {kElements / 64, 1, 8}, {kElements / 64, 8, 1});
}

void print_tables(const std::string& only, const std::vector<int64_t>& row_lengths) {
  const std::pair<std::string, std::function<void()>> tables[] = {
      {"dense", print_dense},
      {"data", print_data},
      {"broadcast", [&] { print_broadcasts(row_lengths); }},
      {"check", check_model}};
  const auto is_wanted = [&](const auto& table) { return only.empty() || only == table.first; };
  if (std::ranges::none_of(tables, is_wanted)) {
    throw ArgumentError("there is no table \"" + only +
                        "\"; the choices are dense, data, broadcast [row lengths] and check");
  }
  std::puts("Modelled, not measured: a 910B3 with 40 vector cores, 16M elements, no L2 hits.");
  for (const auto& table : tables) {
    if (!is_wanted(table)) continue;
    std::puts("");
    table.second();
  }
}

}  // namespace
}  // namespace logaddexp::bench

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::vector<int64_t> row_lengths;
  for (int i = 2; i < argc; ++i) row_lengths.push_back(std::max(std::stoll(argv[i]), 1LL));
  logaddexp::bench::print_tables(argc > 1 ? argv[1] : "", row_lengths);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
