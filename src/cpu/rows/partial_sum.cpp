// Each row's sum before its logarithm is taken, for callers that hold only a part of the row.
#include <cmath>
#include <cstring>

#include "cpu/rows/engine.h"
#include "cpu/rows/summation.h"
#include "ops/logsumexp/exact.h"

namespace logaddexp::cpu::rows {
namespace {

using ops::row::PartialSum;

// Whether the vector stage met no special value, overflow, underflow or deep cancellation. A
// weighted size also covers the powers that underflowed.
bool is_trusted(const PartialSum& sum, const Setting& setting) {
  const bool is_in_range = std::abs(sum.high) > 0x1p100 * setting.floor && sum.size < 0x1p900;
  if (!setting.is_weighted) return sum.high == 0 || is_in_range;
  return std::isfinite(sum.shift) && is_in_range && sum.size < 0x1p40 * std::abs(sum.high);
}

}  // namespace

void partial_sum(const core::Rows& rows, const Context& context) {
  if (!rows.has_work(core::Job::sum)) return;
  const Schedule schedule(rows, context);
  run_tasks(
      context, schedule.threads, schedule.batches.count(), [&](Workspace& workspace, int64_t i) {
        const Batch batch = schedule.batches[i];
        const Summation summation(batch, workspace.kernels, schedule.batches.run_across(),
                                  Stage::split);
        const Setting setting =
            setting_of(Stage::split, Base::e, rows.is_weighted, DType::float64, summation.effort());
        summation.add_all(workspace, schedule.threads_in_batch, -HUGE_VAL, setting);
        for (int64_t lane = 0; lane < batch.lanes; ++lane) {
          const Sums own = workspace.sums(0).from(lane);
          PartialSum sum{*own.member(0), *own.member(1), *own.member(2), *own.member(3),
                         *own.member(4)};
          if (!is_trusted(sum, setting))
            sum = ops::row::exact_partial_sum(Row(batch, lane), {Base::e, rows.is_weighted});
          std::memcpy(batch.slice(lane, 1).data[core::kResult], &sum, sizeof sum);
        }
      });
}

}  // namespace logaddexp::cpu::rows
