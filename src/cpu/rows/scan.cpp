// Takes a scan through the stages. Each writes NaN where it is in doubt, and the next goes over the
// row again only as far as the last doubt. So the time is linear whatever the input.
#include <algorithm>
#include <vector>

#include "cpu/rows/engine.h"
#include "cpu/rows/scan_schedule.h"
#include "ops/logsumexp/exact.h"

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

  void run(Workspace& workspace, Stage stage, int64_t first_lane, int64_t lanes) {
    if (lanes > 1 && lanes < kFewestLanes) {
      for (int64_t i = 0; i < lanes; ++i) run(workspace, stage, first_lane + i, 1);
      return;
    }
    run_parts(workspace, stage, first_lane, lanes);
    uint16_t doubts[kMostLanes];
    int64_t count = 0;
    for (int64_t lane = first_lane; lane < first_lane + lanes; ++lane) {
      const int64_t end = last_end(lane, 1);
      if (end == 0) continue;
      if (stage == Stage::split) {
        exact_scan(Row(batch_, lane), end, start_,
                   math::precision_of(batch_.rows.dtype[core::kResult]));
      } else {
        doubts[count++] = static_cast<uint16_t>(lane);
      }
    }
    for_each_stretch(doubts, count, 1,
                     [&](int64_t lane, int64_t size) { run(workspace, Stage::split, lane, size); });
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
        setting_of(stage, start_.base, false, batch.rows.dtype[core::kResult], effort);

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
      uint16_t doubts[kScanPanelSize];
      for (int64_t i = part * part_length_; i < end; i += extents.steps) {
        const Panel panel{batch, i, {std::min(extents.steps, end - i), extents.width}};
        own.load(core::kValues, panel, panels.values);
        own.kernels.of(stage).scan(panels, panel.extents, before[part], setting);
        const int64_t count = own.settle(panel, panels.values, panels.high, doubts);
        for (int64_t j = 0; j < count; ++j)
          ends[doubts[j] % extents.width] = i + doubts[j] / extents.width + 1;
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

void scan(const core::Rows& rows, Base base, double initial, const Context& context) {
  const Stage stage =
      first_stage(Stage::fine, {rows.dtype[core::kValues], rows.dtype[core::kResult]});
  const ScanSchedule schedule(rows, context);
  run_tasks(
      context, schedule.threads, schedule.batches.count(), [&](Workspace& workspace, int64_t i) {
        const Batch batch = schedule.batches[i];
        BatchScan(batch, schedule, {base, false, initial}).run(workspace, stage, 0, batch.lanes);
      });
}

}  // namespace logaddexp::cpu::rows
