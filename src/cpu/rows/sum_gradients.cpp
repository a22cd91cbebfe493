// The backward pass of a sum. It adds each row up again, since the rounded result would not do, and
// then writes the gradients while the row is still in the cache.
#include <algorithm>
#include <optional>
#include <vector>

#include "cpu/rows/engine.h"
#include "cpu/rows/summation.h"
#include "ops/logsumexp/exact.h"

namespace logaddexp::cpu::rows {
namespace {

constexpr size_t kGradients[] = {core::kResult, core::kSecond};

class Gradients {
 public:
  // Each gradient that `is_total` is an array of doubles to add to.
  Gradients(const Schedule& schedule, const core::PerOperand<bool>& is_total, Stage stage,
            int threads)
      : run_across_(schedule.batches.run_across()),
        is_total_(is_total),
        stage_(stage),
        threads_(threads) {}

  void run(Workspace& workspace, const Batch& batch) const {
    const Summation summation(batch, workspace.kernels, run_across_, stage_);
    const int64_t width = summation.extents().width;
    Normalisers rows;
    for (double* member : {rows.shift, rows.exponent, rows.factor, rows.grad}) {
      std::fill(member + batch.lanes, member + std::max(width, batch.lanes), 0);
    }
    normalise(workspace, batch, stage_, rows, 0);
    workspace.load(core::kVector, results_of(batch), rows.grad);
    run_tasks(workspace, threads_, summation.parts(), [&](Workspace& own, int64_t part) {
      const int64_t first = summation.start_of(part);
      const int64_t end = summation.start_of(part + 1);
      if (width > 1) return write(own, batch, first, end, summation.extents(), rows);
      for (int64_t lane = 0; lane < batch.lanes; ++lane) {
        write(own, batch.slice(lane, 1), first, end, {kLongestRun / 2, 1},
              rows.repeated(lane, own.kernels.granule));
      }
    });
  }

 private:
  // Into the normalisers from `offset` on.
  void normalise(Workspace& workspace, const Batch& batch, Stage stage, Normalisers& rows,
                 int64_t offset) const {
    const Summation summation(batch, workspace.kernels, run_across_, stage);
    const Setting setting =
        setting_of(stage, Base::e, batch.rows.is_weighted, DType::float64, summation.effort());
    summation.add_all(workspace, threads_, -HUGE_VAL, setting);
    uint16_t doubts[kMostLanes];
    const int64_t count = workspace.kernels.of(stage).normalise(
        workspace.sums(0), batch.lanes, batch.rows.along.size, setting, rows, offset, doubts);
    if (stage != Stage::split) {
      return for_each_stretch(doubts, count, summation.reach(), [&](int64_t lane, int64_t lanes) {
        normalise(workspace, batch.slice(lane, lanes), next(stage), rows, offset + lane);
      });
    }
    for (int64_t i = 0; i < count; ++i) {
      rows.set(offset + doubts[i],
               exact_normaliser(Row(batch, doubts[i]), ops::row::Start{Base::e, true}));
    }
  }

  void write(Workspace& workspace, const Batch& batch, int64_t first, int64_t end, Extents extents,
             const Normalisers& rows) const {
    const Kernels& kernels = workspace.kernels;
    const size_t inputs = batch.rows.is_weighted ? 2 : 1;
    for (; first < end; first += extents.steps) {
      const Panel panel{batch, first, {std::min(extents.steps, end - first), extents.width}};
      Extents packs = panel.extents;
      if (extents.width == 1) packs = {ceil_div(packs.steps, kernels.granule), kernels.granule};
      for (size_t i = 0; i < inputs; ++i) {
        workspace.load(core::kValues + i, panel, workspace.panels[i]);
        std::fill(workspace.panels[i] + panel.extents.size(), workspace.panels[i] + packs.size(),
                  0);
      }
      kernels.gradients(workspace.panels[0], inputs == 2 ? workspace.panels[1] : nullptr, packs,
                        rows, stage_ != Stage::rough);
      for (size_t i = 0; i < inputs; ++i) {
        if (!batch.rows.has(kGradients[i])) continue;
        is_total_[kGradients[i]] ? Workspace::add(kGradients[i], panel, workspace.panels[i])
                                 : workspace.store(kGradients[i], panel, workspace.panels[i]);
      }
    }
  }

  bool run_across_;
  core::PerOperand<bool> is_total_;
  Stage stage_;
  int threads_;
};

// The gradient of a broadcast operand, as doubles. Each group of batches has a copy of its own.
class Total {
 public:
  // Makes `rows` write here instead.
  Total(core::Rows& rows, size_t operand)
      : operand_(operand), data_(rows.data[operand]), dtype_(rows.dtype[operand]) {
    own_.rank = 0;
    own_.size = 1;
    for (core::Loops* loops : {&rows.along, &rows.across}) {
      for (size_t i = 0; i < loops->rank; ++i) {
        core::Axis& axis = loops->axes[i];
        if (axis.stride[operand] == 0) continue;
        own_.axes[own_.rank++] = axis;
        axis.stride[operand] = own_.size;
        own_.size *= axis.extent;
      }
    }
    if (own_.rank == 0) own_.axes[own_.rank++] = {1, {}};
    rows.dtype[operand] = DType::float64;
    rows.bytes[operand] = sizeof(double);
  }

  int64_t size() const { return own_.size; }

  void allocate(core::Rows& rows, int64_t groups) {
    totals_.resize(groups * size());
    rows.data[operand_] = reinterpret_cast<char*>(totals_.data());
  }

  void aim(Batch& batch, int64_t group) const {
    batch.data[operand_] += group * size() * int64_t{sizeof(double)};
  }

  void write() const {
    for (int64_t i = 0; i < size(); ++i) {
      double total = 0;
      for (size_t copy = i; copy < totals_.size(); copy += size()) total += totals_[copy];
      math::write(data_, dtype_, offset_in(own_, operand_, i), total);
    }
  }

 private:
  size_t operand_;
  char* data_;
  DType dtype_;
  core::Loops own_;
  std::vector<double> totals_;
};

}  // namespace

void sum_gradients(const core::Rows& given, const Context& context) {
  const Stage stage =
      first_stage(Stage::rough, {given.dtype[core::kValues], given.dtype[core::kWeights],
                                 given.dtype[core::kResult], given.dtype[core::kSecond]});
  core::Rows rows = given;
  core::PerOperand<bool> is_total{};
  std::vector<Total> totals;
  for (const size_t operand : kGradients) {
    is_total[operand] = given.has(operand) && given.is_broadcast(operand);
    if (is_total[operand]) totals.emplace_back(rows, operand);
  }
  const Schedule schedule(rows, context);
  const int64_t batches = schedule.batches.count();

  // They depend on the shapes alone, and their totals take far less room than the terms.
  int64_t groups = batches;
  for (const Total& total : totals) {
    groups = std::clamp<int64_t>(rows.across.size * rows.along.size / total.size() / 32, 1,
                                 std::min<int64_t>(groups, 64));
  }
  for (Total& total : totals) total.allocate(rows, groups);

  const Gradients gradients(schedule, is_total, stage,
                            totals.empty() ? schedule.threads_in_batch : 1);
  run_tasks(context, schedule.threads, groups, [&](Workspace& workspace, int64_t group) {
    const int64_t each = ceil_div(batches, groups);
    for (int64_t i = group * each; i < std::min(batches, (group + 1) * each); ++i) {
      Batch batch = schedule.batches[i];
      for (const Total& total : totals) total.aim(batch, group);
      gradients.run(workspace, batch);
    }
  });
  const core::DefaultFloatEnvironment environment;
  for (const Total& total : totals) total.write();
}

}  // namespace logaddexp::cpu::rows
