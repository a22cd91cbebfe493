#include "cpu/rows/thin_product.h"

#include <algorithm>
#include <cmath>

#include "cpu/rows/reduce.h"
#include "ops/logmatmulexp/formulas-inl.h"
#include "ops/rows/exact.h"

namespace logaddexp::cpu::rows {
namespace {

using core::Product;
using ops::row::single_lane::result_holds_operands;
using ops::row::single_lane::rise_above;

bool has_two_terms(const Row& row) {
  int terms = 0;
  for (int64_t i = 0; i < row.length() && terms < 2; ++i)
    terms += row.value(i) != -HUGE_VAL ? 1 : 0;
  return terms == 2;
}

// The first stage, whose terms were rounded to doubles.
void settle_rounded(Workspace& own, const Batch& batch, Stage stage, const Setting& given,
                    Doubts& doubts) {
  const DType type = batch.rows.dtype[Product::kEntries];
  const int64_t length = batch.rows.along.size;
  const Sums sums = own.sums(0);
  auto& [first, second, signs, unused] = own.panels;
  own.kernels.of(stage).bracket(sums, batch.lanes, for_product(given, type), first, second, signs);
  if (type == DType::float64) {
    own.store(Product::kEntries, results_of(batch), first);
    const double log_length = std::log(static_cast<double>(length));
    for (int64_t lane = 0; lane < batch.lanes; ++lane) {
      const double others = (sums.member(1)[lane] - 1) + sums.member(2)[lane];
      if (!ops::row::single_lane::is_close_enough(first[lane], sums.member(0)[lane], others,
                                                  log_length))
        doubts.add(lane);
    }
    return;
  }
  Doubts open;
  own.settle(results_of(batch), first, second, [&](int64_t lane) { open.add(lane); });
  for (const int64_t lane : std::span(open.lanes, open.count)) {
    rise_above(sums.member(0)[lane], has_two_terms(Row(batch, lane)), first[lane], second[lane]);
    const int64_t at = lane * batch.axis.stride[Product::kEntries];
    if (!math::settle(batch.data[Product::kEntries], type, at, first[lane], second[lane]))
      doubts.add(lane);
  }
}

// Each entry of an outer product is its one term.
void add_operands(const Product& product, const Context& context) {
  const Schedule schedule(product, context);
  run_tasks(context, schedule.threads, schedule.batches.count(), [&](Workspace& own, int64_t i) {
    const Batch batch = schedule.batches[i];
    own.load_terms(results_of(batch));
    own.store(Product::kEntries, results_of(batch), own.panels[0]);
  });
}

}  // namespace

bool is_thin(const Product& product) {
  const int64_t n = product.axes[Product::kN].extent;
  const int64_t k = product.axes[Product::kK].extent;
  const int64_t m = product.axes[Product::kM].extent;
  const bool is_backward = product.row_input.has_value();
  if (is_backward ? product.has_float64 : product.dtype[Product::kEntries] == DType::float64) {
    // The two ways differ in the last bits, so the batch has no say.
    const int64_t columns = product.own_columns;
    if (k == 1 || (columns <= 2 && (is_backward || k < kShortRow))) return true;
    return columns < 8 && k * columns <= 32;
  }
  if (!is_backward && !result_holds_operands(product)) return false;

  // Each way's time for one product of the batch, in tenths of a nanosecond on AVX2. Every
  // instruction set takes the same way, so that gradients have the same bits.
  const int64_t wide_k = 16 * ceil_div(k, int64_t{16});
  const int64_t wide_m = 16 * ceil_div(m, int64_t{16});
  const int64_t in_tiles = 6000 + n * (600 + 8 * wide_k + wide_m * (30 + k)) +
                           k * (400 + 20 * wide_m) + (is_backward ? m * wide_k * (15 + n) / 2 : 0);
  return k == 1 || n * m * (20 * k + 30) < in_tiles;
}

void add_up_entries(const Product& product, const Context& context) {
  static constexpr Stage kNarrow[] = {Stage::rough, Stage::precise};
  static constexpr Stage kWide[] = {Stage::table, Stage::precise};
  if (product.along.size == 1) return add_operands(product, context);
  const bool is_wide = product.has_float64;
  reduce(
      product, {is_wide ? kWide : kNarrow, Mode::accurate, !is_wide}, context,
      [&](Workspace& own, const Batch& batch, Stage stage, const Setting& setting, Doubts& doubts) {
        if (stage != Stage::precise) return settle_rounded(own, batch, stage, setting, doubts);
        auto& [first, second, signs, unused] = own.panels;
        own.kernels.of(stage).bracket(own.sums(0), batch.lanes, setting, first, second, signs);
        own.settle(results_of(batch), first, second, [&](int64_t lane) { doubts.add(lane); });
      },
      [&](Workspace&, const Batch& batch, int64_t lane) {
        const Row row(batch, lane);
        row.write(0, exact_sum(row, ops::row::Start{Base::e, false}, row.precision()).value);
      });
}

}  // namespace logaddexp::cpu::rows
