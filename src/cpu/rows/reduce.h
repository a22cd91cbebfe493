// The driver that reduces rows. It takes each batch of sums through the stages.
#pragma once

#include <algorithm>
#include <span>

#include "cpu/rows/retry.h"
#include "cpu/rows/summation.h"

namespace logaddexp::cpu::rows {

struct Reduction {
  std::span<const Stage> stages;  // three at most
  Mode mode = Mode::accurate;     // `fast` has no error bounds, so both ends of a bracket agree
  bool stages_agree = true;       // on the bits, so that any may take any row
};

// Calls finish(workspace, batch, stage, setting, doubts) with the sums in workspace.sums(0), and
// exactly(workspace, batch, lane) for what is left.
template <class Finish, class Exactly>
void reduce(const core::Rows& rows, const Reduction& how, const Context& context,
            const Finish& finish, const Exactly& exactly) {
  const core::Options& options = rows.call->options;
  const Schedule schedule(rows, context);
  run_tasks(context, schedule.threads, schedule.batches.count(), [&](Workspace& own, int64_t i) {
    const Batch whole = schedule.batches[i];
    Stage most_useful = how.stages.front();
    const auto attempt = [&](Stage stage, int64_t first, int64_t lanes, Doubts& doubts) {
      const Batch batch = whole.slice(first, lanes);
      const Summation summation(batch, own.kernels, schedule.batches.run_across(), stage, how.mode);
      Setting setting = setting_of(stage, options.base, rows.weights.has_value(),
                                   rows.dtype[rows.result], summation.effort());
      if (how.mode == Mode::fast) setting = setting.without_errors();
      summation.add_all(own, schedule.threads_in_batch, options.initial, setting);
      if (how.stages_agree) doubts.reach = summation.reach();
      finish(own, batch, stage, setting, doubts);
      if (2 * (lanes - doubts.count) > whole.lanes) most_useful = stage;
    };

    // Rows that are normalised, or cancel, all need a later stage. After such a batch that stage
    // goes first, for a while.
    Stage stages[3]{};
    const auto end = std::ranges::copy(how.stages, stages).out;
    if (own.batches_to_reorder > 0) {
      const auto chosen = std::find(stages, end, own.first_stage);
      std::rotate(stages, chosen, chosen + 1);
    }
    through_stages<Stage>({stages, end}, 0, whole.lanes, attempt,
                          [&](int64_t lane) { exactly(own, whole, lane); });
    const bool is_new = how.stages_agree && most_useful != stages[0];
    own.batches_to_reorder = is_new ? 15 : std::max(own.batches_to_reorder - 1, 0);
    if (is_new) own.first_stage = most_useful;
  });
}

}  // namespace logaddexp::cpu::rows
