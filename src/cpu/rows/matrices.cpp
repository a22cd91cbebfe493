#include "cpu/rows/matrices.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu/rows/line.h"
#include "cpu/runtime/thread_count.h"
#include "ops/rows/exact.h"

namespace logaddexp::cpu::rows {

namespace {

// A term meets about group + k / group roundings. The fewer those are, the nearer to 0 a float64
// entry can be without being summed again.
int64_t shallow_group(int64_t k) { return k <= 2048 ? 32 : k <= 32768 ? 128 : kDeepestProduct; }

}  // namespace

Lines::Lines(const Product& product) : product_(product) {
  rows_.result = Product::kEntries;
  rows_.is_total = product.is_total;
  rows_.dtype = product.dtype;
  rows_.bytes = product.bytes;
  rows_.dtype[kColumnOfB] = rows_.dtype[Product::kB];
  rows_.bytes[kColumnOfB] = rows_.bytes[Product::kB];
  for (core::Loops* loops : {&rows_.across, &rows_.along}) {
    loops->rank = 1;
    loops->axes[0] = {1, {}};
  }
  const auto place = [&](size_t line, size_t operand, Product::Index across, Product::Index along) {
    steps_[line] = product.axes[across].stride[operand];
    lengths_[line] = product.axes[along].extent;
    rows_.along.axes[0].stride[line] = product.axes[along].stride[operand];
  };
  place(Product::kA, Product::kA, Product::kN, Product::kK);
  place(Product::kB, Product::kB, Product::kK, Product::kM);
  place(kColumnOfB, Product::kB, Product::kM, Product::kK);
  place(Product::kEntries, Product::kEntries, Product::kN, Product::kM);
  place(Product::kGradA, Product::kGradA, Product::kN, Product::kK);
  place(Product::kGradB, Product::kGradB, Product::kK, Product::kM);
}

void Lines::choose(Slab slab) {
  const core::Axis& down = product_.axes[Product::kN];
  rows_of_slab_ = std::min(Slab::kRows, down.extent - slab.first);
  for (size_t i = 0; i < Product::kOperands; ++i) {
    if (product_.origin[i] != nullptr)
      data_[i] = product_.origin[i] +
                 (offset_in(product_.batches, i, slab.batch) + slab.first * down.stride[i]) *
                     rows_.bytes[i];
  }
  data_[kColumnOfB] = data_[Product::kB];
}

void Lines::load(Workspace& workspace, size_t operand, int64_t line, double* to,
                 double padding) const {
  for_each_panel(operand, line,
                 [&](const Panel& panel) { workspace.load(operand, panel, to + panel.first); });
  std::fill(to + length(operand), to + workspace.kernels.padded(length(operand)), padding);
}

void Lines::store(Workspace& workspace, size_t operand, int64_t line, const double* from) const {
  for_each_panel(operand, line,
                 [&](const Panel& panel) { workspace.store(operand, panel, from + panel.first); });
}

double Entry::rounded(const Kernels& kernels, DType type) const {
  double values[LineSum::kBlock];
  double lows[LineSum::kBlock];
  const Ends ends =
      LineSum{kernels, size, type}.bracket(Stage::precise, [&](int64_t first, int64_t count) {
        std::copy_n(a + first, count, values);
        std::copy_n(b + first, count, lows);
        kernels.add_addends(values, lows, count, true);
        return Line{values, lows};
      });
  double result = 0;
  if (math::settle(&result, type, 0, ends.first, ends.second)) return math::read(&result, type, 0);
  const double tolerance = type == DType::float64 ? ops::row::kProductTolerance : 0;
  return exact_sum(*this, ops::row::Start{Base::e, false}, math::precision_of(type), tolerance)
      .value;
}

Factors::Factors(const Product& product, bool is_backward, const Kernels& kernels, int thread_count)
    : n(std::min(Slab::kRows, product.axes[Product::kN].extent)),
      k(product.axes[Product::kK].extent),
      m(product.axes[Product::kM].extent),
      group(!is_backward && product.dtype[Product::kEntries] == DType::float64 ? shallow_group(k)
                                                                               : kDeepestProduct),
      threads(thread_count),
      powers{product.has_float64, is_backward},
      lines(product),
      a(kernels, n, k),
      sums(kernels, n, m),
      shifts_of_a_(kernels, 1, n),
      shifts_of_b_(kernels, 1, m) {}

void Factors::exponentiate_b(Workspace& workspace) {
  if (b.is_empty()) b = Matrix(workspace.kernels, k, m);
  const char* const source = lines.start(Product::kB, 0);
  if (std::exchange(source_of_b_, source) == source) return;
  const ProductKernels& kernels = workspace.kernels.product;
  std::fill_n(shifts_of_b_[0], b.width, -HUGE_VAL);
  for (int64_t i = 0; i < k; ++i) {
    lines.load(workspace, Product::kB, i, b[i], 0);
    kernels.raise(b[i], b.width, shifts_of_b_[0]);
  }
  for_each_block(workspace, k, [&](Workspace&, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; ++i)
      kernels.exponentiate(b[i], b.width, 0, shifts_of_b_[0], powers);
  });
}

void Factors::multiply_rows(Workspace& workspace, int64_t first, int64_t end) {
  const ProductKernels& kernels = workspace.kernels.product;
  for (int64_t i = first; i < end; ++i) {
    lines.load(workspace, Product::kA, i, a[i], -HUGE_VAL);
    shifts_of_a_[0][i] = kernels.largest(a[i], a.width);
  }
  for (int64_t i = first; i < end; ++i)
    kernels.exponentiate(a[i], a.width, shifts_of_a_[0][i], nullptr, powers);
  kernels.multiply({a[first], a.stride, 1, b[0], b.stride, sums[first], sums.stride, end - first, k,
                    b.width, group});
}

const Matrix& Factors::columns(Workspace& workspace) {
  if (columns_.is_empty()) columns_ = Matrix(workspace.kernels, m, k);
  const char* const source = lines.start(Product::kB, 0);
  if (std::exchange(source_of_columns_, source) != source) {
    for (int64_t j = 0; j < m; ++j)
      lines.load(workspace, Lines::kColumnOfB, j, columns_[j], -HUGE_VAL);
  }
  return columns_;
}

Setting Factors::add_up(Workspace& workspace, const double* values, Stage own,
                        bool are_exact) const {
  const int64_t depth = a.width / workspace.kernels.granule + workspace.kernels.granule;
  const DType out = lines.dtype(Product::kEntries);
  Setting setting = setting_of(own, Base::e, false, out, {k, depth, 0, 0});
  if (!are_exact) setting = for_product(setting, out);
  workspace.kernels.of(own).add_run[static_cast<size_t>(DType::float64)](
      values, nullptr, k, {workspace.sums(0), true, setting});
  return setting;
}

ProductThreads::ProductThreads(const Product& product, bool are_independent,
                               const Context& context) {
  const auto& [n, k, m] = product.axes;
  // Beside a power or a logarithm, a multiplication takes a sixteenth of the time.
  const int64_t work = (n.extent + m.extent) * k.extent + n.extent * m.extent * (1 + k.extent / 16);
  const int useful = context.threads_for(work * product.batches.size, kLeastShare);
  const bool are_many =
      are_independent && (product.batches.size >= 4 * int64_t{useful} ||
                          product.batches.size % useful == 0 || n.extent <= Factors::kBlock);
  over_batches = are_many ? useful : 1;
  in_batch = are_many ? 1 : context.threads_for(work, 2 * kLeastShare);
  groups = std::min<int64_t>(product.batches.size, over_batches == 1 ? 1 : 4 * over_batches);
}

}  // namespace logaddexp::cpu::rows
