// Sums and scans of aimed rows against MPFR, and each vector stage against its bound.

#include "support/rows.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>

#include "accuracy/options.h"
#include "cpu/rows/workspace.h"
#include "dispatch/dispatch.h"

namespace accuracy {
namespace {

using namespace logaddexp;
using cpu::rows::Stage;
using reference::Row;

class Checker {
 public:
  explicit Checker(const Options& options)
      : type_(static_cast<DType>(
            options.choice("--type", {"float16", "bfloat16", "float32", "float64"}))),
        mode_(static_cast<Mode>(options.choice("--mode", {"accurate", "fast"}))),
        cpu_{cpu::choose_isa(options.text("--isa").c_str())},
        workspace_(std::make_unique<cpu::rows::Workspace>(cpu_)) {}

  const reference::Format& format() const {
    static constexpr reference::Format kFormats[] = {reference::kFloat16, reference::kBfloat16,
                                                     reference::kFloat32, reference::kFloat64};
    return kFormats[static_cast<size_t>(type_)];
  }

  // Each value stands `copies` times in the row.
  void check_sum(Row row, int64_t copies = 1) {
    const std::vector<uint64_t> values = packed(row.values);
    const std::vector<uint64_t> weights = packed(row.weights);
    const Dims shape{copies, row.values.size()};
    const ConstView b(weights.data(), type_, shape, {0, 1});
    uint64_t out = 0;
    uint64_t sign = 0;
    const bool is_weighted = !row.weights.empty();
    dispatch::run<ops::LogSumExp>(
        {ConstView(values.data(), type_, shape, {0, 1}),
         is_weighted ? core::Argument(b) : std::nullopt,
         {},
         ConstView(&out, type_, {}),
         is_weighted ? core::Argument(ConstView(&sign, type_, {})) : std::nullopt},
        {0, 1}, {mode_, base_of(row)}, cpu_);
    if (copies > 1) row.weights.assign(row.values.size(), static_cast<double>(copies));
    const reference::Signed expected = rounded(format(), row);
    const double result = decode(format(), out);
    if (mode_ == Mode::fast && is_weighted) return;  // the unit tests have that bound
    if (mode_ == Mode::fast && std::isfinite(expected.value)) return judge_fast(row, result);
    judge(row, result, expected.value);
    if (is_weighted) judge(row, decode(format(), sign), expected.sign);
  }

  // Its last prefix, and another.
  void check_scan(const Row& row, size_t other) {
    const std::vector<uint64_t> values = packed(row.values);
    std::vector<uint64_t> out = values;
    dispatch::run<ops::LogCumSumExp>({ConstView(values.data(), type_, row.values.size()),
                                      ConstView(out.data(), type_, row.values.size())},
                                     0, {.base = base_of(row)}, cpu_);
    for (const size_t i : {row.values.size() - 1, other}) {
      uint64_t bits = 0;
      std::memcpy(&bits, reinterpret_cast<const char*>(out.data()) + i * format().bytes,
                  format().bytes);
      judge(row.prefix(i + 1), decode(format(), bits), rounded(format(), row.prefix(i + 1)).value);
    }
  }

  // The ends are doubles, so a bracket of a few ULP says nothing about the error inside it.
  void study(const Row& row) {
    const auto length = std::ssize(row.values);
    if (length > cpu::rows::kLongestRun || !std::isfinite(rounded(reference::kFloat64, row).value))
      return;
    auto& [values, shifts, high, low] = workspace_->panels;
    const cpu::rows::Sums sums = workspace_->sums(0);
    const bool is_weighted = !row.weights.empty();
    const auto note = [&](Stage stage, double first, double second) {
      if (first == *sums.member(0)) return;  // that end is no estimate, and may be exact
      const double half = (second - first) / 2;
      if (!(half > 0x1p-48 * std::abs(first) && half > 0x1p-150 && half < 0.25)) return;
      double& worst = shares_[static_cast<size_t>(stage)];
      worst = std::max(worst, std::abs(error_of(row, first) - half) / half);
    };
    for (const Stage stage : {Stage::rough, Stage::fine, Stage::table, Stage::split}) {
      if (type_ == DType::float64 && stage < Stage::table) continue;
      const cpu::rows::StageKernels& kernels = workspace_->kernels.of(stage);
      std::ranges::copy(row.values, values);
      if (stage != Stage::fine) {
        auto setting = setting_of(stage, base_of(row), is_weighted, DType::float64,
                                  {length, workspace_->kernels.depth, 0, 0});
        setting.is_signed = true;
        if (is_weighted) workspace_->kernels.drop(values, row.weights.data(), length);
        kernels.add_run[3](values, is_weighted ? row.weights.data() : nullptr, length,
                           {sums, true, setting});
        kernels.bracket(sums, 1, setting, high, low, shifts);
        note(stage, high[0], low[0]);
      }
      if (kernels.scan == nullptr || stage == Stage::table || is_weighted) continue;
      sums.fill(1, -HUGE_VAL, 1);
      const ops::row::Effort effort{length, ops::row::kScanDepth, length / ops::row::kScanDepth + 1,
                                    length};
      kernels.scan({values, shifts, high, low}, {length, 1}, sums,
                   setting_of(stage, base_of(row), false, DType::float64, effort));
      note(stage, values[length - 1], high[length - 1]);
    }
    study_precise(row);
  }

  // That stage's error is in its sum, where no bracket of doubles could show it.
  void study_precise(const Row& row) {
    const auto length = std::ssize(row.values);
    const bool is_weighted = !row.weights.empty();
    double* const values = workspace_->panels[0];
    std::ranges::copy(row.values, values);
    if (is_weighted) workspace_->kernels.drop(values, row.weights.data(), length);
    const auto setting = setting_of(Stage::precise, base_of(row), is_weighted, DType::float64,
                                    {length, std::min(length, workspace_->kernels.depth), 0, 0});
    double sum[cpu::rows::Sums::kMembers];
    workspace_->kernels.of(Stage::precise)
        .add_run[3](values, is_weighted ? row.weights.data() : nullptr, length,
                    {{sum, 1}, true, setting});
    const auto [exponent, lead, high, middle, size, low] = sum;
    if (!(size > 0 && size < 0x1p900)) return;
    Row kept = row;
    kept.values.assign(values, values + length);
    const double error =
        sum_less(kept, 400 - static_cast<int>(exponent), {lead * 0x1p400, high, middle, low});
    double& worst = shares_[static_cast<size_t>(Stage::precise)];
    worst = std::max(worst, std::abs(error) / (size * setting.of_size + setting.floor));
  }

  int report(const Options& options, int64_t terms) const {
    std::fprintf(stderr, "logsumexp, %s, base %s, %s, %s, %s: %ld terms, %ld results, %ld wrong; ",
                 format().name, options.text("--base").c_str(), options.text("--mode").c_str(),
                 name_of(cpu_.isa), options.text("--region").c_str(), terms, results_, faults_);
    std::fprintf(
        stderr,
        "the rough, fine, table, split and precise stages used %.2f, %.2f, %.2f, %.2f and %.2f of "
        "their bounds",
        shares_[0], shares_[1], shares_[2], shares_[3], shares_[4]);
    if (mode_ == Mode::fast)
      std::fprintf(stderr, "; worst error beyond half an ULP: %.1f u", worst_fast_);
    std::fprintf(stderr, "\n");
    return faults_ == 0 && std::ranges::max(shares_) < 1 ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  static Base base_of(const Row& row) { return row.is_base2 ? Base::two : Base::e; }

  std::vector<uint64_t> packed(const std::vector<double>& values) const {
    std::vector<uint64_t> words(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      const uint64_t bits = encode(format(), values[i]);
      std::memcpy(reinterpret_cast<char*>(words.data()) + i * format().bytes, &bits,
                  format().bytes);
    }
    return words;
  }

  void judge(const Row& row, double result, double expected) {
    ++results_;
    if (reference::identical(result, expected) || ++faults_ > 10) return;
    std::fprintf(stderr, "%a, not %a, for %zu terms:", result, expected, row.values.size());
    for (size_t i = 0; i < std::min<size_t>(row.values.size(), 12); ++i) {
      std::fprintf(stderr, " %a e^%a", row.weights.empty() ? 1 : row.weights[i], row.values[i]);
    }
    std::fprintf(stderr, "\n");
  }

  // By the bound of docs/accuracy.md.
  void judge_fast(const Row& row, double result) {
    const bool is_double = type_ == DType::float64;
    const double term = error_of(row, std::ranges::max(row.values));
    const double size = std::min(std::max(term, std::abs(result)), 1.0);
    const double half_ulp = std::ldexp(
        0.501, std::max(std::ilogb(result), format().min_exponent) + 1 - format().precision);
    const double excess =
        std::abs(error_of(row, result)) - half_ulp - (is_double ? 0x1p-960 : 0x1p-64);
    const double units = excess <= 0 ? 0 : excess / size * (is_double ? 0x1p53 : 0x1p24);
    ++results_;
    worst_fast_ = std::max(worst_fast_, units);
    faults_ += units < (is_double ? 4096 : 1024) ? 0 : 1;
  }

  DType type_;
  Mode mode_;
  dispatch::Cpu cpu_;
  std::unique_ptr<cpu::rows::Workspace> workspace_;
  int64_t results_ = 0;
  int64_t faults_ = 0;
  double shares_[5] = {};
  double worst_fast_ = 0;
};

}  // namespace

int check_rows(const Options& options) {
  Checker checker(options);
  std::vector<std::string> regions(std::begin(reference::kRowRegions),
                                   std::end(reference::kRowRegions));
  const size_t count = regions.size();
  regions.insert(regions.end(), {"mixed", "long"});
  const size_t chosen = options.choice("--region", regions);
  const bool is_base2 = options.choice("--base", {"e", "2"}) == 1;
  std::mt19937_64 random(1);
  if (regions[chosen] == "long") {
    constexpr int64_t kCopies = int64_t{1} << 21;
    Row row = sample_row(checker.format(), "normal", is_base2, 1031, random);
    checker.check_sum(row, kCopies);
    return checker.report(options, kCopies * 1031);
  }
  int64_t terms = 0;
  while (static_cast<double>(terms) < options.number("--count")) {
    const size_t length = 1 + random() % (random() % 200 == 0 ? 9000 : random() % 8 == 0 ? 200 : 9);
    const Row row =
        sample_row(checker.format(), regions[chosen < count ? chosen : random() % count], is_base2,
                   length, random);
    checker.check_sum(row);
    if (row.weights.empty()) checker.check_scan(row, random() % length);
    checker.study(row);
    terms += static_cast<int64_t>(length);
  }
  return checker.report(options, terms);
}

}  // namespace accuracy
