// The driver for scans. Each stage writes NaN where it is in doubt, and the next goes over the
// row again only as far as the last doubt. So the time is linear whatever the input.
#include <algorithm>
#include <vector>

#include "cpu/rows/engine.h"
#include "cpu/rows/retry.h"
#include "cpu/rows/scan_schedule.h"
#include "ops/rows/exact.h"

namespace logaddexp::cpu::rows {
namespace {

// Threads share a long row by parts, each of which starts from the sum of those before it. Parts
// also keep the error, which grows with the steps, from making every very long row doubtful.
class BatchScan {
 public:
  BatchScan(const Batch& batch, const ScanSchedule& schedule, const ops::row::Start& start)
      : batch_(batch),
        schedule_(schedule),
        start_(start),
        part_length_(schedule.threads_in_batch > 1 || length() > (1 << 20)
                         ? std::max<int64_t>(2 * kLeastShare / batch.lanes, 1024)
                         : length()),
        parts_(ceil_div(length(), part_length_)),
        ends_(parts_ * batch.lanes) {
    for (int64_t part = 0; part < parts_; ++part) {
      std::fill_n(ends_of(part), batch.lanes, std::min((part + 1) * part_length_, length()));
    }
  }

  void run(Workspace& workspace, std::span<const Stage> stages) {
    through_stages(
        stages, 0, batch_.lanes,
        [&](Stage stage, int64_t first, int64_t lanes, Doubts& doubts) {
          const int64_t each = lanes < kFewestLanes ? 1 : lanes;
          for (int64_t i = 0; i < lanes; i += each) run_parts(workspace, stage, first + i, each);
          for (int64_t i = 0; i < lanes; ++i) {
            if (last_end(first + i, 1) != 0) doubts.add(i);
          }
        },
        [&](int64_t lane) {
          const Row row(batch_, lane);
          exact_scan(row, last_end(lane, 1), start_, row.precision());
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

  void run_parts(Workspace& workspace, Stage stage, int64_t first_lane, int64_t lanes) {
    const Batch batch = batch_.slice(first_lane, lanes);
    const Extents extents = scan_extents(workspace.kernels, lanes);
    const int64_t parts = ceil_div(last_end(first_lane, lanes), part_length_);
    const Summation summation(batch, workspace.kernels, schedule_.batches.run_across(), stage);
    ops::row::Effort effort{length(), ops::row::kScanDepth,
                            ceil_div(part_length_, std::min(extents.steps, ops::row::kScanDepth)),
                            length()};
    if (parts > 1) {
      effort.depth += summation.effort().depth;
      effort.merges += summation.effort().merges + 2 * parts;
    }
    const Setting setting =
        setting_of(stage, start_.base, false, batch.rows.dtype[batch.rows.result], effort);

    // First each part's own sum goes in the place of the next.
    PartSums before(parts, extents.width);
    for (int64_t part = 0; part < parts; ++part)
      before[part].fill(extents.width, start_.initial, 1);
    run_tasks(workspace, schedule_.threads_in_batch, parts - 1, [&](Workspace& own, int64_t part) {
      summation.add_range(own, part * part_length_, (part + 1) * part_length_, before[part + 1],
                          setting);
    });
    const Sums running = workspace.sums(0);
    running.copy(before[0], lanes);
    for (int64_t part = 1; part < parts; ++part) {
      workspace.kernels.of(stage).merge(running, before[part], lanes, setting);
      before[part].copy(running, lanes);
    }

    run_tasks(workspace, schedule_.threads_in_batch, parts, [&](Workspace& own, int64_t part) {
      const int64_t end = end_in(part, first_lane, lanes);
      int64_t* const ends = ends_of(part) + first_lane;
      std::fill_n(ends, lanes, 0);
      const ScanPanels panels{own.panels[0], own.panels[1], own.panels[2], own.panels[3]};
      for (int64_t i = part * part_length_; i < end; i += extents.steps) {
        const Panel panel{batch, i, {std::min(extents.steps, end - i), extents.width}};
        own.load(core::kValues, panel, panels.values);
        own.kernels.of(stage).scan(panels, panel.extents, before[part], setting);
        own.settle(panel, panels.values, panels.high,
                   [&](int64_t j) { ends[j % extents.width] = i + j / extents.width + 1; });
      }
    });
  }

  const Batch& batch_;
  const ScanSchedule& schedule_;
  ops::row::Start start_;
  int64_t part_length_;
  int64_t parts_;
  std::vector<int64_t> ends_;
};

}  // namespace

void run(ops::LogCumSumExp /*op*/, const core::Rows& rows, const Context& context) {
  static constexpr Stage kStages[] = {Stage::fine, Stage::split};
  const core::Options& options = rows.call->options;
  const ScanSchedule schedule(rows, context);
  run_tasks(context, schedule.threads, schedule.batches.count(), [&](Workspace& own, int64_t i) {
    BatchScan(schedule.batches[i], schedule, {options.base, false, options.initial})
        .run(own, std::span(kStages).subspan(rows.has_float64 ? 1 : 0));
  });
}

}  // namespace logaddexp::cpu::rows
