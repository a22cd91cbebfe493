// Estimates the CUDA back end's times without a GPU, from what its PTX does on tests/ptx's runner.
// A launch takes the longest of three times: for its instructions, for those in FP64, and for its
// memory traffic. Launches add up. Latency, occupancy and the cost of launching are left out.

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "core/dtype.h"
#include "logaddexp/cuda.h"
#include "math/format.h"
#include "ptx/runtime.h"

namespace logaddexp {
namespace {

constexpr char kUsage[] =
    "usage: cuda_estimate [--launches] [--scale FACTOR] [PATTERN]\n"
    "  PATTERN         only the work whose name contains this, in which * matches anything\n"
    "  --launches      also a line for each launch\n"
    "  --scale FACTOR  that many times as many elements\n";

// Each a second.
struct Card {
  double instructions;
  double float64_instructions;
  double bytes;
};
constexpr Card kCards[] = {{30e12, 15e12, 3e12}, {41e12, 0.65e12, 1e12}};  // H100 and RTX 4090

// Seconds on each card.
struct Times {
  void add_launch(double instructions, double float64_instructions, double bytes) {
    for (size_t i = 0; i < on.size(); ++i) {
      on[i] += std::max({instructions / kCards[i].instructions,
                         float64_instructions / kCards[i].float64_instructions,
                         bytes / kCards[i].bytes});
    }
  }

  std::array<double, std::size(kCards)> on{};
};

// A model of eager PyTorch in float64. Each of its kernels reads or writes some tensors of the
// terms' size, each once, and has some FP64 instructions an element. Its other instructions are
// taken to be free. The functions' costs are round figures for libdevice's.
struct Pass {
  int tensors;
  int float64_instructions;
};
using Peer = std::vector<Pass>;

constexpr int kExp = 18;
constexpr int kLog = 36;
constexpr int kDivide = 8;
constexpr int kPair = kExp + kLog + 4;  // so 2^26 pairs take 6 ms on an RTX 4090

Peer operator+(Peer first, const Peer& then) {
  first.insert(first.end(), then.begin(), then.end());
  return first;
}

Peer twice(const Peer& peer) { return peer + peer; }

enum class Data { normal, normalised, minus_infinity, minus_a_billion };

// The operands of one call, in the device's memory.
class Operands {
 public:
  Operands(ptx::Device& gpu, DType type, Data data, int64_t row_count, int64_t length)
      : rows(row_count), columns(length), gpu_(gpu), type_(type), data_(data) {}

  View output(const Dims& shape) {
    int64_t bytes = core::size_of(type_);
    for (const int64_t extent : shape) bytes *= extent;
    least_bytes += bytes;
    return {gpu_.allocate(bytes), type_, shape};
  }

  // Standard-normal values, or the kind of data that the work names.
  ConstView input(int64_t height, int64_t width, Data data = Data::normal) {
    const View view = output({height, width});
    for (int64_t row = 0; row < height; ++row) {
      const std::vector<double> values = draw_row(width, data);
      core::visit(type_, [&]<class T>(T) {
        std::ranges::transform(values, static_cast<T*>(view.data) + row * width,
                               math::round_from_double<T>);
      });
    }
    return view;
  }

  ConstView x() { return input(rows, columns, data_); }
  ConstView terms() { return input(rows, columns); }
  ConstView transposed() { return {terms().data, type_, {rows, columns}, {1, rows}}; }
  View for_terms() { return output({rows, columns}); }
  View for_rows() { return output({rows, 1}); }

  ConstView first_tokens() {
    auto* const tokens = static_cast<int64_t*>(gpu_.allocate(rows * sizeof(int64_t)));
    std::fill_n(tokens, rows, 0);
    return {tokens, DType::int64, {rows, 1}};
  }

  TokenOptions with_summary(int64_t size) {
    return {.summary =
                View(gpu_.allocate(rows * size * sizeof(double)), DType::float64, {rows, size})};
  }

  // For a backward pass that reads what a forward pass saved.
  void forget_launches() { gpu_.launches.clear(); }

  const int64_t rows;
  const int64_t columns;
  int64_t least_bytes = 0;  // if each operand moves once

 private:
  std::vector<double> draw_row(int64_t size, Data data) {
    std::vector<double> row(size);
    for (double& value : row) value = normal_(random_);
    if (data == Data::normalised) {
      long double sum = 0;
      for (const double value : row) sum += std::exp(value);
      const long double shift = std::log(sum);
      for (double& value : row) value = static_cast<double>(value - shift);
    } else if (data != Data::normal) {
      for (double& value : row) {
        if (random_() % 2 == 0) value = data == Data::minus_infinity ? -HUGE_VAL : -1e9;
      }
    }
    return row;
  }

  ptx::Device& gpu_;
  DType type_;
  Data data_;
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
};

struct Operation {
  const char* name;
  void (*call)(Operands&);
  Peer peer;
  int64_t terms_for_each_element = 1;
};

constexpr cuda::Stream kStream = nullptr;
constexpr int64_t kProductWidth = 128;

// Subtract, exp, add and divide, for each operand.
const Peer kPairGradients = twice({{3, 1}, {2, kExp}, {2, 1}, {3, kDivide}});
// The maximum, subtract, exp and sum.
const Peer kSum = {{1, 1}, {2, 1}, {2, kExp}, {1, 1}};
// Subtract, exp and multiply.
const Peer kSumGradient = {{2, 1}, {2, kExp}, {2, 1}};
// A parallel scan combines each element at least twice.
const Peer kScan = {{2, 2 * kPair}};

const Operation kPairs[] = {
    {"logaddexp",
     [](Operands& o) { cuda::logaddexp(o.x(), o.terms(), o.for_terms(), kStream); },
     {{3, kPair}}},
    {"logaddexp, transposed",
     [](Operands& o) { cuda::logaddexp(o.x(), o.transposed(), o.for_terms(), kStream); },
     {{3, kPair}}},
    {"logaddexp, broadcast",
     [](Operands& o) { cuda::logaddexp(o.x(), o.input(1, o.columns), o.for_terms(), kStream); },
     {{2, kPair}}},
    {"logaddexp backward",
     [](Operands& o) {
       cuda::logaddexp_backward(o.terms(), o.x(), o.terms(), o.for_terms(), o.for_terms(), kStream);
     },
     kPairGradients},
    {"logaddexp backward, transposed",
     [](Operands& o) {
       cuda::logaddexp_backward(o.terms(), o.x(), o.transposed(), o.for_terms(), o.for_terms(),
                                kStream);
     },
     kPairGradients},
    {"logaddexp backward, broadcast",
     [](Operands& o) {
       cuda::logaddexp_backward(o.terms(), o.x(), o.input(1, o.columns), o.for_terms(),
                                o.output({1, o.columns}), kStream);
     },
     twice({{2, 1}, {2, kExp}, {2, 1}, {3, kDivide}}) + Peer{{1, 1}}},
};

const Operation kLogSumExp{
    "logsumexp", [](Operands& o) { cuda::logsumexp(o.x(), 1, o.for_rows(), kStream); }, kSum};
const Operation kLogSumExpBackward{"logsumexp backward",
                                   [](Operands& o) {
                                     cuda::logsumexp_backward(o.input(o.rows, 1), o.x(), 1,
                                                              o.for_terms(), kStream);
                                   },
                                   kSumGradient};
const Operation kLogSoftmax{
    "log_softmax",
    [](Operands& o) { cuda::log_softmax(o.x(), 1, o.for_terms(), kStream); },
    {{2, kExp + 5}}};
const Operation kLogSoftmaxBackward{
    "log_softmax backward",
    [](Operands& o) { cuda::log_softmax_backward(o.terms(), o.x(), 1, o.for_terms(), kStream); },
    {{3, kExp + 2}}};
const Operation kSoftmax{"softmax",
                         [](Operands& o) { cuda::softmax(o.x(), 1, o.for_terms(), kStream); },
                         {{2, 2 * kExp + kDivide + 4}}};
const Operation kSoftmaxBackward{
    "softmax backward",
    [](Operands& o) { cuda::softmax_backward(o.terms(), o.x(), 1, o.for_terms(), kStream); },
    {{3, 1}, {3, 2}}};
const Operation kWeighted{
    "weighted logsumexp",
    [](Operands& o) { cuda::logsumexp(o.x(), o.terms(), 1, o.for_rows(), o.for_rows(), kStream); },
    kSum + Peer{{3, 1}}};
const Operation kColumns{"logsumexp of columns",
                         [](Operands& o) {
                           cuda::logsumexp(o.x(), 0, o.output({1, o.columns}), kStream);
                         },
                         kSum};
const Operation kLogCumSumExp{
    "logcumsumexp", [](Operands& o) { cuda::logcumsumexp(o.x(), 1, o.for_terms(), kStream); },
    kScan};
// For each sign of the cotangent: log, subtract, a scan, add and exp. Then their difference.
const Operation kLogCumSumExpBackward{
    "logcumsumexp backward",
    [](Operands& o) { cuda::logcumsumexp_backward(o.terms(), o.x(), 1, o.for_terms(), kStream); },
    twice(Peer{{2, kLog}, {3, 1}} + kScan + Peer{{3, 1}, {2, kExp}}) + Peer{{3, 1}}};

const Operation kTokens[] = {
    {"selective_log_softmax",
     [](Operands& o) {
       cuda::selective_log_softmax(o.x(), o.first_tokens(), 1, o.for_rows(), kStream);
     },
     kLogSoftmax.peer},
    {"selective_log_softmax with entropy",
     [](Operands& o) {
       cuda::selective_log_softmax(o.x(), o.first_tokens(), 1, o.for_rows(), kStream, o.for_rows());
     },
     kLogSoftmax.peer + Peer{{2, kExp}, {3, 1}, {1, 1}}},
    {"selective_log_softmax backward",
     [](Operands& o) {
       const ConstView x = o.x();
       const ConstView index = o.first_tokens();
       const TokenOptions options = o.with_summary(kTokenSummarySize);
       cuda::selective_log_softmax(x, index, 1, o.for_rows(), kStream, std::nullopt, options);
       o.forget_launches();
       cuda::selective_log_softmax_backward(o.input(o.rows, 1), x, index, 1, o.for_terms(), kStream,
                                            std::nullopt, options);
     },
     Peer{{1, 0}} + kLogSoftmaxBackward.peer},
    {"softmax_kl",
     [](Operands& o) { cuda::softmax_kl(o.x(), o.terms(), 1, o.for_rows(), kStream); },
     twice(kLogSoftmax.peer) + Peer{{2, kExp}, {3, 1}, {3, 1}, {1, 1}}},
};

// The peer broadcasts and adds, and then takes logsumexp.
const Operation kProducts[] = {
    {"logmatmulexp by 128 columns",
     [](Operands& o) {
       cuda::logmatmulexp(o.x(), o.input(o.columns, kProductWidth),
                          o.output({o.rows, kProductWidth}), kStream);
     },
     Peer{{1, 1}} + kSum, kProductWidth},
    {"logmatmulexp backward by 128 columns",
     [](Operands& o) {
       cuda::logmatmulexp_backward(o.input(o.rows, kProductWidth), o.x(),
                                   o.input(o.columns, kProductWidth), o.for_terms(),
                                   o.output({o.columns, kProductWidth}), kStream);
     },
     kSumGradient + twice({{1, 1}}), kProductWidth},
};

struct Work {
  std::string name() const {
    constexpr const char* kData[] = {"", ", normalised", ", half -inf", ", half -1e9"};
    return operation->name + (", " + core::name_of(type)) + ", " + std::to_string(rows) + " x " +
           std::to_string(columns) + kData[static_cast<int>(data)];
  }
  double elements() const {
    return static_cast<double>(rows * columns * operation->terms_for_each_element);
  }

  const Operation* operation;
  DType type;
  int64_t rows;
  int64_t columns;
  double most_over_memory;  // the target up to float32, or 0 for none
  Data data = Data::normal;
};

constexpr double kNoTarget = 0;
constexpr double kStreaming = 1.5;
constexpr double kShortOrScan = 4;
constexpr double kMostOverPeer = 1.5;
constexpr double kMostOverNormalData = 10;

std::vector<Work> all_work(double scale) {
  std::vector<Work> all;
  const auto scaled = [&](int64_t size) {
    return std::max<int64_t>(std::llround(scale * static_cast<double>(size)), 1);
  };
  const auto add = [&](const Operation& operation, int64_t rows, int64_t columns, double target,
                       Data data = Data::normal) {
    for (const DType type : {DType::bfloat16, DType::float32, DType::float64}) {
      all.push_back({&operation, type, rows, columns, target, data});
    }
  };
  for (const Operation& pair : kPairs) {
    all.push_back({&pair, DType::float16, scaled(1024), 2048, kStreaming});
    add(pair, scaled(1024), 2048, kStreaming);
  }
  for (const Operation* sum :
       {&kLogSumExp, &kLogSumExpBackward, &kLogSoftmax, &kLogSoftmaxBackward}) {
    add(*sum, scaled(32), 128256, kStreaming);
    add(*sum, scaled(64), 50257, kStreaming);
    add(*sum, scaled(32768), 64, kShortOrScan);
    add(*sum, scaled(131072), 8, kShortOrScan);
  }
  for (const Operation* sum : {&kSoftmax, &kSoftmaxBackward, &kWeighted})
    add(*sum, scaled(64), 50257, kNoTarget);
  for (const Operation& tokens : kTokens) add(tokens, scaled(32), 128256, kNoTarget);
  add(kColumns, scaled(2048), 2048, kNoTarget);
  for (const Operation* scan : {&kLogCumSumExp, &kLogCumSumExpBackward}) {
    const double target = scan == &kLogCumSumExp ? kShortOrScan : kNoTarget;
    add(*scan, scaled(1024), 1024, target);
    add(*scan, 1, scaled(1 << 20), target);
  }
  for (const Data data : {Data::normalised, Data::minus_infinity, Data::minus_a_billion}) {
    for (const Operation* sum : {&kLogSumExp, &kLogSoftmax}) {
      add(*sum, scaled(32), 128256, kNoTarget, data);
      add(*sum, scaled(32768), 64, kNoTarget, data);
    }
    add(kLogCumSumExp, scaled(1024), 1024, kNoTarget, data);
  }
  for (const Operation& product : kProducts) add(product, scaled(128), 256, kNoTarget);
  return all;
}

struct Estimate {
  std::vector<ptx::Launch> launches;
  Times memory_limit;
};

Times times_of(std::span<const ptx::Launch> launches) {
  Times times;
  for (const ptx::Launch& launch : launches) {
    times.add_launch(static_cast<double>(launch.counts.instructions()),
                     static_cast<double>(launch.counts.issued[ptx::kFloat64]),
                     static_cast<double>(launch.counts.bytes()));
  }
  return times;
}

const Estimate& estimate(const Work& work) {
  static std::map<std::string, Estimate> known;
  const auto [entry, is_new] = known.try_emplace(work.name());
  if (is_new) {
    ptx::Device gpu;
    Operands operands(gpu, work.type, work.data, work.rows, work.columns);
    work.operation->call(operands);
    entry->second.launches = gpu.launches;
    entry->second.memory_limit.add_launch(0, 0, static_cast<double>(operands.least_bytes));
  }
  return entry->second;
}

struct Target {
  double most;
  const char* of;
  Times times;
};

Target target_of(const Work& work) {
  if (work.data != Data::normal) {
    Work normal = work;
    normal.data = Data::normal;
    return {kMostOverNormalData, "normal data", times_of(estimate(normal).launches)};
  }
  if (work.type != DType::float64)
    return {work.most_over_memory, "memory", estimate(work).memory_limit};
  Times peer;
  for (const Pass& pass : work.operation->peer) {
    peer.add_launch(0, work.elements() * pass.float64_instructions,
                    work.elements() * pass.tensors * sizeof(double));
  }
  return {kMostOverPeer, "PyTorch", peer};
}

void print_ratios(const Times& times, const Times& basis) {
  for (size_t i = 0; i < times.on.size(); ++i) std::printf(" %.2f |", times.on[i] / basis.on[i]);
}

void print_counts(const std::string& name, std::span<const ptx::Launch> launches,
                  const Work& work) {
  const auto for_each_element = [&](auto count_of) {
    int64_t total = 0;
    for (const ptx::Launch& launch : launches) total += count_of(launch.counts);
    return static_cast<double>(total) / work.elements();
  };
  int64_t longest = 0;
  for (const ptx::Launch& launch : launches)
    longest = std::max(longest, launch.counts.longest_thread);
  std::printf("| %s | %.1f | %.1f | %.1f | %.1f | %zu | %lld |", name.c_str(),
              for_each_element([](const ptx::Counts& c) { return c.instructions(); }),
              for_each_element([](const ptx::Counts& c) { return c.issued[ptx::kFloat64]; }),
              for_each_element([](const ptx::Counts& c) { return c.bytes(); }),
              for_each_element(
                  [](const ptx::Counts& c) { return c.sectors_requested * ptx::kSectorBytes; }),
              launches.size(), static_cast<long long>(longest));
  print_ratios(times_of(launches), estimate(work).memory_limit);
}

// Without its parameters and the usual namespaces.
std::string short_name(const std::string& kernel) {
  std::string name = ptx::demangled(kernel);
  for (const std::string_view clutter :
       {"void ", "logaddexp::", "cuda::", "ops::", "single_lane::", "(anonymous namespace)::"}) {
    for (size_t at = 0; (at = name.find(clutter, at)) != name.npos;) name.erase(at, clutter.size());
  }
  if (name.ends_with(')')) name.erase(std::min(name.find(">("), name.rfind('(') - 1) + 1);
  return name;
}

void print_launch(const ptx::Launch& launch, const Work& work) {
  const std::string kernel = short_name(launch.kernel);
  print_counts("- `" + kernel + "`, " + std::to_string(launch.grid.blocks.count()) + " blocks",
               {&launch, 1}, work);
  constexpr const char* kNames[ptx::kUnits] = {"integer", "FP32",   "FP64",
                                               "special", "memory", "control"};
  for (size_t unit = 0; unit < ptx::kUnits; ++unit) {
    std::printf(" %s %.1f", kNames[unit],
                static_cast<double>(launch.counts.issued[unit]) / work.elements());
  }
  std::printf(" | | | |\n");
}

void print_work(const Work& work, bool shows_launches) {
  const std::vector<ptx::Launch>& launches = estimate(work).launches;
  print_counts(work.name(), launches, work);
  const Target target = target_of(work);
  if (target.most == kNoTarget) {
    std::printf(" | | | |\n");
  } else {
    const Times times = times_of(launches);
    const bool is_met =
        std::ranges::equal(times.on, target.times.on,
                           [&](double ours, double basis) { return ours <= target.most * basis; });
    std::printf(" %gx %s |", target.most, target.of);
    print_ratios(times, target.times);
    std::printf(" %s |\n", is_met ? "yes" : "NO");
  }
  if (!shows_launches) return;
  for (const ptx::Launch& launch : launches) print_launch(launch, work);
}

int run(std::span<char*> arguments) {
  bool shows_launches = false;
  double scale = 1;
  std::string pattern = "*";
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string argument = arguments[i];
    if (argument == "--launches") {
      shows_launches = true;
    } else if (argument == "--scale" && i + 1 < arguments.size()) {
      scale = std::strtod(arguments[++i], nullptr);
      if (!(scale > 0 && scale <= 1024))
        throw ArgumentError("the scale must be above 0, and at most 1024");
    } else if (argument.starts_with('-')) {
      std::fputs(kUsage, stderr);
      return argument == "--help" ? 0 : 2;
    } else {
      pattern = "*" + argument + "*";
    }
  }
  if (const auto& why = ptx::obstacle()) throw DeviceError(*why);
  std::vector<Work> chosen = all_work(scale);
  std::erase_if(chosen, [&](const Work& work) {
    return fnmatch(pattern.c_str(), work.name().c_str(), 0) != 0;
  });
  if (chosen.empty()) throw ArgumentError("no work has such a name");

  std::puts(
      "Estimated from counts of the PTX. Nothing here was measured on a GPU.\n"
      "Instructions and bytes are for each element, or for each term of a product.\n\n"
      "| Work | Instructions | FP64 | Bytes | Bytes requested | Launches | Longest thread "
      "| H100 over memory limit, estimated | RTX 4090 over memory limit, estimated "
      "| Target | H100 over its basis, estimated | RTX 4090 over its basis, estimated | Met |\n"
      "|---|---|---|---|---|---|---|---|---|---|---|---|---|");
  for (const Work& work : chosen) {
    print_work(work, shows_launches);
    std::fflush(stdout);
  }
  return 0;
}

}  // namespace
}  // namespace logaddexp

int main(int count, char** arguments) try {
  return logaddexp::run({arguments, static_cast<size_t>(count)});
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
