// Rounds the entries of a matrix product. Those that underflow or stay in doubt are summed again,
// term by term.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "cpu/rows/engine.h"
#include "cpu/rows/line.h"
#include "cpu/rows/matrices.h"
#include "cpu/rows/product_float64.h"
#include "cpu/rows/thin_product.h"
#include "ops/logmatmulexp/formulas-inl.h"

namespace logaddexp::cpu::rows {
namespace {

using ops::row::single_lane::result_holds_operands;
using ops::row::single_lane::rise_above;

class Rounding {
 public:
  Rounding(const Product& product, const Kernels& kernels, int threads)
      : factors_(product, false, kernels, threads),
        type_(product.dtype[Product::kEntries]),
        holds_operands_(result_holds_operands(product)),
        has_few_columns_(type_ == DType::float64 && product.own_columns <= 2) {
    // Each term is the product of two powers, which reach twice as low as the rough stage's.
    const int64_t depth = std::min(factors_.k, factors_.group) + factors_.k / factors_.group;
    setting_ = setting_of(Stage::rough, Base::e, false, type_, {factors_.k, depth + 1024, 0, 1});
    setting_ = for_product(setting_, type_);
    roundings_ = static_cast<double>(depth) + 2 * 2.2;  // with two powers
  }

  void run(Workspace& workspace, Slab slab) {
    factors_.choose(slab);
    doubts_.assign(factors_.n, factors_.m);
    if (!has_few_columns_) multiply(workspace, slab);
    const int64_t doubts = std::reduce(doubts_.begin(), doubts_.end());
    if (doubts == 0) return;
    const Matrix* const columns = doubts > factors_.m ? &factors_.columns(workspace) : nullptr;
    const char* const b = factors_.lines.start(Product::kB, 0);
    if (type_ == DType::float64 && std::exchange(source_of_powers_, b) != b)
      powers_of_b_ = std::vector<LinePowers>(factors_.m);
    factors_.for_each_block(workspace, factors_.n, [&](Workspace& own, int64_t first, int64_t end) {
      const Matrix scratch(own.kernels, 4, factors_.k);
      for (int64_t i = first; i < end; ++i) {
        if (doubts_[i] != 0) redo_row(own, i, columns, scratch);
      }
    });
  }

 private:
  void multiply(Workspace& workspace, Slab slab) {
    factors_.multiply(workspace, slab, [&](Workspace& own, int64_t i, const ProductRow& row) {
      doubts_[i] = 0;
      factors_.lines.for_each_panel(Product::kEntries, i, [&](const Panel& panel) {
        const ProductRow part{row.sums + panel.first, row.shift, row.shifts + panel.first,
                              panel.extents.steps};
        doubts_[i] += write(own, panel, part);
      });
    });
  }

  // Returns how many entries are in doubt. Those get NaN.
  int64_t write(Workspace& workspace, const Panel& panel, const ProductRow& row) const {
    const ProductKernels& kernels = workspace.kernels.product;
    double* const first = workspace.panels[0];
    double* const second = workspace.panels[1];
    if (type_ == DType::float64) {
      kernels.logarithms(row, roundings_, first);
      workspace.store(Product::kEntries, panel, first);
      return std::count_if(first, first + row.size, [](double entry) { return std::isnan(entry); });
    }
    kernels.bracket(row, setting_, factors_.powers.is_precise, first, second);
    int64_t doubts = 0;
    workspace.settle(panel, first, second, [&](int64_t) { ++doubts; });
    return doubts;
  }

  // Without `columns`, each is loaded when it is needed.
  void redo_row(Workspace& workspace, int64_t i, const Matrix* columns, const Matrix& scratch) {
    const Lines& lines = factors_.lines;
    lines.load(workspace, Product::kA, i, scratch[0], 0);
    char* const out = lines.start(Product::kEntries, i);
    LinePowers powers_of_a;
    for (int64_t j = 0; j < factors_.m; ++j) {
      const int64_t at = j * lines.stride(Product::kEntries);
      if (!has_few_columns_ && !std::isnan(math::read(out, type_, at))) continue;
      if (columns == nullptr) lines.load(workspace, Lines::kColumnOfB, j, scratch[3], -HUGE_VAL);
      const Entry entry{scratch[0], columns != nullptr ? (*columns)[j] : scratch[3], factors_.k};
      const int64_t terms =
          workspace.kernels.product.add(entry.a, entry.b, scratch.width, scratch[1]);
      if (terms == 0) {
        math::write(out, type_, at, -HUGE_VAL);
      } else if (type_ == DType::float64) {
        const Float64Entry precise(workspace, factors_, entry, scratch[1], scratch[2]);
        math::write(out, type_, at, precise.value(powers_of_a, powers_of_b_[j]));
      } else {
        settle(workspace, entry, scratch, terms, out, at);
      }
    }
  }

  // A narrower entry, whose rounded terms are in scratch[1].
  void settle(Workspace& workspace, const Entry& entry, const Matrix& scratch, int64_t terms,
              char* out, int64_t at) const {
    const auto try_stage = [&](Stage stage, bool are_exact) {
      const Setting setting = factors_.add_up(workspace, scratch[1], stage, are_exact);
      Ends ends{};
      workspace.kernels.of(stage).bracket(workspace.sums(0), 1, setting, &ends.first, &ends.second,
                                          &ends.sign);
      const double largest = *workspace.sums(0).member(0) + 0.0;
      if (holds_operands_) {
        rise_above(largest, terms > 1, ends.first, ends.second);
      } else if (!are_exact && ends.first == largest) {
        ends.first =
            std::nextafter(largest, -HUGE_VAL);  // it may have been rounded up to a midpoint
      }
      return math::settle(out, type_, at, ends.first, ends.second);
    };
    if (try_stage(factors_.stage(), false) || (entry.is_exact() && try_stage(Stage::table, true)))
      return;
    math::write(out, type_, at, entry.rounded(workspace.kernels, type_));
  }

  Factors factors_;
  std::vector<int64_t> doubts_;  // in each row
  DType type_;
  bool holds_operands_;
  bool has_few_columns_;  // they would be mostly padding, so every entry goes term by term
  Setting setting_{};
  double roundings_ = 0;
  std::vector<LinePowers> powers_of_b_;  // of each column
  const char* source_of_powers_ = nullptr;
};

}  // namespace

void run(ops::LogMatMulExp /*op*/, const Product& product, const Context& context) {
  if (product.along.size == 0) return run(ops::LogSumExp(), product, context);
  if (is_thin(product)) return add_up_entries(product, context);
  const ProductThreads threads(product, true, context);
  run_tasks(context, threads.over_batches, threads.groups,
            [&](Workspace& workspace, int64_t group) {
              const auto rounding =
                  std::make_unique<Rounding>(product, workspace.kernels, threads.in_batch);
              for_each_slab(product, group, threads.groups,
                            [&](Slab slab) { rounding->run(workspace, slab); });
            });
}

}  // namespace logaddexp::cpu::rows
