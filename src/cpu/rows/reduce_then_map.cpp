// The driver for the formulas of ops/rows/map-inl.h. It makes all three passes over a batch while
// that is in the cache.
#include <algorithm>
#include <atomic>
#include <cmath>

#include "cpu/rows/engine.h"
#include "cpu/rows/map_kernels.h"
#include "cpu/rows/retry.h"
#include "cpu/rows/summation.h"
#include "cpu/rows/totals.h"
#include "ops/all-inl.h"

namespace logaddexp::cpu::rows {
namespace {

constexpr auto kFloat64 = static_cast<size_t>(DType::float64);
constexpr int64_t kLongestKeptRow = int64_t{1} << 19;  // beyond it, memory is slower than powers

// One stage on one batch.
class Attempt {
 public:
  Attempt(Workspace& workspace, const Batch& batch, bool run_across, int threads,
          const MapStage& stage)
      : workspace_(workspace),
        batch_(batch),
        rows_(batch.rows),
        stage_(stage),
        threads_(threads),
        cuts_(batch, workspace.kernels, run_across),
        width_(cuts_.extents().width),
        lanes_(std::max(width_, batch.lanes)),
        other_(rows_.weights   ? rows_.weights
               : rows_.addends ? rows_.addends
                               : rows_.term_input),
        type_(static_cast<size_t>(rows_.dtype[core::kValues])),
        reads_in_place_(stage.add[type_] != nullptr && !rows_.where && is_run(core::kValues) &&
                        (!other_ || is_run(*other_))),
        writes_in_place_(reads_in_place_ && is_run(rows_.result) && !rows_.has(rows_.result + 1) &&
                         !rows_.is_total[rows_.result]) {
    stage.construct({rows_, setting_of(stage.stage, Base::e, rows_.weights.has_value(),
                                       rows_.dtype[rows_.result], effort())},
                    formula_);
    // Whatever a pass has loaded or computed is kept for the next, if there is room.
    const int64_t length =
        width_ > 1 ? rows_.along.size : workspace.kernels.padded(rows_.along.size);
    const int64_t longest = (stage.maps_only_powers ? 4 : 1) * kLongestKeptRow;
    const bool has_room = length * lanes_ <= (lanes_ == 1 ? longest : 2 * kLeastShare);
    const bool is_kept[] = {!reads_in_place_, !reads_in_place_ && other_, stage.keeps_powers};
    const int64_t size = has_room ? length * lanes_ : 0;
    double* next = workspace.scratch(size * std::ranges::count(is_kept, true) +
                                     cuts_.parts() * kMostMembers * lanes_);
    for (size_t i = 0; i < 3 && has_room; ++i) {
      if (is_kept[i]) kept_[i] = std::exchange(next, next + size);
    }
    members_ = next;
    row_stride_ = length;
  }

  // A later stage maps only the blocks that have a mark.
  void run(bool is_first_stage, Doubts& doubts) {
    find_shifts();
    add_up();
    const PerRow all = part(0);
    std::fill_n(all.member(kRowInput), lanes_, 0);
    if (rows_.row_input)
      workspace_.load(*rows_.row_input, results_of(batch_), all.member(kRowInput));
    stage_.summarise(formula_.data(), all, lanes_);
    std::atomic<bool> is_marked[kMostLanes]{};
    for_each_block([&](Workspace& own, int64_t, int64_t lane, const Panel& panel) {
      if (is_first_stage || !stage_.brackets || has_mark(own, panel))
        map(own, lane, panel, is_marked + lane);
    });
    for (int64_t lane = 0; lane < batch_.lanes; ++lane) {
      if (is_marked[lane] || all.member(kIsSure)[lane] == 0) doubts.add(lane);
    }
    if (stage_.brackets) doubts.reach = cuts_.reach();  // a total must not get a row twice
  }

 private:
  enum class Pass { raise, add, map };

  // The shift never moves.
  ops::row::Effort effort() const {
    ops::row::Effort own = cuts_.effort();
    own.moves = 0;
    return own;
  }

  // Whether it has the values' type, and each row's elements are consecutive.
  bool is_run(size_t operand) const {
    return width_ == 1 && rows_.has(operand) && rows_.along.rank == 1 &&
           rows_.along.axes[0].stride[operand] == 1 &&
           rows_.dtype[operand] == rows_.dtype[core::kValues];
  }

  PerRow part(int64_t number) const { return {members_ + number * kMostMembers * lanes_, lanes_}; }

  // Calls task(workspace, part, first lane, panel).
  template <class Task>
  void for_each_block(const Task& task) {
    run_tasks(workspace_, threads_, cuts_.parts(), [&](Workspace& own, int64_t number) {
      const int64_t steps = cuts_.extents().steps;
      const int64_t end = cuts_.start_of(number + 1);
      for (int64_t lane = 0; lane < batch_.lanes; lane += width_) {
        const Batch some = batch_.slice(lane, std::min(width_, batch_.lanes));
        for (int64_t i = cuts_.start_of(number); i < end; i += steps)
          task(own, number, lane, Panel{some, i, {std::min(steps, end - i), width_}});
      }
    });
  }

  static char* address_of(size_t operand, const Panel& panel) {
    return panel.batch.data[operand] + panel.first * panel.batch.rows.bytes[operand];
  }

  Block block_of(Workspace& own, int64_t number, int64_t lane, const Panel& panel, bool in_place,
                 Pass pass) const {
    const int64_t at = lane * row_stride_ + panel.first * width_;
    const auto place = [&](size_t i, size_t operand) -> const void* {
      if (in_place) return address_of(operand, panel);
      if (pass == Pass::map && stage_.maps_only_powers && kept_[2] != nullptr) return own.panels[i];
      double* const to = kept_[i] != nullptr ? kept_[i] + at : own.panels[i];
      if (kept_[i] != nullptr && pass != Pass::raise) return to;
      own.load(operand, panel, to);
      if (rows_.where && operand == core::kValues) Workspace::mask(panel, to, -HUGE_VAL);
      return to;
    };
    const void* const values = place(0, core::kValues);
    return {values,
            other_ ? place(1, *other_) : values,
            kept_[2] == nullptr ? nullptr : kept_[2] + at,
            panel.extents,
            panel.first == cuts_.start_of(number),
            in_place ? batch_.lanes * batch_.axis.stride[core::kValues] * rows_.bytes[core::kValues]
                     : 0,
            formula_.data()};
  }

  size_t type_if(bool in_place) const { return in_place ? type_ : kFloat64; }

  void find_shifts() {
    for_each_block([&](Workspace& own, int64_t number, int64_t lane, const Panel& panel) {
      stage_.raise[type_if(reads_in_place_)](
          block_of(own, number, lane, panel, reads_in_place_, Pass::raise),
          part(number).from(lane));
    });
    double* const shifts = part(0).member(kShift);
    for (int64_t number = 1; number < cuts_.parts(); ++number) {
      for (int64_t lane = 0; lane < lanes_; ++lane)
        shifts[lane] = std::max(shifts[lane], part(number).member(kShift)[lane]);
    }
  }

  void add_up() {
    using namespace math::single_lane;
    for_each_block([&](Workspace& own, int64_t number, int64_t lane, const Panel& panel) {
      stage_.add[type_if(reads_in_place_)](
          block_of(own, number, lane, panel, reads_in_place_, Pass::add),
          part(0).member(kShift) + lane, part(number).from(lane));
    });
    for (int64_t number = 1; number < cuts_.parts(); ++number) {
      for (int64_t k = kFirstTotal; k < kFirstTotal + 2 * stage_.totals; k += 2) {
        for (int64_t lane = 0; lane < lanes_; ++lane) {
          double* const to = part(0).member(k) + lane;
          const double* const from = part(number).member(k) + lane;
          const Split<double> sum = plus(Split<double>{to[0], to[lanes_]}, {from[0], from[lanes_]});
          const Split<double> total = two_sum(sum.high, sum.low);
          to[0] = total.high;
          to[lanes_] = total.low;
        }
      }
    }
  }

  bool has_mark(Workspace& own, const Panel& panel) const {
    own.load(rows_.result, panel, own.panels[2]);
    return std::any_of(own.panels[2], own.panels[2] + panel.extents.size(),
                       [](double result) { return std::isnan(result); });
  }

  void map(Workspace& own, int64_t lane, const Panel& panel, std::atomic<bool>* is_marked) const {
    const Block block = block_of(own, 0, lane, panel, writes_in_place_, Pass::map);
    const auto mark = [&](int64_t i) {
      is_marked[i % width_].store(true, std::memory_order_relaxed);
    };
    if (writes_in_place_) {
      if (stage_.map[type_](block, part(0).from(lane), address_of(rows_.result, panel), nullptr))
        mark(0);
      return;
    }
    double* const first = own.panels[2];
    double* const second = own.panels[3];
    stage_.map[kFloat64](block, part(0).from(lane), first, second);
    if (stage_.brackets) return own.settle(panel, first, second, mark);
    if (rows_.has(rows_.result)) own.store(rows_.result, panel, first);
    if (rows_.has(rows_.result + 1)) own.store(rows_.result + 1, panel, second);
  }

  Workspace& workspace_;
  const Batch& batch_;
  const core::Rows& rows_;
  const MapStage& stage_;
  int threads_;
  Cuts cuts_;
  int64_t width_;
  int64_t lanes_;  // with those that pad a panel
  std::optional<size_t> other_;
  FormulaBytes formula_;
  size_t type_;
  bool reads_in_place_;
  bool writes_in_place_;
  double* kept_[3] = {};  // the values, the others and the powers, or null
  int64_t row_stride_;    // there, if the rows are not side by side
  double* members_;
};

void exactly(const Row& row, const core::Rows& rows) {
  ops::visit(rows.call->signature, [&]<class Op>(Op) {
    using namespace ops::row::single_lane;
    if constexpr (HasExactStage<Op, Row>)
      MapFormulas<Op>::template exactly<ops::row::kAllLimbs>(row, {rows, {}});
  });
}

}  // namespace

template <class Plan>
void reduce_then_map(const Plan& given, const Context& context) {
  const core::Call& call = *given.call;
  // The totals' copies depend on the shapes alone, and take far less room than the terms.
  core::PerOperand<bool> is_total{};
  int64_t groups = INT64_MAX;
  for (size_t i = given.result; i < call.signature.size; ++i) {
    is_total[i] = given.has(i) && given.is_broadcast(i);
    if (!is_total[i]) continue;
    const int64_t repeats =
        given.across.size * given.along.size / core::element_count("", call.shape_of(i, true));
    groups = std::clamp<int64_t>(repeats / 32, 1, std::min<int64_t>(groups, 64));
  }
  const int64_t copies = groups == INT64_MAX ? 0 : groups;
  const Totals<Plan> totals(given, is_total, copies);
  const Schedule schedule(totals.plan(), context);
  const int64_t batches = schedule.batches.count();
  const int threads = copies == 0 ? schedule.threads_in_batch : 1;
  const std::span stages =
      map_stages_of(call.signature, context.isa, call.options.mode, given.has_float64);

  const int64_t each = ceil_div(batches, std::min(groups, batches));
  run_tasks(context, schedule.threads, ceil_div(batches, each), [&](Workspace& own, int64_t group) {
    for (int64_t i = group * each; i < std::min(batches, (group + 1) * each); ++i) {
      Batch batch = schedule.batches[i];
      totals.aim(batch, group);
      through_stages(
          stages, 0, batch.lanes,
          [&](const MapStage& stage, int64_t first, int64_t lanes, Doubts& doubts) {
            Attempt(own, batch.slice(first, lanes), schedule.batches.run_across(), threads, stage)
                .run(&stage == stages.data(), doubts);
          },
          [&](int64_t lane) { exactly(Row(batch, lane), batch.rows); });
    }
  });
  totals.write();
}

template void reduce_then_map(const core::Rows&, const Context&);
template void reduce_then_map(const core::Product&, const Context&);

}  // namespace logaddexp::cpu::rows
