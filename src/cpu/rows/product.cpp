// Rounds the entries of a matrix product. Those that underflow or stay in doubt are summed again,
// term by term.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "cpu/rows/engine.h"
#include "cpu/rows/matrices.h"
#include "cpu/rows/product_float64.h"
#include "cpu/rows/retry.h"
#include "ops/rows/exact.h"

namespace logaddexp::cpu::rows {
namespace {

class Rounding {
 public:
  Rounding(const Product& product, const Kernels& kernels, int threads)
      : factors_(product, false, kernels, threads), type_(product.dtype[Product::kEntries]) {
    for (const DType operand : {product.dtype[Product::kA], product.dtype[Product::kB]}) {
      holds_operands_ &= operand == type_ || core::size_of(operand) < core::size_of(type_);
    }
    // Each term is the product of two powers, which reach twice as low as the rough stage's.
    const int64_t depth = std::min(factors_.k, factors_.group) + factors_.k / factors_.group;
    setting_ = setting_of(Stage::rough, Base::e, false, type_, {factors_.k, depth + 1024, 0, 1});
    setting_ = for_product(setting_, type_);
    roundings_ = static_cast<double>(depth) + 2 * 2.2;  // with two powers
  }

  void run(Workspace& workspace, Slab slab) {
    factors_.choose(slab);
    has_doubts_.assign(factors_.n, 1);
    if (!is_thin()) multiply(workspace, slab);
    if (std::ranges::count(has_doubts_, 1) == 0) return;
    const Matrix& columns = factors_.columns(workspace);
    const char* const b = factors_.lines.start(Product::kB, 0);
    if (type_ == DType::float64 && std::exchange(source_of_powers_, b) != b)
      powers_of_b_ = std::vector<LinePowers>(factors_.m);
    factors_.for_each_block(workspace, factors_.n, [&](Workspace& own, int64_t first, int64_t end) {
      const Matrix scratch(own.kernels, 3, factors_.k);
      for (int64_t i = first; i < end; ++i) {
        if (has_doubts_[i] != 0) redo_row(own, i, columns, scratch);
      }
    });
  }

 private:
  // So few columns would be mostly padding, and their powers would hardly be used twice.
  bool is_thin() const { return factors_.m <= 2 && factors_.k >= 64; }

  void multiply(Workspace& workspace, Slab slab) {
    factors_.multiply(workspace, slab, [&](Workspace& own, int64_t i, const ProductRow& row) {
      has_doubts_[i] = 0;
      factors_.lines.for_each_panel(Product::kEntries, i, [&](const Panel& panel) {
        const ProductRow part{row.sums + panel.first, row.shift, row.shifts + panel.first,
                              panel.extents.steps};
        if (!write(own, panel, part)) has_doubts_[i] = 1;
      });
    });
  }

  // False if some entries are in doubt. Those get NaN.
  bool write(Workspace& workspace, const Panel& panel, const ProductRow& row) const {
    const ProductKernels& kernels = workspace.kernels.product;
    double* const first = workspace.panels[0];
    double* const second = workspace.panels[1];
    if (type_ == DType::float64) {
      kernels.logarithms(row, roundings_, first);
      workspace.store(Product::kEntries, panel, first);
      return std::none_of(first, first + row.size, [](double entry) { return std::isnan(entry); });
    }
    kernels.bracket(row, setting_, factors_.powers.is_precise, first, second);
    bool is_certain = true;
    workspace.settle(panel, first, second, [&](int64_t) { is_certain = false; });
    return is_certain;
  }

  void redo_row(Workspace& workspace, int64_t i, const Matrix& columns, const Matrix& scratch) {
    const Lines& lines = factors_.lines;
    lines.load(workspace, Product::kA, i, scratch[0], 0);
    char* const out = lines.start(Product::kEntries, i);
    LinePowers powers_of_a;
    for (int64_t j = 0; j < factors_.m; ++j) {
      const int64_t at = j * lines.stride(Product::kEntries);
      if (!is_thin() && !std::isnan(math::read(out, type_, at))) continue;
      const Entry entry{scratch[0], columns[j], factors_.k};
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

  // A narrower entry. The later vector stages help only if no value was rounded.
  void settle(Workspace& workspace, const Entry& entry, const Matrix& scratch, int64_t terms,
              char* out, int64_t at) const {
    const auto try_stage = [&](Stage stage, bool are_exact) {
      const Setting setting = factors_.add_up(workspace, scratch[1], stage, are_exact);
      double first = 0;
      double second = 0;
      double sign = 0;
      workspace.kernels.of(stage).bracket(workspace.sums(0), 1, setting, &first, &second, &sign);
      const double largest = *workspace.sums(0).member(0) + 0.0;
      if (holds_operands_ && std::isfinite(first)) {
        // A sum of two floats is often a midpoint of their type, and then exact. Any other term
        // puts the result above it.
        first = terms == 1 ? largest : std::max(first, std::nextafter(largest, HUGE_VAL));
        if (terms == 1) second = largest;
      } else if (!are_exact && first == largest) {
        first = std::nextafter(first, -HUGE_VAL);  // it may have been rounded up to a midpoint
      }
      return math::settle(out, type_, at, first, second);
    };
    const Stage stages[] = {factors_.stage(), Stage::table, Stage::split};
    through_stages<Stage>(
        stages, 0, 1,
        [&](const Stage& stage, int64_t, int64_t, Doubts& doubts) {
          const bool is_later = &stage != stages;
          if ((is_later && !entry.is_exact()) || !try_stage(stage, is_later)) doubts.add(0);
        },
        [&](int64_t) {
          const ops::row::Start start{Base::e, false};
          math::write(out, type_, at, exact_sum(entry, start, math::precision_of(type_)).value);
        });
  }

  Factors factors_;
  std::vector<char> has_doubts_;
  DType type_;
  bool holds_operands_ = true;
  Setting setting_{};
  double roundings_ = 0;
  std::vector<LinePowers> powers_of_b_;  // of each column
  const char* source_of_powers_ = nullptr;
};

}  // namespace

void run(ops::LogMatMulExp /*op*/, const Product& product, const Context& context) {
  if (product.along.size == 0) return run(ops::LogSumExp(), product, context);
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
