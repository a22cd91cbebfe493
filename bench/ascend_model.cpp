// Runs the Ascend kernel on the simulator and prints the time that the cost model gives its trace.
// usage: ascend_model [text that a row's work must contain]
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "ascend_baseline.h"
#include "core/dtype.h"
#include "core/shape.h"
#include "emulation/sim/cost_model.h"
#include "emulation/sim/operator.h"

namespace logaddexp::bench {
namespace {

constexpr int64_t kElements = int64_t{1} << 24;

// Zeros, since no timing depends on the values; aligned as the device's allocations are.
struct Tensor {
  Tensor(DType dtype, const Dims& shape)
      : bytes(core::element_count("", shape) * core::size_of(dtype)),
        memory(std::calloc(bytes + 512, 1), std::free),
        view(static_cast<char*>(memory.get()) + -reinterpret_cast<uintptr_t>(memory.get()) % 512,
             dtype, shape) {}

  size_t bytes;
  std::unique_ptr<void, decltype(&std::free)> memory;
  View view;
};

struct Call {
  Call(DType dtype, const Dims& x_shape, const Dims& y_shape)
      : x(dtype, x_shape),
        y(dtype, y_shape),
        out(dtype, core::broadcast(x_shape, y_shape)),
        plan(core::make_plan(x.view, y.view, out.view)) {}

  std::vector<sim::Trace> ours() const {
    return run(make_launch(sim::tile(x.view, y.view, out.view).value(), x.view, y.view, out.view));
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

struct Case {
  std::string work;
  Dims x;
  Dims y;
  bool with_baseline = false;
};

std::vector<Case> cases() {
  std::vector<Case> all{{"dense", kElements, kElements, true}, {"[1]+[N]", 1, kElements, true}};
  const auto add_case = [&](const std::string& form, int64_t n, const Dims& x, const Dims& y) {
    all.push_back({form + ", N=" + std::to_string(n), x, y, n == 4096});
  };
  // Once size-1 axes are dropped and the rest merged, [N]+[M,N] and [1,1,N]+[B,M,N] are the first.
  for (const int64_t n : {256, 257, 1001, 4096, 100'003, 1 << 21, 2, 3, 63}) {
    add_case("[1,N]+[M,N]", n, {1, n}, {kElements / n, n});
    add_case("[M,1]+[1,N]", n, {kElements / n, 1}, {1, n});
    if (n < 64) add_case("[M,1]+[M,N]", n, {kElements / n, 1}, {kElements / n, n});
  }
  add_case("[B,1,N]+[B,64,N]", 63, {kElements / 64 / 63, 1, 63}, {kElements / 64 / 63, 64, 63});
  add_case("[B,1,N]+[B,8,1]", 8, {kElements / 64, 1, 8}, {kElements / 64, 8, 1});
  return all;
}

double baseline_seconds(const Call& call) {
  const auto kernel = [&] {
    call.plan.dtype[core::kOut] == DType::float32 ? eight_steps<float>(call.plan)
                                                  : eight_steps<half>(call.plan);
  };
  return estimate(call.other(kernel, sim::kVectorCores)).seconds;
}

void print_table(const std::string& only) {
  std::puts(
      "| Work | Type | Modelled, us | Limit | Of roofline | Over dense | If banks collide, us | "
      "Baseline, us |\n|---|---|---|---|---|---|---|---|");
  // bfloat16 has the trace of float16.
  for (const DType dtype : {DType::float32, DType::float16}) {
    double dense_per_element = 0;
    for (const Case& test : cases()) {
      if (test.work != "dense" && test.work.find(only) == std::string::npos) continue;
      const Call call(dtype, test.x, test.y);
      const std::vector<sim::Trace> traces = call.ours();
      const sim::Estimate ours = estimate(traces);
      const double per_element = ours.seconds / static_cast<double>(call.plan.loops.size);
      if (test.work == "dense") dense_per_element = per_element;
      const auto bytes = static_cast<double>(call.x.bytes + call.y.bytes + call.out.bytes);
      std::printf("| %s | %s | %.1f | %s | %.0f%% | %.3f | %.1f | ", test.work.c_str(),
                  dtype == DType::float32 ? "float32" : "16-bit", 1e6 * ours.seconds, ours.limit(),
                  100 * bytes / sim::kRooflineBytesPerSecond / ours.seconds,
                  per_element / dense_per_element,
                  1e6 * estimate(traces, {.two_sources_always_collide = true}).seconds);
      if (test.with_baseline) std::printf("%.1f ", 1e6 * baseline_seconds(call));
      std::puts("|");
      std::fflush(stdout);
    }
  }
}

}  // namespace
}  // namespace logaddexp::bench

int main(int argc, char** argv) try {
  std::puts("Modelled, not measured: a 910B3 with 40 vector cores, 16M elements, no L2 hits.\n");
  logaddexp::bench::print_table(argc > 1 ? argv[1] : "");
  if (argc == 1) {
    std::puts("\nThe model against published measurements:\n");
    logaddexp::bench::check_model();
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
