// Takes each row's sum through the stages, until one can round its logarithm.
#include <cmath>

#include "cpu/rows/engine.h"
#include "cpu/rows/summation.h"
#include "ops/logsumexp/exact.h"

namespace logaddexp::cpu::rows {
namespace {

class Rounding {
 public:
  Rounding(const Schedule& schedule, const ops::row::Start& start, Mode mode)
      : schedule_(schedule), start_(start), mode_(mode) {}

  // Returns the number of rows that this stage left in doubt.
  int64_t run(Workspace& workspace, const Batch& batch, Stage stage) const {
    const core::Rows& rows = batch.rows;
    const Summation summation(batch, workspace.kernels, schedule_.batches.run_across(), stage,
                              mode_);
    Setting setting = mode_ == Mode::fast
                          ? Setting{ops::row::radix_of(start_.base)}
                          : setting_of(stage, start_.base, rows.is_weighted,
                                       rows.dtype[core::kResult], summation.effort());
    setting.is_signed = rows.has(core::kSecond);
    summation.add_all(workspace, schedule_.threads_in_batch, start_.initial, setting);

    auto& [first, second, signs, unused] = workspace.panels;
    workspace.kernels.of(stage).bracket(workspace.sums(0), batch.lanes, setting, first, second,
                                        signs);
    if (setting.is_signed) workspace.store(core::kSecond, results_of(batch), signs);
    uint16_t doubts[kMostLanes];
    const int64_t count = workspace.settle(results_of(batch), first, second, doubts);
    if (stage == Stage::split) {
      for (int64_t i = 0; i < count; ++i) run_exactly(batch, doubts[i]);
    } else {
      for_each_stretch(doubts, count, summation.reach(), [&](int64_t lane, int64_t lanes) {
        run(workspace, batch.slice(lane, lanes), next(stage));
      });
    }
    return count;
  }

 private:
  void run_exactly(const Batch& batch, int64_t lane) const {
    const Row row(batch, lane);
    const ops::row::Rounded result =
        exact_sum(row, start_, math::precision_of(batch.rows.dtype[core::kResult]));
    const bool is_signed = batch.rows.has(core::kSecond);
    row.write(0, result.sign < 0 && !is_signed ? NAN : result.value);
    if (is_signed) row.write(0, result.sign, core::kSecond);
  }

  const Schedule& schedule_;
  ops::row::Start start_;
  Mode mode_;
};

}  // namespace

void sum(const core::Rows& rows, Base base, double initial, Mode mode, const Context& context) {
  if (!Summation::can_be_fast(rows)) mode = Mode::accurate;
  Stage stage = first_stage(
      mode == Mode::fast ? Stage::fine : Stage::rough,
      {rows.dtype[core::kValues], rows.dtype[core::kWeights], rows.dtype[core::kResult]});
  // On so few terms the table saves less than its doubts cost.
  if (stage == Stage::table && rows.along.size < 8) stage = Stage::split;
  const Schedule schedule(rows, context);
  const Rounding rounding(schedule, {base, rows.is_weighted, initial}, mode);
  run_tasks(context, schedule.threads, schedule.batches.count(),
            [&](Workspace& workspace, int64_t i) {
              // Rows that are normalised, or cancel, all need the next stage. So after such a
              // batch the first is tried only now and then.
              const Batch batch = schedule.batches[i];
              if (workspace.batches_to_skip > 0) {
                --workspace.batches_to_skip;
                rounding.run(workspace, batch, next(stage));
              } else if (2 * rounding.run(workspace, batch, stage) > batch.lanes) {
                workspace.batches_to_skip = 15;
              }
            });
}

bool try_few_terms(const double* values, int64_t size, Base base, void* out, DType type, Isa isa) {
  const Stage stage = first_stage(Stage::rough, {type});
  const StageKernels& kernels = kernels_of(isa).of(stage);
  const Setting setting = setting_of(stage, base, false, type, {size, kernels_of(isa).depth, 0, 0});
  double members[Sums::kMembers];
  double ends[3];
  kernels.add_run[static_cast<size_t>(DType::float64)](values, nullptr, size,
                                                       {{members, 1}, true, setting});
  kernels.bracket({members, 1}, 1, setting, &ends[0], &ends[1], &ends[2]);
  return math::settle(out, type, 0, ends[0], ends[1]);
}

}  // namespace logaddexp::cpu::rows
