// The products of a scan's Jacobian with a vector.
#include <algorithm>
#include <cmath>
#include <vector>

#include "cpu/rows/engine.h"
#include "cpu/rows/scan_schedule.h"
#include "ops/logcumsumexp/formulas-inl.h"

namespace logaddexp::cpu::rows {
namespace {

using ops::row::single_lane::Parts;

// Goes through a batch's panels, and can take up again before any that it has passed.
class Sweep {
 public:
  Sweep(Workspace& workspace, const Batch& batch)
      : workspace_(workspace),
        batch_(batch),
        extents_(scan_extents(workspace.kernels, batch.lanes)) {
    std::fill_n(state_, extents_.width, -HUGE_VAL);
    std::fill_n(state_ + extents_.width, extents_.width, 0);
    std::fill_n(carries_, extents_.width, 0);
  }

  void push_forward() {
    for (int64_t i = 0; i < count(); ++i)
      multiply(advance(i, state_), workspace_.kernels.push_forward);
  }

  // Keeping every step would take three doubles for each element.
  void pull_back() {
    const int64_t size = 2 * extents_.width;
    std::vector<double> states(size * (count() - 1));
    for (int64_t i = 0; i + 1 < count(); ++i) {
      std::copy_n(state_, size, &states[i * size]);
      advance(i, state_);
    }
    for (int64_t i = count(); i-- > 0;) {
      multiply(advance(i, i + 1 == count() ? state_ : &states[i * size]),
               workspace_.kernels.pull_back);
    }
  }

 private:
  int64_t count() const { return ceil_div(batch_.rows.along.size, extents_.steps); }

  Panel advance(int64_t number, double* state) {
    const int64_t first = number * extents_.steps;
    const Panel panel{
        batch_, first, {std::min(extents_.steps, batch_.rows.along.size - first), extents_.width}};
    workspace_.load(core::kValues, panel, panels_.values);
    workspace_.kernels.sweep(panels_, panel.extents, state, state + extents_.width,
                             batch_.rows.dtype[batch_.rows.result] == DType::float64);
    return panel;
  }

  void multiply(const Panel& panel, decltype(Kernels::pull_back) kernel) {
    double* const vector = panels_.shifts;  // which have served
    const size_t given = batch_.rows.term_input.value();
    workspace_.load(given, panel, vector);
    const int64_t size = panel.extents.size();
    if (large_.empty() && batch_.rows.dtype[given] == DType::float64 &&
        workspace_.kernels.has_large(vector, size))
      large_.resize(extents_.width + extents_.size());
    if (large_.empty()) {
      kernel(panels_, panel.extents, vector, carries_);
    } else {
      double* const large = &large_[extents_.width];
      for (int64_t i = 0; i < size; ++i) {
        const Parts parts = Parts::of(vector[i]);
        vector[i] = parts.small;
        large[i] = parts.large;
      }
      kernel(panels_, panel.extents, vector, carries_);
      kernel(panels_, panel.extents, large, large_.data());
      const bool is_mean = kernel == workspace_.kernels.push_forward;
      for (int64_t i = 0; i < size; ++i) vector[i] = Parts{vector[i], large[i]}.whole(is_mean);
    }
    workspace_.store(batch_.rows.result, panel, vector);
  }

  Workspace& workspace_;
  const Batch& batch_;
  Extents extents_;
  SweepPanels panels_{workspace_.panels[0], workspace_.panels[1], workspace_.panels[2],
                      workspace_.panels[3]};
  double state_[2 * kMostLanes];  // the shifts, and then the sums
  double carries_[kMostLanes];
  std::vector<double> large_;  // once there are large parts: their carries, and then a panel
};

void sweep_all(const core::Rows& rows, const Context& context, void (Sweep::*way)()) {
  const ScanSchedule schedule(rows, context);
  run_tasks(context, schedule.threads * schedule.threads_in_batch, schedule.batches.count(),
            [&](Workspace& workspace, int64_t i) {
              const Batch batch = schedule.batches[i];
              (Sweep(workspace, batch).*way)();
            });
}

}  // namespace

void run(ops::LogCumSumExpBackward /*op*/, const core::Rows& rows, const Context& context) {
  sweep_all(rows, context, &Sweep::pull_back);
}

void run(ops::LogCumSumExpTangent /*op*/, const core::Rows& rows, const Context& context) {
  sweep_all(rows, context, &Sweep::push_forward);
}

}  // namespace logaddexp::cpu::rows
