// Measures one kernel's error on many pairs, and prints the worst with its input.
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <set>
#include <thread>

#include "accuracy/judge.h"
#include "accuracy/options.h"
#include "core/dtype.h"
#include "dispatch/dispatch.h"
#include "emulation/sim/operator.h"
#include "support/entry.h"
#include "support/operations.h"
#include "support/samples.h"
#include "support/stage_error.h"

namespace accuracy {
namespace {

using namespace logaddexp;

constexpr int64_t kBatch = 1 << 16;
constexpr int64_t kStudyEvery = 4096;  // of the pairs that are clearly right, since MPFR is slow
constexpr size_t kMixed = std::size(samples::kRegions);
constexpr size_t kEveryPair = kMixed + 1;

enum class Device { cpu, ascend_sim, pipe };

const test::Subject& subject_of(const Options& options) {
  std::vector<std::string> names;
  for (const test::Subject& subject : test::kSubjects) names.emplace_back(subject.op.name);
  const test::Subject& named = test::kSubjects[options.choice("--op", names)];
  if (options.choice("--base", {"e", "2"}) == 0 || named.op.base == Base::two) return named;
  const auto twin = std::ranges::find(names, std::string(named.op.name) + "2");
  if (twin == names.end()) throw Error(std::string(named.op.name) + " has no base 2");
  return test::kSubjects[twin - names.begin()];
}

struct Task {
  explicit Task(const Options& options)
      : dtype(static_cast<DType>(
            options.choice("--type", {"float16", "bfloat16", "float32", "float64"}))),
        format(std::array{reference::kFloat16, reference::kBfloat16, reference::kFloat32,
                          reference::kFloat64}[static_cast<int>(dtype)]),
        subject(subject_of(options)),
        mode(static_cast<Mode>(options.choice("--mode", {"accurate", "fast"}))),
        device(static_cast<Device>(options.choice("--device", {"cpu", "ascend-sim", "pipe"}))),
        isa(cpu::choose_isa(options.text("--isa").c_str())),
        lists_hardest(options.choice("--hardest", {"no", "yes"}) == 1) {
    std::vector<std::string> regions;
    for (const auto& named : samples::kRegions) regions.emplace_back(named.name);
    regions.insert(regions.end(), {"mixed", "every-pair"});
    region = options.choice("--region", regions);
    batches = region == kEveryPair ? 1 << 16
                                   : std::llround(std::ceil(options.number("--count") / kBatch));
    if (!options.text("--isa").empty() && options.text("--isa") != name_of(isa)) {
      throw Error("this machine does not run " + options.text("--isa"));
    }
    if (batches < 1) throw Error("the count is not positive");
    if (region == kEveryPair && format.bytes != 2)
      throw Error("every-pair is for the 16-bit types");
    if (device == Device::ascend_sim &&
        (subject.reference == reference::Op::logsubexp || format.bytes == 8)) {
      throw Error("the Ascend operators are the two sums, and have no float64");
    }
  }

  bool must_round_correctly() const {
    if (device == Device::ascend_sim) return format.bytes == 2 && mode == Mode::accurate;
    return device == Device::cpu && (format.bytes == 2 || mode == Mode::accurate);
  }

  DType dtype;
  reference::Format format;
  const test::Subject& subject;
  Mode mode;
  Device device;
  cpu::Isa isa;
  bool lists_hardest;
  size_t region;
  int64_t batches;
};

struct Findings {
  void add(const Findings& other) {
    faults += other.faults;
    by_mpfr += other.by_mpfr;
    add(other.shares);
    hardest.insert(other.hardest.begin(), other.hardest.end());
    add(other.worst, other.x, other.y);
  }

  void add(const std::array<double, 4>& errors) {
    for (size_t i = 0; i < shares.size(); ++i) shares[i] = std::max(shares[i], errors[i]);
  }

  void add(double error, double a, double b) {
    if (error > worst) std::tie(worst, x, y) = std::tie(error, a, b);
  }

  int64_t faults = 0;  // misrounded, or outside the contract
  int64_t by_mpfr = 0;
  double worst = 0;
  double x = 0;
  double y = 0;
  std::array<double, 4> shares{};               // each stage's worst error, over its derived bound
  std::set<std::pair<double, double>> hardest;  // the studied pairs that the second stage leaves
};

template <class Bits>
struct Batch {
  Batch(const Task& task, int64_t index) {
    if (task.region == kEveryPair) {
      for (int64_t i = 0; i < kBatch; ++i) std::tie(x[i], y[i]) = std::pair(index, i);
      return;
    }
    // Aiming a pair costs more than judging it, so each brings its neighbours.
    constexpr int64_t kNeighbours = 16;
    samples::Sampler sampler(task.format, task.subject.reference, index);
    const size_t region = task.region == kMixed ? index % kMixed : task.region;
    for (int64_t i = 0; i < kBatch; i += kNeighbours) {
      const samples::Pair pair = sampler.next(samples::kRegions[region].region);
      for (int64_t n = 0; n < kNeighbours; ++n) {
        x[i + n] = static_cast<Bits>(pair.x + n % 4 - 1);
        y[i + n] = static_cast<Bits>(pair.y + n / 4 - 1);
      }
    }
  }

  std::vector<Bits> x = std::vector<Bits>(kBatch);
  std::vector<Bits> y = x;
  std::vector<Bits> out = x;
};

void ask_over_pipe(const ConstView& x, const ConstView& y, const View& out, size_t bytes) {
  std::fwrite(&kBatch, sizeof kBatch, 1, stdout);
  std::fwrite(x.data, bytes, kBatch, stdout);
  std::fwrite(y.data, bytes, kBatch, stdout);
  std::fflush(stdout);
  if (std::fread(out.data, bytes, kBatch, stdin) != kBatch) throw Error("the pipe gave no answer");
}

template <class Bits>
void compute(const Task& task, int64_t index, Batch<Bits>& batch) {
  const ConstView x(batch.x.data(), task.dtype, kBatch);
  const ConstView y(batch.y.data(), task.dtype, kBatch);
  const View out(batch.out.data(), task.dtype, kBatch);
  if (task.device == Device::pipe) return ask_over_pipe(x, y, out, sizeof(Bits));
  if (task.device == Device::cpu) {
    return dispatch::forward(task.subject.op, x, y, out, task.mode, dispatch::Cpu{task.isa});
  }
  sim::Launch launch = make_launch(
      sim::tile(test::ascend_type(task.subject, task.mode), x, y, out).value(), x, y, out);
  // Errors of one sign are the worst, so most batches have those.
  const double ulps = index % 2 == 0 ? 2 : -2;
  launch.inaccuracy = {.exp_ulps = ulps, .div_ulps = index % 8 < 6 ? ulps : -ulps};
  sim::run(launch);
}

// How many results change with the stage that their pairs enter at.
template <class Bits>
int64_t differences_by_entry(const Task& task, const Judge& judge, const Batch<Bits>& batch) {
  std::vector<Bits> out(kBatch);
  int64_t count = 0;
  for (const test::Entry entry : test::kEntries) {
    if (entry == test::Entry::shortcut && task.isa != cpu::Isa::avx512) continue;
    core::visit(task.dtype, [&]<class T>(T) {
      test::run_from(entry, task.subject.op.on_cpu(task.isa).template get<T>(task.mode),
                     reinterpret_cast<const T*>(batch.x.data()),
                     reinterpret_cast<const T*>(batch.y.data()), reinterpret_cast<T*>(out.data()),
                     kBatch);
    });
    for (int64_t i = 0; i < kBatch; ++i) {
      if (out[i] == batch.out[i]) continue;
      count += reference::identical(judge.value(out[i]), judge.value(batch.out[i])) ? 0 : 1;
    }
  }
  return count;
}

template <class Op, class T>
void study_stages(double x, double y, Findings& findings) {
  using namespace stage_error;
  findings.add(of_each<Op, T>(x, y));
  if (!attempt<T>(evaluate<SecondStage<Op, T, double>>(x, y)).is_certain) {
    findings.hardest.emplace(x, y);
  }
}

void study_stages(const Task& task, double x, double y, Findings& findings) {
  test::with_descriptor(task.subject, [&]<class Op>(Op) {
    core::visit(task.dtype, [&]<class T>(T) { study_stages<Op, T>(x, y, findings); });
  });
}

template <class Bits>
void judge_batch(const Task& task, Judge& judge, const Batch<Bits>& batch, Findings& findings) {
  if (task.must_round_correctly() && task.device == Device::cpu) {
    findings.faults += differences_by_entry(task, judge, batch);
  }
  for (int64_t i = 0; i < kBatch; ++i) {
    const double x = judge.value(batch.x[i]);
    const double y = judge.value(batch.y[i]);
    const double result = judge.value(batch.out[i]);
    if (task.must_round_correctly()) {
      const Judge::Verdict verdict = judge.correctly_rounded(x, y, batch.out[i]);
      findings.faults += verdict == Judge::Verdict::wrong ? 1 : 0;
      findings.by_mpfr += verdict == Judge::Verdict::right_by_mpfr ? 1 : 0;
      const bool is_close_call =
          verdict != Judge::Verdict::right && (sizeof(Bits) < 8 || i % 64 == 0);
      if (!is_close_call && i % kStudyEvery != 0) continue;
      if (task.device != Device::cpu) continue;
      if (reference::is_regular(task.subject.reference, x, y)) study_stages(task, x, y, findings);
    }
    const double error = judge.error(x, y, result, findings.worst);
    findings.add(error, x, y);
    if (task.device == Device::ascend_sim) {
      const bool is_fast = task.mode == Mode::fast;
      const bool is_clearly_right = error <= (sizeof(Bits) == 2 ? 0.5 : 16) &&
                                    (is_fast || judge.is_clearly_within(1e-4, x, y, result));
      findings.faults +=
          is_clearly_right ||
                  meets_ascend_contract(task.format, task.subject.reference, is_fast, x, y, result)
              ? 0
              : 1;
    } else if (task.device == Device::cpu && !task.must_round_correctly()) {
      findings.faults += error < 4 ? 0 : 1;
    }
  }
}

template <class Bits>
Findings measure(const Task& task) {
  const int threads = task.device == Device::pipe ? 1 : dispatch::thread_limit();
  dispatch::set_thread_limit(1);
  std::vector<Findings> shares(threads);
  std::atomic<int64_t> next = 0;
  const auto work = [&](Findings& findings) {
    Judge judge(task.format, task.subject.reference);
    for (int64_t index = next++; index < task.batches; index = next++) {
      Batch<Bits> batch(task, index);
      compute(task, index, batch);
      judge_batch(task, judge, batch, findings);
      if (index % 64 == 0 && isatty(STDERR_FILENO) != 0) {
        std::fprintf(stderr, "%5.1f%%\r",
                     100.0 * static_cast<double>(index) / static_cast<double>(task.batches));
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (int i = 1; i < threads; ++i) helpers.emplace_back(work, std::ref(shares[i]));
    work(shares[0]);
  }
  for (int i = 1; i < threads; ++i) shares[0].add(shares[i]);
  return shares[0];
}

int run(const Options& options) {
  if (options.text("--op") == "logsumexp") return check_rows(options);
  const Task task(options);
  const Findings findings = task.format.bytes == 2   ? measure<uint16_t>(task)
                            : task.format.bytes == 4 ? measure<uint32_t>(task)
                                                     : measure<uint64_t>(task);
  std::fprintf(stderr, "%s, %s, %s, %s, %s: %ld pairs, ", task.subject.op.name, task.format.name,
               options.text("--mode").c_str(),
               task.device == Device::cpu ? name_of(task.isa) : options.text("--device").c_str(),
               options.text("--region").c_str(), task.batches * kBatch);
  if (task.device == Device::ascend_sim) {
    std::fprintf(stderr, "%ld outside the contract; ", findings.faults);
  } else if (task.must_round_correctly()) {
    std::fprintf(stderr,
                 "%ld misrounded, %ld decided by MPFR, of those studied "
                 "%zu pass the second stage, and the shortcut and three stages used "
                 "%.2f, %.2f, %.2f and %.2f of their bounds; ",
                 findings.faults, findings.by_mpfr, findings.hardest.size(), findings.shares[0],
                 findings.shares[1], findings.shares[2], findings.shares[3]);
  }
  std::fprintf(stderr, "worst %.3f ULP of S at (%a, %a)\n", findings.worst, findings.x, findings.y);
  for (const auto& [x, y] : findings.hardest) {
    if (!task.lists_hardest) break;
    const auto bits = [&](double value) { return encode(task.format, value); };
    std::printf("%s,%s,hardest,0x%lx,0x%lx,0x%lx\n", task.format.name,
                task.subject.op.base == Base::e ? "e" : "2", bits(x), bits(y),
                bits(reference::rounded(task.format, task.subject.reference, x, y)));
  }
  return findings.faults == 0 && std::ranges::max(findings.shares) < 1 ? EXIT_SUCCESS
                                                                       : EXIT_FAILURE;
}

}  // namespace
}  // namespace accuracy

int main(int count, char** words) try {
  return accuracy::run(accuracy::Options(count, words));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
