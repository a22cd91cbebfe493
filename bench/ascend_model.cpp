// Runs the Ascend kernel on the simulator and prints the time that the cost model gives its trace.
// usage: ascend_model [text that a row's work must contain [row lengths in place of the usual]]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <memory>
#include <numbers>
#include <random>
#include <string>
#include <string_view>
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

  int64_t size;
  size_t bytes;
  std::unique_ptr<void, decltype(&std::free)> memory;
  View view;
};

// The accurate mode's time depends on the values.
enum class Data { normal, masked, cancelling, tiny_and_cancelling };

struct Call {
  Call(DType dtype, const Dims& x_shape, const Dims& y_shape)
      : x(dtype, x_shape),
        y(dtype, y_shape),
        out(dtype, core::broadcast(x_shape, y_shape)),
        plan(core::make_plan(x.view, y.view, out.view)) {}

  void fill(Data data, double ln_base) const {
    std::mt19937_64 random(1);
    std::normal_distribution<double> normal;
    if (data == Data::cancelling || data == Data::tiny_and_cancelling) {
      for (int64_t i = 0; i < x.size; ++i) {
        // A logit that the type holds exactly cancels furthest.
        const double logit = data == Data::cancelling
                                 ? normal(random)
                                 : std::round(1024 * (40 + 10 * normal(random))) / 1024;
        x.set(i, -std::log1p(std::exp(logit)) / ln_base);
        y.set(i, -std::log1p(std::exp(-logit)) / ln_base);
      }
      return;
    }
    for (const Tensor* input : {&x, &y}) {
      for (int64_t i = 0; i < input->size; ++i) {
        input->set(i, data == Data::masked && random() % 10 < 3 ? -HUGE_VAL : normal(random));
      }
    }
  }

  std::vector<sim::Trace> ours(std::string_view type) const {
    return run(
        make_launch(sim::tile(type, x.view, y.view, out.view).value(), x.view, y.view, out.view));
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
  Data data = Data::normal;
  bool is_base_2 = false;
};

// Once size-1 axes are dropped and the rest merged, [N]+[M,N] and [1,1,N]+[B,M,N] are [1,N]+[M,N].
std::vector<Case> cases(const std::vector<int64_t>& row_lengths) {
  std::vector<Case> all{{"dense", kElements, kElements}};
  const auto add_case = [&](const std::string& form, int64_t n, const Dims& x, const Dims& y) {
    all.push_back({form + ", N=" + std::to_string(n), x, y});
  };
  const auto add_rows = [&](int64_t n) {
    const int64_t m = (kElements + n / 2) / n;
    add_case("[1,N]+[M,N]", n, {1, n}, {m, n});
    add_case("[M,1]+[1,N]", n, {m, 1}, {1, n});
  };
  for (const int64_t n : row_lengths) add_rows(n);
  if (!row_lengths.empty()) return all;

  all.push_back({"[1]+[N]", 1, kElements});
  for (const int64_t n : {65, 257, 4096, 100'003, 1 << 21, 3, 63}) add_rows(n);
  add_case("[B,1,N]+[B,64,N]", 63, {kElements / 64 / 63, 1, 63}, {kElements / 64 / 63, 64, 63});
  add_case("[B,1,N]+[B,8,1]", 8, {kElements / 64, 1, 8}, {kElements / 64, 8, 1});
  all.push_back({"dense, 30% -inf", kElements, kElements, Data::masked});
  all.push_back({"dense, log p and log(1-p)", kElements, kElements, Data::cancelling});
  all.push_back(
      {"dense, the same for log p near -40", kElements, kElements, Data::tiny_and_cancelling});
  all.push_back({"dense, base 2", kElements, kElements, Data::normal, true});
  return all;
}

// One type in one mode.
struct Column {
  DType dtype;
  bool is_fast;
  double dense_per_element = 0;
  std::string details = {};
};

void describe_dense(Column& column, const Call& call, const std::vector<sim::Trace>& traces) {
  const auto baseline = [&] {
    column.dtype == DType::float32 ? eight_steps<float>(call.plan) : eight_steps<half>(call.plan);
  };
  const sim::Estimate ours = estimate(traces);
  const auto bytes = static_cast<double>(call.x.bytes + call.y.bytes + call.out.bytes);
  char text[200];
  std::snprintf(text, sizeof text, "| %s | %s | %.1f | %s | %.1f%% | %.1f | %.1f |",
                core::name_of(column.dtype).c_str(), column.is_fast ? "fast" : "accurate",
                1e6 * ours.seconds, ours.limit(),
                100 * bytes / sim::kRooflineBytesPerSecond / ours.seconds,
                1e6 * estimate(traces, {.two_sources_always_collide = true}).seconds,
                1e6 * estimate(call.other(baseline, sim::kVectorCores)).seconds);
  column.details = text;
}

double over_dense(const Case& test, Column& column) {
  const Call call(column.dtype, test.x, test.y);
  call.fill(test.data, test.is_base_2 ? std::numbers::ln2 : 1);
  constexpr const char* kTypes[2][2] = {{"LogAddExpInner", "LogAddExpFast"},
                                        {"LogAddExpBaseTwo", "LogAddExpBaseTwoFast"}};
  const std::vector<sim::Trace> traces = call.ours(kTypes[test.is_base_2][column.is_fast]);
  const double per_element = estimate(traces).seconds / static_cast<double>(call.out.size);
  if (test.work == "dense") {
    column.dense_per_element = per_element;
    describe_dense(column, call, traces);
  }
  return per_element / column.dense_per_element;
}

// In the fast mode bfloat16 has the trace of float16.
void print_tables(const std::string& only, const std::vector<int64_t>& row_lengths) {
  Column columns[] = {{DType::float32, false},
                      {DType::float16, false},
                      {DType::bfloat16, false},
                      {DType::float32, true},
                      {DType::float16, true}};
  for (const Case& test : cases(row_lengths)) {
    if (test.work != "dense" && test.work.find(only) == std::string::npos) continue;
    std::vector<std::future<double>> ratios;
    for (Column& column : columns) {
      ratios.push_back(std::async(std::launch::async, over_dense, test, std::ref(column)));
    }
    if (test.work == "dense") {
      for (std::future<double>& ratio : ratios) ratio.get();
      std::puts(
          "| Dense | Mode | Modelled, us | Limit | Of roofline | If banks collide, us | "
          "Baseline, us |\n|---|---|---|---|---|---|---|");
      for (const Column& column : columns) std::puts(column.details.c_str());
      std::puts(
          "\n| Over dense | float32 | float16 | bfloat16 | float32 fast | 16-bit fast |\n"
          "|---|---|---|---|---|---|");
    } else {
      std::printf("| %s |", test.work.c_str());
      for (std::future<double>& ratio : ratios) std::printf(" %.3f |", ratio.get());
      std::puts("");
    }
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace logaddexp::bench

int main(int argc, char** argv) try {
  std::puts("Modelled, not measured: a 910B3 with 40 vector cores, 16M elements, no L2 hits.\n");
  std::vector<int64_t> row_lengths;
  for (int i = 2; i < argc; ++i) row_lengths.push_back(std::max(std::stoll(argv[i]), 1LL));
  logaddexp::bench::print_tables(argc > 1 ? argv[1] : "", row_lengths);
  if (argc == 1) {
    std::puts("\nThe model against published measurements:\n");
    logaddexp::bench::check_model();
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
