// The driver for scans. Each stage writes NaN where it is in doubt. The next scans only the parts
// of the row that hold a NaN, and merely adds up what lies before them. So the time is linear
// whatever the input.
#include <algorithm>
#include <cmath>
#include <vector>

#include "cpu/rows/engine.h"
#include "cpu/rows/retry.h"
#include "cpu/rows/scan_schedule.h"
#include "ops/rows/exact.h"

namespace logaddexp::cpu::rows {
namespace {

constexpr int64_t kPartLength = kLongestRun;

// One stage on some rows.
class Pass {
 public:
  Pass(const Batch& batch, const Kernels& kernels, bool run_across, Stage stage, bool is_first)
      : batch_(batch),
        kernels_(kernels.of(stage)),
        summation_(batch, kernels, run_across, stage),
        extents_(scan_extents(kernels, batch.lanes)),
        stage_(stage),
        is_first_(is_first) {
    const core::Rows& rows = batch.rows;
    const int64_t length = rows.along.size;
    const ops::row::Effort of_sums = summation_.effort();
    const int64_t merges = ceil_div(length, std::min(extents_.steps, ops::row::kScanDepth));
    setting_ = setting_of(
        stage, rows.call->options.base, false, rows.dtype[rows.result],
        {length, ops::row::kScanDepth + of_sums.depth, 2 * merges + 3 * of_sums.merges, length});
    if (rows.call->options.mode == Mode::fast) setting_ = setting_.without_errors();
  }

  int64_t width() const { return std::max(extents_.width, summation_.extents().width); }

  void start(Sums sums) const {
    summation_.start_from(batch_.rows.call->options.initial, sums, width(), setting_);
  }

  void add_up(Workspace& own, int64_t first, int64_t end, Sums sums) const {
    summation_.add_range(own, first, end, sums, setting_);
  }

  void merge(Sums into, Sums from) const { kernels_.merge(into, from, batch_.lanes, setting_); }

  // Advances the sums, and writes nothing.
  void skip(Workspace& own, int64_t first, int64_t end, Sums sums) const {
    if (first == end) return;
    add_up(own, first, end, own.sums(1));
    merge(sums, own.sums(1));
  }

  // Advances the sums. For each lane, `ends` gets where its unsettled results end, or 0.
  void scan(Workspace& own, int64_t first, int64_t end, Sums sums, int64_t* ends) const {
    static_assert(Sums::kMembers * kScanPanelSize <= 2 * Workspace::kCapacity);  // shifts and low
    const ScanPanels panels{.values = own.panels[0],
                            .shifts = own.panels[2],
                            .high = own.panels[1],
                            .low = own.panels[2] + Workspace::kCapacity};
    std::fill_n(ends, batch_.lanes, 0);
    for (int64_t i = first; i < end; i += extents_.steps) {
      const Panel panel{batch_, i, {std::min(extents_.steps, end - i), extents_.width}};
      if (!is_first_ && !has_mark(own, panel)) {
        skip(own, i, i + panel.extents.steps, sums);
        continue;
      }
      own.load(core::kValues, panel, panels.values);
      const bool is_flat = changes_nothing(own.kernels, panels.values, panel.extents, sums);
      kernels_.scan(panels, is_flat ? Extents{1, 1} : panel.extents, sums, setting_);
      if (is_flat) {
        for (double* const side : {panels.values, panels.high})
          std::fill_n(side, panel.extents.steps, double{*side});
      }
      if (!is_first_) {
        own.load(batch_.rows.result, panel, panels.low);
        own.kernels.keep_settled(panels.low, panels.values, panels.high, panel.extents.size());
      }
      own.settle(panel, panels.values, panels.high, [&](int64_t j) {
        extents_.width == 1 ? * ends = i + j + 1
                            : ends[j % extents_.width] = i + j / extents_.width + 1;
      });
    }
  }

 private:
  bool has_mark(Workspace& own, const Panel& panel) const {
    double* const results = own.panels[0];
    own.load(batch_.rows.result, panel, results);
    return std::any_of(results, results + panel.extents.size(),
                       [](double a) { return std::isnan(a); });
  }

  // Whether the terms would all become 0, or add up to less than the error allowed for one merge.
  // That is so in the far tail of a distribution.
  bool changes_nothing(const Kernels& kernels, const double* values, Extents extents,
                       Sums sums) const {
    if (extents.width != 1 || extents.steps != kScanPanelSize) return false;
    using namespace ops::row;
    constexpr double kBelowEveryStage = -1250;  // binades, at which each takes a power for 0
    const bool is_precise = stage_ == Stage::precise;
    const double unit = setting_.radix.unit_high;
    const double shift = *sums.member(0) * (is_precise ? unit : 1);
    const double size = std::logb(*sums.member(4)) - (is_precise ? kPreciseBinades : 0);
    const double share = (is_precise ? kErrorOfPreciseMerge : kErrorOfMerge) / (2 * kScanPanelSize);
    const double lowest = shift + std::clamp(size + std::logb(share), kBelowEveryStage, 0.0) * unit;
    return values[0] < lowest && kernels.product.largest(values, extents.steps) < lowest;
  }

  const Batch& batch_;
  const StageKernels& kernels_;
  Summation summation_;
  Extents extents_;
  Stage stage_;
  bool is_first_;
  Setting setting_{};
};

class BatchScan {
 public:
  BatchScan(const Batch& batch, const ScanSchedule& schedule)
      : batch_(batch),
        schedule_(schedule),
        parts_(ceil_div(length(), kPartLength)),
        ends_(parts_ * batch.lanes) {
    for (int64_t part = 0; part < parts_; ++part)
      std::fill_n(ends_of(part), batch.lanes, std::min((part + 1) * kPartLength, length()));
  }

  void run(Workspace& workspace, std::span<const Stage> stages) {
    through_stages(
        stages, 0, batch_.lanes,
        [&](const Stage& stage, int64_t first, int64_t lanes, Doubts& doubts) {
          const int64_t each = lanes < kFewestLanes ? 1 : lanes;
          for (int64_t i = 0; i < lanes; i += each)
            run_parts(workspace, stage, &stage == stages.data(), first + i, each);
          for (int64_t i = 0; i < lanes; ++i) {
            if (last_end(first + i, 1) != 0) doubts.add(i);
          }
        },
        [&](int64_t lane) {
          const Row row(batch_, lane);
          const core::Options& options = batch_.rows.call->options;
          exact_scan(row, last_end(lane, 1), ops::row::Start{options.base, false, options.initial},
                     row.precision());
        });
  }

 private:
  int64_t length() const { return batch_.rows.along.size; }

  // For each lane, where the part's unsettled results end, or 0.
  int64_t* ends_of(int64_t part) { return &ends_[part * batch_.lanes]; }

  int64_t end_in(int64_t part, int64_t first_lane, int64_t lanes) {
    return *std::max_element(ends_of(part) + first_lane, ends_of(part) + first_lane + lanes);
  }

  int64_t last_end(int64_t first_lane, int64_t lanes) {
    int64_t end = 0;
    for (int64_t part = parts_; end == 0 && part-- > 0;) end = end_in(part, first_lane, lanes);
    return end;
  }

  // Threads share a long row by stretches, each of which starts from the sum of those before it.
  void run_parts(Workspace& workspace, Stage stage, bool is_first, int64_t first_lane,
                 int64_t lanes) {
    const Batch batch = batch_.slice(first_lane, lanes);
    const Pass pass(batch, workspace.kernels, schedule_.batches.run_across(), stage, is_first);
    const int threads = schedule_.threads_in_batch;
    const int64_t parts = ceil_div(last_end(first_lane, lanes), kPartLength);
    const int64_t each = ceil_div(parts, int64_t{threads == 1 ? 1 : 4 * threads});
    const int64_t stretches = parts == 0 ? 0 : ceil_div(parts, each);

    PartSums before(stretches, pass.width());
    for (int64_t i = 0; i < stretches; ++i) pass.start(before[i]);
    run_tasks(workspace, threads, stretches - 1, [&](Workspace& own, int64_t i) {
      pass.add_up(own, i * each * kPartLength, (i + 1) * each * kPartLength, before[i + 1]);
    });
    for (int64_t i = 1; i < stretches; ++i) {
      workspace.sums(0).copy(before[i - 1], lanes);
      pass.merge(workspace.sums(0), before[i]);
      before[i].copy(workspace.sums(0), lanes);
    }

    run_tasks(workspace, threads, stretches, [&](Workspace& own, int64_t i) {
      int64_t done = i * each * kPartLength;
      for (int64_t part = i * each; part < std::min((i + 1) * each, parts); ++part) {
        const int64_t first = part * kPartLength;
        const int64_t end = end_in(part, first_lane, lanes);
        if (end == 0) continue;
        pass.skip(own, done, first, before[i]);
        pass.scan(own, first, end, before[i], ends_of(part) + first_lane);
        done = end;
      }
    });
  }

  const Batch& batch_;
  const ScanSchedule& schedule_;
  int64_t parts_;
  std::vector<int64_t> ends_;
};

}  // namespace

void run(ops::LogCumSumExp /*op*/, const core::Rows& rows, const Context& context) {
  static constexpr Stage kNarrow[] = {Stage::fine, Stage::table, Stage::precise};
  static constexpr Stage kWide[] = {Stage::split, Stage::precise};
  const std::span<const Stage> stages = rows.has_float64 ? std::span<const Stage>(kWide) : kNarrow;
  const ScanSchedule schedule(rows, context);
  run_tasks(context, schedule.threads, schedule.batches.count(), [&](Workspace& own, int64_t i) {
    BatchScan(schedule.batches[i], schedule).run(own, stages);
  });
}

}  // namespace logaddexp::cpu::rows
