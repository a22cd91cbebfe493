#include "cpu/rows/token_panels.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cpu/rows/retry.h"
#include "cpu/rows/token_kernels.h"
#include "cpu/simd/copy.h"

namespace logaddexp::cpu::rows {
namespace {

using ops::TokenSummary;

constexpr int64_t kLeastLanes = 8;
constexpr int64_t kLongestConsecutive = 512;   // beyond it, transposing costs more than it saves
constexpr int64_t kLongestStrided = 16 << 10;  // so that a panel stays in the cache

bool suits_panels(const core::Lists& rows) {
  const bool is_strided = rows.along.axes[0].stride[core::kValues] != 1;
  const bool is_wide = rows.dtype[core::kValues] == DType::float64;
  return rows.picks == 1 && rows.has(rows.result) && rows.across.size != 0 &&
         rows.along.size != 0 && ops::row::needs_wide_stages(rows) == is_wide &&
         rows.along.size <= (is_strided ? kLongestStrided : kLongestConsecutive) &&
         Batches(rows).axis().extent >= kLeastLanes;
}

NextRows next_rows(const Batch& batch, size_t operand) {
  const int64_t bytes = batch.rows.bytes[operand];
  const int64_t of_row = batch.axis.stride[operand] * bytes;
  return {reinterpret_cast<intptr_t>(batch.data[operand]) + batch.lanes * of_row, of_row,
          batch.rows.along.axes[0].stride[operand] * bytes};
}

// A batch's logits, copied into a panel.
class Logits {
 public:
  Logits(Workspace& workspace, const core::Lists& rows, const Batch& batch, size_t summary)
      : panel{nullptr,
              {rows.along.size, ceil_div(batch.lanes, kSums) * kSums},
              batch.lanes,
              picked_,
              reinterpret_cast<double*>(batch.data[summary]),
              batch.axis.stride[summary],
              rows.step[summary],
              {next_rows(batch, core::kValues), next_rows(batch, rows.result)}},
        isa_(workspace.context.isa),
        rows_(rows),
        batch_(batch),
        type_(rows.dtype[core::kValues]),
        bytes_(rows.bytes[core::kValues]) {
    const auto [steps, width] = panel.extents;
    panel.terms = elements_ = workspace.scratch(steps * width);
    if (batch.lanes < width) std::memset(elements_, 0, steps * width * bytes_);
    copy(isa_, bytes_,
         {batch.data[core::kValues], rows.along.axes[0].stride[core::kValues],
          batch.axis.stride[core::kValues], elements_, width, 1, steps, batch.lanes});
    if (bytes_ == 2) {
      float* const floats = static_cast<float*>(elements_) + steps * width;
      summary_kernels_of(isa_).to_floats[static_cast<size_t>(type_)](elements_, floats,
                                                                     steps * width);
      panel.terms = floats;
    }
    bytes_ == 8 ? pick<double>() : pick<float>();
  }

  bool is_ignored(int64_t lane) const { return index(lane) == rows_.call->options.ignore_index; }

  // Delivers the gradients that have replaced the logits.
  void write() const {
    const auto [steps, width] = panel.extents;
    if (bytes_ == 2) {
      summary_kernels_of(isa_).from_floats[static_cast<size_t>(type_)](
          static_cast<const float*>(panel.terms), elements_, steps * width);
    }
    math::with_type(type_, [&]<class T>(T) {
      for (int64_t lane = 0; lane < batch_.lanes; ++lane) {
        if (const int64_t at = places_[lane]; at >= 0)
          math::settle(elements_, core::kDType<T>, at, picked_[lane], picked_[lane]);
      }
    });
    char* const to = batch_.data[rows_.result];
    const int64_t along = rows_.along.axes[0].stride[rows_.result];
    const int64_t across = batch_.axis.stride[rows_.result];
    copy(isa_, bytes_,
         along == 1 ? Copy{elements_, 1, width, to, across, along, batch_.lanes, steps}
                    : Copy{elements_, width, 1, to, along, across, steps, batch_.lanes});
  }

  TokenPanel panel;

 private:
  int64_t index(int64_t lane) const {
    const auto* const first = reinterpret_cast<const int64_t*>(batch_.data[rows_.index]);
    return first[lane * batch_.axis.stride[rows_.index]];
  }

  template <class T>
  void pick() {
    const auto [steps, width] = panel.extents;
    for (int64_t lane = 0; lane < batch_.lanes; ++lane) {
      const bool is_inside = !is_ignored(lane) && index(lane) >= 0 && index(lane) < steps;
      places_[lane] = is_inside ? index(lane) * width + lane : -1;
      picked_[lane] = is_inside          ? static_cast<const T*>(panel.terms)[places_[lane]]
                      : is_ignored(lane) ? -HUGE_VAL
                                         : NAN;
    }
    std::fill(picked_ + batch_.lanes, picked_ + width, -HUGE_VAL);
  }

  Isa isa_;
  const core::Lists& rows_;
  const Batch& batch_;
  DType type_;
  int64_t bytes_;
  void* elements_;  // in the logits' type
  double picked_[kMostLanes];
  int64_t places_[kMostLanes];  // of those in the panel, or -1
};

// Calls task(workspace, batch).
template <class Task>
void for_each_batch(const core::Lists& rows, const Context& context, const Task& task) {
  constexpr int64_t kPanelBytes = 16 << 10;
  const int64_t of_row = rows.along.size * rows.bytes[core::kValues];
  Batches batches(rows);
  batches.set_lanes(std::clamp(kPanelBytes / of_row / kSums * kSums, kSums, kMostLanes));
  constexpr int64_t kCostOfRow = 16;  // in terms
  const int64_t cost = rows.across.size * (rows.along.size + kCostOfRow);
  run_tasks(context, context.threads_for(cost, kLeastShare), batches.count(),
            [&](Workspace& workspace, int64_t number) { task(workspace, batches[number]); });
}

}  // namespace

bool run_in_panels(ops::SelectiveLogSoftmax op, const core::Lists& rows, const Context& context,
                   const RowTask& alone) {
  using Op = decltype(op);
  if (rows.has(Op::kEntropy) || !suits_panels(rows)) return false;
  const TokenKernels& kernels = token_kernels_of(context.isa, rows.dtype[Op::kX]);
  FormulaBytes formula;
  kernels.construct(summary_setting(rows, kernels.stage), formula);
  for_each_batch(rows, context, [&](Workspace& workspace, const Batch& batch) {
    const Logits logits(workspace, rows, batch, Op::kSummary);
    const TokenPanel& panel = logits.panel;
    double* const first = workspace.panels[0];
    double* const second = workspace.panels[1];
    kernels.bracket(formula.data(), panel, first, second);
    for (int64_t lane = 0; lane < batch.lanes; ++lane) {
      if (!logits.is_ignored(lane)) continue;
      first[lane] = second[lane] = 0;
      if (panel.summary == nullptr) continue;
      double* const members = panel.summary + lane * panel.of_row;  // as if it were not read
      members[TokenSummary::kShift * panel.of_member] = -HUGE_VAL;
      members[TokenSummary::kLead * panel.of_member] = 0;
      members[TokenSummary::kRest * panel.of_member] = 0;
    }
    Doubts doubts;
    workspace.settle(results_of(batch), first, second, [&](int64_t lane) { doubts.add(lane); });
    for (const int64_t lane : std::span(doubts.lanes, doubts.count))
      alone(workspace, ListRow(rows, batch.slice(lane, 1).data));
  });
  return true;
}

bool run_in_panels(ops::SelectiveLogSoftmaxBackward op, const core::Lists& rows,
                   const Context& context, const RowTask& alone) {
  using Op = decltype(op);
  if (rows.has(Op::kGradEntropy) || !rows.has(Op::kGrad) || !rows.has(Op::kSummary) ||
      rows.dtype[Op::kGradX] != rows.dtype[Op::kX] || !suits_panels(rows))
    return false;
  const TokenKernels& kernels = token_kernels_of(context.isa, rows.dtype[Op::kX]);
  FormulaBytes for_terms;
  FormulaBytes for_picked;
  kernels.construct_for_terms({rows, {}}, for_terms);
  kernels.construct_for_picked({rows, {}}, for_picked);
  for_each_batch(rows, context, [&](Workspace& workspace, const Batch& batch) {
    const Logits logits(workspace, rows, batch, Op::kSummary);
    double* const cotangents = workspace.panels[0];
    workspace.load(Op::kGrad, {batch, 0, {1, logits.panel.extents.width}}, cotangents);
    kernels.differentiate(for_terms.data(), for_picked.data(), logits.panel, cotangents);
    logits.write();
    for (int64_t lane = 0; lane < batch.lanes; ++lane) {
      if (std::isnan(logits.panel.picked[lane]))
        alone(workspace, ListRow(rows, batch.slice(lane, 1).data));
    }
  });
  return true;
}

}  // namespace logaddexp::cpu::rows
