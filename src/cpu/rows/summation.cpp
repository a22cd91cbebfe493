#include "cpu/rows/summation.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "cpu/runtime/thread_count.h"

namespace logaddexp::cpu::rows {
namespace {

constexpr int64_t kPanelSize = 1024;  // with its weights, half of a small L1 cache
constexpr int64_t kMostParts = 64;

bool is_one_run(const core::Rows& rows) {
  return rows.along.rank == 1 && rows.along.axes[0].stride[core::kValues] == 1 && !rows.weights &&
         !rows.addends && !rows.where;
}

// A float64 product is not correctly rounded. So that no batch changes its bits, each entry is
// added up in order, in one lane of one panel.
bool must_be_in_order(const core::Rows& rows) {
  return rows.addends && !rows.row_input && rows.has_float64;
}

// Whether rows are better side by side than each in vectors of its own. A map has more to do for
// each row, and where it is correctly rounded the choice changes no bit.
bool is_short(const core::Rows& rows) {
  const bool is_rounded_map = rows.call->parameter(rows.result).role == core::Role::term_output &&
                              rows.call->signature.driver == core::Driver::reduce_then_map &&
                              rows.call->options.mode == Mode::accurate && !rows.has_float64;
  return rows.along.size < (is_rounded_map ? 160 : kShortRow);
}

}  // namespace

Schedule::Schedule(const core::Rows& rows, const Context& context) : batches(rows) {
  const int64_t length = std::max<int64_t>(rows.along.size, 1);
  if (batches.run_across() && !must_be_in_order(rows)) {
    // Short rows stay whole, since a merge costs as much as several terms.
    batches.set_lanes(length < kShortRow ? std::min(kLongestRun / length / 32 * 32, kMostLanes)
                                         : kMostLanes);
  } else if (is_short(rows)) {  // whole rows in a panel, if they fit
    batches.set_lanes(std::clamp<int64_t>(kPanelSize / length / 32 * 32, 32, kMostLanes));
  } else {  // they stay in the cache for later passes
    batches.set_lanes(std::clamp<int64_t>(kLeastShare / length, 1, kMostLanes));
  }
  const int useful = context.threads_for(rows.across.size * length, kLeastShare);
  const bool has_enough = batches.count() >= 4 * int64_t{useful} || batches.count() % useful == 0 ||
                          length < (batches.run_across() ? 2048 : 2 * kLeastShare);
  threads = has_enough ? useful : 1;
  threads_in_batch = has_enough ? 1 : useful;
}

Cuts::Cuts(const Batch& batch, const Kernels& kernels, bool run_across)
    : batch_(batch), kernels_(kernels), extents_{kLongestRun, 1} {
  const int64_t length = batch.rows.along.size;
  if (must_be_in_order(batch.rows) ||
      (batch.lanes >= kFewestLanes && (run_across || is_short(batch.rows)))) {
    const int64_t width = kernels.padded(batch.lanes);
    extents_ = {
        length < kShortRow && length * width <= kLongestRun ? kShortRow : kPanelSize / width,
        width};
  }
  const int64_t least = extents_.width == 1 ? kLeastShare : 1024;
  part_length_ =
      ceil_div(std::max(least, ceil_div(length, kMostParts)), extents_.steps) * extents_.steps;
  parts_ = std::max<int64_t>(ceil_div(length, part_length_), 1);
}

bool Summation::suits_own_precision(const core::Rows& rows) {
  return is_one_run(rows) && rows.along.size >= kShortRow &&
         (rows.dtype[core::kValues] == DType::float64 || rows.dtype[rows.result] != DType::float64);
}

ops::row::Effort Cuts::effort() const {
  const int64_t length = batch_.rows.along.size;
  const int64_t merges = ceil_div(length, extents_.steps) + parts_ - 1;
  return {length, kernels_.depth, merges, merges};
}

void Summation::add_range(Workspace& workspace, int64_t first, int64_t end, Sums sums,
                          const Setting& setting) const {
  const core::Rows& rows = batch_.rows;
  const StageKernels& kernels = kernels_.of(stage_);
  const double* const values = workspace.panels[0];
  const double* const weights =
      rows.weights || (rows.addends && stage_ == Stage::precise) ? workspace.panels[1] : nullptr;
  if (first == end) return sums.fill(batch_.lanes, -HUGE_VAL, rows.weights ? 0 : 1);
  if (extents_.width > 1) {
    for (int64_t i = first; i < end; i += extents_.steps) {
      const Panel panel{batch_, i, {std::min(extents_.steps, end - i), extents_.width}};
      workspace.load_terms(panel, weights != nullptr);
      kernels.add_panel(values, weights, panel.extents, {sums, i == first, setting});
    }
    return;
  }
  const auto type = static_cast<size_t>(rows.dtype[core::kValues]);
  const bool is_fast = mode_ == Mode::fast && suits_own_precision(rows);
  AddRun* const in_place = is_fast            ? kernels_.add_run_fast[type]
                           : is_one_run(rows) ? kernels.add_run[type]
                                              : nullptr;
  for (int64_t lane = 0; lane < batch_.lanes; ++lane) {
    for (int64_t i = first; i < end; i += extents_.steps) {
      const int64_t size = std::min(extents_.steps, end - i);
      const Target target{sums.from(lane), i == first, setting};
      if (in_place != nullptr) {
        const int64_t offset = lane * batch_.axis.stride[core::kValues] + i;
        in_place(batch_.data[core::kValues] + offset * rows.bytes[core::kValues], nullptr, size,
                 target);
      } else {
        workspace.load_terms({batch_.slice(lane, 1), i, {size, 1}}, weights != nullptr);
        kernels.add_run[static_cast<size_t>(DType::float64)](values, weights, size, target);
      }
    }
  }
}

void Summation::add_all(Workspace& workspace, int threads, double initial,
                        const Setting& setting) const {
  const Sums total = workspace.sums(0);
  const auto merge = [&](Sums other) {
    kernels_.of(stage_).merge(total, other, batch_.lanes, setting);
  };
  if (parts_ == 1) {
    add_range(workspace, 0, batch_.rows.along.size, total, setting);
  } else {
    PartSums sums(parts_, std::max(batch_.lanes, extents_.width));
    run_tasks(workspace, threads, parts_, [&](Workspace& own, int64_t part) {
      add_range(own, start_of(part), start_of(part + 1), sums[part], setting);
    });
    total.copy(sums[0], batch_.lanes);
    for (int64_t part = 1; part < parts_; ++part) merge(sums[part]);
  }
  if (initial == -HUGE_VAL) return;
  start_from(initial, workspace.sums(1), batch_.lanes, setting);
  merge(workspace.sums(1));
}

void Summation::start_from(double value, Sums sums, int64_t lanes, const Setting& setting) const {
  if (stage_ != Stage::precise) return sums.fill(lanes, value, 1);
  kernels_.of(stage_).add_run[static_cast<size_t>(DType::float64)](&value, nullptr, 1,
                                                                   {sums, true, setting});
  for (int64_t lane = 1; lane < lanes; ++lane) sums.from(lane).copy(sums, 1);
}

}  // namespace logaddexp::cpu::rows
