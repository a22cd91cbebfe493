// The driver that reduces rows. It takes each sum through the stages, until one can round its
// logarithm, or can hand it over as a partial sum.
#include <cmath>
#include <cstring>

#include "cpu/rows/engine.h"
#include "cpu/rows/retry.h"
#include "cpu/rows/summation.h"
#include "ops/rows/exact.h"

namespace logaddexp::cpu::rows {
namespace {

using ops::row::PartialSum;

constexpr Stage kStages[] = {Stage::rough, Stage::table, Stage::split};
constexpr Stage kFastStages[] = {Stage::fine, Stage::split};

// Calls finish(workspace, batch, stage, setting, doubts) with the sums in workspace.sums(0), and
// exactly(batch, lane) for what is left.
template <class Finish, class Exactly>
void reduce(const core::Rows& rows, std::span<const Stage> stages, Mode mode,
            const Context& context, const Finish& finish, const Exactly& exactly) {
  const core::Options& options = rows.call->options;
  const Schedule schedule(rows, context);
  run_tasks(context, schedule.threads, schedule.batches.count(), [&](Workspace& own, int64_t i) {
    const Batch whole = schedule.batches[i];
    const auto attempt = [&](Stage stage, int64_t first, int64_t lanes, Doubts& doubts) {
      const Batch batch = whole.slice(first, lanes);
      const Summation summation(batch, own.kernels, schedule.batches.run_across(), stage, mode);
      Setting setting = mode == Mode::fast
                            ? Setting{ops::row::radix_of(options.base)}
                            : setting_of(stage, options.base, rows.weights.has_value(),
                                         rows.dtype[rows.result], summation.effort());
      summation.add_all(own, schedule.threads_in_batch, options.initial, setting);
      doubts.reach = summation.reach();
      finish(own, batch, stage, setting, doubts);
    };
    // Rows that are normalised, or cancel, all need the next stage. So after such a batch the first
    // is tried only now and then.
    const bool skips = own.batches_to_skip > 0 && stages.size() > 1;
    const int64_t left = through_stages(stages.subspan(skips ? 1 : 0), 0, whole.lanes, attempt,
                                        [&](int64_t lane) { exactly(whole, lane); });
    own.batches_to_skip = skips ? own.batches_to_skip - 1 : 2 * left > whole.lanes ? 15 : 0;
  });
}

ops::row::Start start_of(const core::Rows& rows) {
  return {rows.call->options.base, rows.weights.has_value(), rows.call->options.initial};
}

// Whether the vector stage met no special value, overflow, underflow or deep cancellation. A
// weighted size also covers the powers that underflowed.
bool is_trusted(const PartialSum& sum, const Setting& setting) {
  const bool is_in_range = std::abs(sum.high) > 0x1p100 * setting.floor && sum.size < 0x1p900;
  if (!setting.is_weighted) return sum.high == 0 || is_in_range;
  return std::isfinite(sum.shift) && is_in_range && sum.size < 0x1p40 * std::abs(sum.high);
}

}  // namespace

void run(ops::LogSumExp /*op*/, const core::Rows& rows, const Context& context) {
  constexpr size_t kSign = ops::LogSumExp::kSign;
  const Mode mode = Summation::can_be_fast(rows) ? rows.call->options.mode : Mode::accurate;
  std::span<const Stage> stages = kStages;
  if (mode == Mode::fast) stages = kFastStages;
  // On a few terms the table saves less than its doubts cost.
  if (rows.has_float64) stages = stages.subspan(rows.along.size < 8 ? 2 : 1);
  reduce(
      rows, stages, mode, context,
      [&](Workspace& own, const Batch& batch, Stage stage, Setting& setting, Doubts& doubts) {
        auto& [first, second, signs, unused] = own.panels;
        setting.is_signed = rows.has(kSign);
        own.kernels.of(stage).bracket(own.sums(0), batch.lanes, setting, first, second, signs);
        if (setting.is_signed) own.store(kSign, results_of(batch), signs);
        own.settle(results_of(batch), first, second, [&](int64_t lane) { doubts.add(lane); });
      },
      [&](const Batch& batch, int64_t lane) {
        const Row row(batch, lane);
        const ops::row::Rounded result = exact_sum(row, start_of(rows), row.precision());
        row.write(0, result.sign < 0 && !rows.has(kSign) ? NAN : result.value);
        row.write(0, result.sign, kSign);
      });
}

void run(ops::PartialSum /*op*/, const core::Rows& rows, const Context& context) {
  const auto write = [&](const Batch& batch, int64_t lane, const PartialSum& sum) {
    std::memcpy(batch.slice(lane, 1).data[rows.result], &sum, sizeof sum);
  };
  reduce(
      rows, std::span(kStages).last(1), Mode::accurate, context,
      [&](Workspace& own, const Batch& batch, Stage, const Setting& setting, Doubts& doubts) {
        for (int64_t lane = 0; lane < batch.lanes; ++lane) {
          const Sums one = own.sums(0).from(lane);
          const PartialSum sum{*one.member(0), *one.member(1), *one.member(2), *one.member(3),
                               *one.member(4)};
          is_trusted(sum, setting) ? write(batch, lane, sum) : doubts.add(lane);
        }
      },
      [&](const Batch& batch, int64_t lane) {
        write(batch, lane, exact_partial_sum(Row(batch, lane), start_of(rows)));
      });
}

void fill_with_zeros(const core::Rows& rows) {
  for (int64_t i = 0; i < rows.across.size; ++i)
    math::write(rows.data[0], rows.dtype[0], offset_in(rows.across, 0, i), 0);
}

bool try_few_terms(const double* values, int64_t size, Base base, void* out, DType type, Isa isa) {
  const Stage stage = type == DType::float64 ? Stage::table : Stage::rough;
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
