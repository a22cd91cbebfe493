// Takes each sum through the stages, until one can round its logarithm, or can hand it over as a
// partial sum.
#include <cmath>
#include <cstring>

#include "cpu/rows/engine.h"
#include "cpu/rows/merged_terms.h"
#include "cpu/rows/reduce.h"
#include "ops/rows/exact.h"

namespace logaddexp::cpu::rows {
namespace {

using ops::row::PartialSum;
using ops::row::Rounded;

constexpr Stage kNarrow[] = {Stage::rough, Stage::table, Stage::precise};
constexpr Stage kWide[] = {Stage::table, Stage::split, Stage::precise};
constexpr Stage kSplit[] = {Stage::split, Stage::precise};
constexpr Stage kFine[] = {Stage::fine};

// The split stage errs by about 2^-90 of a sum, so it can seldom round a smaller logarithm.
constexpr double kLeastForSplit = 0x1p-32;

Reduction reduction_of(const core::Rows& rows) {
  if (rows.call->options.mode == Mode::accurate) {
    if (!rows.has_float64) return {kNarrow};
    if (rows.along.size < 8) return {kSplit};  // there the table saves less than its doubts cost
    return {kWide};
  }
  if (!rows.has_float64) return {kFine, Mode::fast};
  return {{Summation::suits_own_precision(rows) ? kSplit : kWide, 1}, Mode::fast};
}

ops::row::Start start_of(const core::Rows& rows) {
  return {rows.call->options.base, rows.weights.has_value(), rows.call->options.initial};
}

Rounded weighted_sum(Workspace& workspace, const Batch& row) {
  MergedTerms terms(workspace, row);
  const DType type = row.rows.dtype[row.rows.result];
  const ops::row::Start start = start_of(row.rows);
  const auto bracket = [&](Stage stage, int64_t size) {
    return LineSum{workspace.kernels, size, type, start.base, true}.bracket(
        stage, [&](int64_t first, int64_t) { return terms.line().from(first); });
  };
  if (terms.is_simpler()) {
    const Ends ends = bracket(Stage::precise, terms.length());
    double result = 0;
    if (math::settle(&result, type, 0, ends.first, ends.second))
      return {math::read(&result, type, 0), ends.sign, true};
  }
  if (terms.put_unit_last()) {  // terms too small for any double still give a zero its sign
    const Ends others = bracket(Stage::table, terms.length() - 1);
    const double unit = terms.weight(terms.length() - 1);
    if (others.second < -1080 * ops::row::radix_of(start.base).unit_high)
      return {others.sign * unit * 0.0, unit, true};
  }
  return exact_sum(terms, start, math::precision_of(type));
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
  reduce(
      rows, reduction_of(rows), context,
      [&](Workspace& own, const Batch& batch, Stage stage, Setting& setting, Doubts& doubts) {
        double *first = own.panels[0], *second = own.panels[1], *signs = own.panels[2];
        setting.is_signed = rows.has(kSign);
        own.kernels.of(stage).bracket(own.sums(0), batch.lanes, setting, first, second, signs);
        if (setting.is_signed) own.store(kSign, results_of(batch), signs);
        int64_t near_zero = 0;
        own.settle(results_of(batch), first, second, [&](int64_t lane) {
          doubts.add(lane);
          if (std::abs(first[lane]) < kLeastForSplit) ++near_zero;
        });
        doubts.need_last_stage = stage == Stage::table && 2 * near_zero > doubts.count;
      },
      [&](Workspace& own, const Batch& batch, int64_t lane) {
        const Row row(batch, lane);
        const Rounded result = rows.weights ? weighted_sum(own, batch.slice(lane, 1))
                                            : exact_sum(row, start_of(rows), row.precision());
        row.write(0, result.sign < 0 && !rows.has(kSign) ? NAN : result.value);
        row.write(0, result.sign, kSign);
      });
}

void run(ops::PartialSum /*op*/, const core::Rows& rows, const Context& context) {
  const auto write = [&](const Batch& batch, int64_t lane, const PartialSum& sum) {
    std::memcpy(batch.slice(lane, 1).data[rows.result], &sum, sizeof sum);
  };
  reduce(
      rows, {{kSplit, 1}}, context,
      [&](Workspace& own, const Batch& batch, Stage, const Setting& setting, Doubts& doubts) {
        for (int64_t lane = 0; lane < batch.lanes; ++lane) {
          const Sums one = own.sums(0).from(lane);
          const PartialSum sum{*one.member(0), *one.member(1), *one.member(2), *one.member(3),
                               *one.member(4)};
          is_trusted(sum, setting) ? write(batch, lane, sum) : doubts.add(lane);
        }
      },
      [&](Workspace&, const Batch& batch, int64_t lane) {
        write(batch, lane, exact_partial_sum(Row(batch, lane), start_of(rows)));
      });
}

void fill_with_zeros(const core::Rows& rows) {
  for (int64_t i = 0; i < rows.across.size; ++i)
    math::write(rows.data[0], rows.dtype[0], offset_in(rows.across, 0, i), 0);
}

}  // namespace logaddexp::cpu::rows
