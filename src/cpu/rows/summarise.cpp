// The driver for the formulas of ops/rows/summary-inl.h. Each row belongs to one thread. A forward
// pass finds a row's largest value and adds the row up while it is in the cache, and meanwhile
// fetches the next. A backward pass with a saved summary goes through the row once.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "cpu/rows/engine.h"
#include "cpu/rows/huge_pages.h"
#include "cpu/rows/retry.h"
#include "cpu/rows/summary_kernels.h"
#include "cpu/rows/token_panels.h"
#include "cpu/rows/workspace.h"
#include "ops/all_summaries-inl.h"

namespace logaddexp::cpu::rows {
namespace {

using namespace ops::row::single_lane;

constexpr auto kFloat32 = static_cast<size_t>(DType::float32);
constexpr auto kFloat64 = static_cast<size_t>(DType::float64);
constexpr size_t kMostStages = 4;

// Moves the blocks of one row between the tensors and the kernels. Floats or doubles that are
// consecutive stay in place. Panels 0 and 1 of the workspace hold the inputs, and 2 and 3 the
// outputs.
class Blocks {
 public:
  Blocks(Workspace& workspace, const SummaryKernels& kernels, const core::Lists& rows,
         const ListRow& row)
      : workspace_(workspace),
        kernels_(kernels),
        rows_(rows),
        row_(row),
        batch_{rows, rows.across.axes[0], row.data(), 1} {}

  size_t inputs() const { return rows_.term_input ? 2 : 1; }
  int64_t count() const { return ceil_div(row_.length(), kLongestRun); }

  double largest(size_t input, int64_t block) const {
    const size_t operand = operand_of(input);
    const Panel panel = panel_of(block);
    if (row_.is_run(operand))
      return kernels_.largest[type_of(operand)](row_.address(operand, panel.first), size_of(block));
    workspace_.load(operand, panel, workspace_.panels[0]);
    return kernels_.largest[kFloat64](workspace_.panels[0], size_of(block));
  }

  // The kernel is to prefetch from `next`, so many blocks further on.
  Stretch read(int64_t block, bool as_floats, const ListRow& next, int64_t further) const {
    Stretch stretch{{}, {}, size_of(block)};
    for (size_t input = 0; input < inputs(); ++input) {
      const size_t operand = operand_of(input);
      stretch.values[input] = as_floats ? read<float>(input, block) : read<double>(input, block);
      stretch.ahead[input] = ahead_of(next, operand, block + further);
    }
    return stretch;
  }

  // Where a kernel should put a block of each output, which write() then delivers.
  Places places_of(int64_t block, bool as_floats) const {
    Places places{{workspace_.panels[2], workspace_.panels[3]}, {}};
    for (size_t output = 0; output < inputs(); ++output) {
      const size_t operand = rows_.result + output;
      places.ahead[output].first = reinterpret_cast<intptr_t>(workspace_.panels[2]);
      if (!row_.has(operand)) continue;
      places.ahead[output] = ahead_of(row_, operand, block + 1);
      if (is_in_place(operand, block, as_floats))
        places.gradients[output] = row_.address(operand, block * kLongestRun);
    }
    return places;
  }

  void write(size_t output, int64_t block, bool as_floats) const {
    const size_t operand = rows_.result + output;
    if (!row_.has(operand) || is_in_place(operand, block, as_floats)) return;
    const Panel panel = panel_of(block);
    const double* from = workspace_.panels[2 + output];
    if (as_floats && row_.is_run(operand)) {
      return kernels_.from_floats[type_of(operand)](
          reinterpret_cast<const float*>(from), row_.address(operand, panel.first), size_of(block));
    }
    if (as_floats) {
      workspace_.kernels.widen[kFloat32](from, 0, workspace_.panels[0], 0, 1, size_of(block));
      from = workspace_.panels[0];
    }
    workspace_.store(operand, panel, from);
  }

  void write_zeros(size_t output) const {
    const size_t operand = rows_.result + output;
    if (!row_.has(operand)) return;
    if (row_.is_run(operand)) {
      std::memset(row_.address(operand, 0), 0, row_.length() * rows_.bytes[operand]);
      return;
    }
    for (int64_t i = 0; i < row_.length(); ++i)
      std::memset(row_.address(operand, i), 0, rows_.bytes[operand]);
  }

 private:
  size_t operand_of(size_t input) const {
    return input == 0 ? core::kValues : rows_.term_input.value_or(0);
  }
  size_t type_of(size_t operand) const { return static_cast<size_t>(row_.type(operand)); }
  int64_t size_of(int64_t block) const {
    return std::min(kLongestRun, row_.length() - block * kLongestRun);
  }
  Panel panel_of(int64_t block) const { return {batch_, block * kLongestRun, {size_of(block), 1}}; }

  Ahead ahead_of(const ListRow& row, size_t operand, int64_t block) const {
    const int64_t bytes = row.is_run(operand) ? rows_.bytes[operand] : 0;
    return {reinterpret_cast<intptr_t>(row.address(operand, 0)) + block * kLongestRun * bytes,
            bytes};
  }

  bool is_in_place(size_t operand, int64_t block, bool as_floats) const {
    return type_of(operand) == (as_floats ? kFloat32 : kFloat64) && row_.is_run(operand) &&
           size_of(block) % kSums == 0;
  }

  template <class T>
  const void* read(size_t input, int64_t block) const {
    constexpr bool kAsFloats = std::is_same_v<T, float>;
    const size_t operand = operand_of(input);
    const Panel panel = panel_of(block);
    const int64_t size = size_of(block);
    if (is_in_place(operand, block, kAsFloats)) return row_.address(operand, panel.first);
    T* const to = reinterpret_cast<T*>(workspace_.panels[input]);
    if constexpr (!kAsFloats) {
      workspace_.load(operand, panel, to);
    } else if (row_.is_run(operand)) {
      kernels_.to_floats[type_of(operand)](row_.address(operand, panel.first), to, size);
    } else {
      workspace_.load(operand, panel, workspace_.panels[2]);
      workspace_.kernels.narrow[kFloat32](workspace_.panels[2], to, size);
    }
    std::fill_n(to + size, -size & (kSums - 1), static_cast<T>(-HUGE_VAL));
    return to;
  }

  Workspace& workspace_;
  const SummaryKernels& kernels_;
  const core::Lists& rows_;
  const ListRow& row_;
  Batch batch_;
};

// The stages of a forward pass, with their formulas for one call.
class Summariser {
 public:
  Summariser(const core::Signature& op, bool has_row_output, const core::Lists& rows,
             const SummaryKernels& kernels)
      : stages(kernels.stages(op, ops::row::needs_wide_stages(rows), has_row_output)) {
    for (size_t i = 0; i < stages.size(); ++i)
      stages[i].construct(summary_setting(rows, stages[i].stage), formulas_.at(i));
  }

  // A row between the steps.
  struct State {
    int64_t blocks = 0;  // none if it is not read
    double shifts[2] = {-HUGE_VAL, -HUGE_VAL};
    double* largest = nullptr;  // of each block, for each input
  };

  static State start(Workspace& workspace, const Blocks& blocks, const ListRow& row) {
    State state;
    if (!is_read(row)) return state;
    state.blocks = blocks.count();
    state.largest = workspace.scratch(2 * state.blocks);
    for (size_t input = 0; input < blocks.inputs(); ++input) {
      for (int64_t block = 0; block < state.blocks; ++block) {
        const double own = state.largest[2 * block + input] = blocks.largest(input, block);
        state.shifts[input] = std::max(state.shifts[input], own);
      }
    }
    return state;
  }

  // The last three are as for SummaryStage::finish.
  bool attempt(const SummaryStage& stage, const State& state, const Blocks& blocks,
               const ListRow& next, double* members, const ListRow* row, bool is_final) const {
    const void* const formula = formulas_[&stage - stages.data()].data();
    Total totals[ops::row::kMostTotals] = {};
    for (int64_t block = 0; block < state.blocks; ++block) {
      bool may_tie = false;
      for (size_t input = 0; input < blocks.inputs(); ++input)
        may_tie |= state.largest[2 * block + input] == state.shifts[input];
      stage.add[may_tie](formula, blocks.read(block, stage.takes_floats, next, 0), state.shifts,
                         totals);
    }
    return stage.finish(formula, totals, state.shifts, members, row, is_final);
  }

  std::span<const SummaryStage> stages;

 private:
  std::array<FormulaBytes, kMostStages> formulas_;
};

// The row to prefetch. The hardware sees to short ones.
ListRow next_to_read(const core::Lists& rows, const ListRow& row, int64_t number) {
  constexpr int64_t kReach = 8;
  const int64_t end = rows.along.size < 256 ? 0 : std::min(rows.across.size, number + kReach);
  while (++number < end) {
    if (const ListRow next(rows, number); is_read(next)) return next;
  }
  return row;
}

// Calls task(workspace, row, the row to prefetch), for the rows that no panel takes.
template <class Op, class Task>
void for_each_row(const core::Lists& rows, const Context& context, const Task& task) {
  if (rows.call->options.may_raise) rows.check_indices();
  if constexpr (requires { run_in_panels(Op(), rows, context, {}); }) {
    const auto alone = [&](Workspace& workspace, const ListRow& row) { task(workspace, row, row); };
    if (run_in_panels(Op(), rows, context, alone)) return;
  }
  constexpr int64_t kCostOfRow = 64;  // in terms
  const int64_t cost = rows.along.size + rows.picks + kCostOfRow;
  const int64_t count = rows.across.size;
  const int64_t each = ceil_div(kLeastShare / 4, cost);
  run_tasks(context, context.threads_for(count * cost, kLeastShare), ceil_div(count, each),
            [&](Workspace& workspace, int64_t group) {
              for (int64_t i = group * each; i < std::min(count, (group + 1) * each); ++i) {
                const ListRow row(rows, i);
                task(workspace, row, next_to_read(rows, row, i));
              }
            });
}

template <class Op>
void forward(const core::Lists& rows, const Context& context) {
  using Formulas = SummaryFormulas<Op>;
  const SummaryKernels& kernels = summary_kernels_of(context.isa);
  const Summariser summariser(ops::kSignature<Op>, rows.has(Formulas::kRowOutput), rows, kernels);
  const bool is_fast = rows.call->options.mode == Mode::fast;
  for_each_row<Op>(
      rows, context, [&](Workspace& workspace, const ListRow& row, const ListRow& next) {
        const Blocks blocks(workspace, kernels, rows, row);
        const Summariser::State state = Summariser::start(workspace, blocks, row);
        const auto attempt = [&](const SummaryStage& stage, int64_t, int64_t, Doubts& doubts) {
          double members[ops::row::kMostSaved];
          if (!summariser.attempt(stage, state, blocks, next, members, &row, is_fast))
            doubts.add(0);
          if (&stage != summariser.stages.data() || !row.has(Op::kSummary)) return;
          for (int64_t k = 0; k < Formulas::Saved::kSize; ++k)
            row.member(Op::kSummary, k) = members[k];
        };
        through_stages(summariser.stages, 0, 1, attempt, [&](int64_t) {
          if constexpr (requires { &Formulas::template exactly<1, ListRow>; })
            Formulas::template exactly<ops::row::kAllLimbs>(row, state.shifts[0], {rows, {}});
        });
      });
}

// Writes the gradients of the terms that indices pick. Equal indices add up, in their order.
template <class Formulas, class Gradient>
void rewrite_picks(const ListRow& row, size_t output, const Gradient& gradient) {
  const auto write = [&](int64_t index, double own) {
    const double result = gradient(row.value(index), own);
    math::settle(row.address(output, index), row.type(output), 0, result, result);
  };
  if (row.picks() == 1) {  // which needs no heap
    if (is_inside(row, 0)) write(row.index(0), Formulas::cotangent(row, 0));
    return;
  }
  std::vector<std::pair<int64_t, int64_t>> picks;
  picks.reserve(row.picks());
  for (int64_t k = 0; k < row.picks(); ++k) {
    if (is_inside(row, k)) picks.emplace_back(row.index(k), k);
  }
  std::ranges::sort(picks);
  Split<double> own{};
  for (size_t i = 0; i < picks.size(); ++i) {
    own = plus(own, Formulas::cotangent(row, picks[i].second));
    if (i + 1 == picks.size() || picks[i + 1].first != picks[i].first)
      write(picks[i].first, rounded_sum(std::exchange(own, {})));
  }
}

template <class Op>
void backward(const core::Lists& rows, const Context& context) {
  using Formulas = SummaryFormulas<Op>;
  using Forward = typename Formulas::Forward;
  const SummaryKernels& kernels = summary_kernels_of(context.isa);
  const Summariser summariser(ops::kSignature<Forward>, rows.has(Formulas::kRowInput), rows,
                              kernels);
  const std::span stages =
      kernels.gradient_stages(ops::kSignature<Op>, ops::row::needs_wide_stages(rows));
  std::array<FormulaBytes, kMostStages> formulas;
  for (size_t i = 0; i < stages.size(); ++i) stages[i].construct({rows, {}}, formulas.at(i));
  for (size_t output = rows.result; output < std::size(Op::kParameters); ++output)
    ask_for_huge_pages(rows, output);

  for_each_row<Op>(
      rows, context, [&](Workspace& workspace, const ListRow& row, const ListRow& next) {
        const Blocks blocks(workspace, kernels, rows, row);
        double members[ops::row::kMostSaved];
        for (int64_t k = 0; k < SummaryFormulas<Forward>::Saved::kSize && row.has(Op::kSummary);
             ++k)
          members[k] = row.member(Op::kSummary, k);
        if (!row.has(Op::kSummary) || !Formulas::is_complete(row, members)) {
          summariser.attempt(summariser.stages.front(), Summariser::start(workspace, blocks, row),
                             blocks, next, members, nullptr, true);
        }
        bool is_any = false;
        const ops::row::Cotangents cotangents = Formulas::has_gradient(members)
                                                    ? Formulas::cotangents(row, members, is_any)
                                                    : ops::row::Cotangents{};
        if (!is_any) {
          for (size_t output = 0; output < blocks.inputs(); ++output) blocks.write_zeros(output);
          return;
        }

        double factors[ops::row::kMostFactors];
        size_t chosen = 0;
        while (!stages[chosen].prepare(formulas[chosen].data(), members, cotangents, factors))
          ++chosen;
        const bool as_floats = stages[chosen].takes_floats;
        for (int64_t block = 0; block < blocks.count(); ++block) {
          stages[chosen].map(formulas[chosen].data(), blocks.read(block, as_floats, row, 1),
                             factors, blocks.places_of(block, as_floats));
          for (size_t output = 0; output < blocks.inputs(); ++output)
            blocks.write(output, block, as_floats);
        }
        if constexpr (requires { Formulas::cotangent(row, 0); }) {
          if (row.picks() == 0 || !row.has(rows.result)) return;
          const void* const last = formulas[stages.size() - 1].data();
          stages.back().prepare(last, members, cotangents, factors);
          rewrite_picks<Formulas>(row, rows.result, [&](double x, double own) {
            return stages.back().map_one(last, x, own, factors);
          });
        }
      });
}

}  // namespace

void run(ops::SelectiveLogSoftmax op, const core::Lists& rows, const Context& context) {
  forward<decltype(op)>(rows, context);
}

void run(ops::SelectiveLogSoftmaxBackward op, const core::Lists& rows, const Context& context) {
  backward<decltype(op)>(rows, context);
}

void run(ops::SoftmaxKl op, const core::Lists& rows, const Context& context) {
  forward<decltype(op)>(rows, context);
}

void run(ops::SoftmaxKlBackward op, const core::Lists& rows, const Context& context) {
  backward<decltype(op)>(rows, context);
}

}  // namespace logaddexp::cpu::rows
