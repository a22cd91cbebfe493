// The backward pass of a matrix product. With A and B the powers, and Q = grad / (A B), the
// gradients are A (Q B') and B (A' Q), element by element. Entries that underflow add theirs term
// by term.
#include <algorithm>
#include <vector>

#include "cpu/rows/engine.h"
#include "cpu/rows/matrices.h"
#include "cpu/rows/thin_product.h"
#include "cpu/rows/totals.h"
#include "cpu/simd/copy.h"

namespace logaddexp::cpu::rows {
namespace {

template <class Combine>
void combine(const Matrix& into, const Matrix& from, int64_t first, int64_t end,
             const Combine& operation) {
  for (int64_t i = first; i < end; ++i)
    std::transform(into[i], into[i] + into.width, from[i], into[i], operation);
}

void transpose(Isa isa, const Matrix& from, const Matrix& to) {
  copy(isa, sizeof(double), {from[0], 1, from.stride, to[0], to.stride, 1, to.rows, from.rows});
  for (int64_t i = 0; i < to.rows; ++i) std::fill(to[i] + from.rows, to[i] + to.width, 0);
}

class Gradients {
 public:
  Gradients(const Product& product, const Kernels& kernels, int threads)
      : product_(product),
        factors_(product, true, kernels, threads),
        left_(kernels, factors_.n, factors_.m),
        has_left_(factors_.n),
        of_a_(kernels, factors_.n, factors_.k),
        of_b_(kernels, factors_.k, factors_.m),
        transposed_(kernels, factors_.m, factors_.k) {}

  void run(Workspace& workspace, Slab slab) {
    std::ranges::fill(has_left_, 0);
    factors_.multiply(workspace, slab, [&](Workspace& own, int64_t i, const ProductRow& row) {
      factors_.lines.load(own, Product::kEntries, i, left_[i], 0);
      has_left_[i] = static_cast<char>(own.kernels.product.divide(row, factors_.powers, left_[i]));
    });
    multiply(workspace);
    if (std::ranges::count(has_left_, 1) != 0) add_the_rest(workspace);
    write(workspace, Product::kGradA, of_a_, factors_.n);
    write(workspace, Product::kGradB, of_b_, factors_.k);
  }

 private:
  bool wants(size_t gradient) const { return product_.has(gradient); }

  void multiply(Workspace& workspace) const {
    const auto kernel = workspace.kernels.product.multiply;
    const Matrix& a = factors_.a;
    const Matrix& quotients = factors_.sums;
    // Both are scaled. In this order nothing overflows, or underflows before the result does.
    const auto times_power = [unit = factors_.powers.unit()](double sum, double power) {
      return sum * unit * power * unit;
    };
    if (wants(Product::kGradA)) {
      transpose(workspace.context.isa, factors_.b, transposed_);
      factors_.for_each_block(workspace, factors_.n, [&](Workspace&, int64_t first, int64_t end) {
        kernel({quotients[first], quotients.stride, 1, transposed_[0], transposed_.stride,
                of_a_[first], of_a_.stride, end - first, factors_.m, of_a_.width});
        combine(of_a_, a, first, end, times_power);
      });
    }
    if (wants(Product::kGradB)) {
      factors_.for_each_block(workspace, factors_.k, [&](Workspace&, int64_t first, int64_t end) {
        kernel({a[0] + first, 1, a.stride, quotients[0], quotients.stride, of_b_[first],
                of_b_.stride, end - first, factors_.n, of_b_.width});
        combine(of_b_, factors_.b, first, end, times_power);
      });
    }
  }

  void add_the_rest(Workspace& workspace) {
    const Kernels& kernels = workspace.kernels;
    const Matrix& columns = factors_.columns(workspace);
    const Matrix scratch(kernels, 2, factors_.k);
    double* const terms = scratch[1];
    const auto add_terms = [&](double* to) { kernels.product.add(to, terms, scratch.width, to); };
    std::fill_n(transposed_[0], transposed_.rows * transposed_.stride, 0);
    for (int64_t i = 0; i < factors_.n; ++i) {
      if (has_left_[i] == 0) continue;
      factors_.lines.load(workspace, Product::kA, i, scratch[0], 0);
      for (int64_t j = 0; j < factors_.m; ++j) {
        if (left_[i][j] == 0) continue;
        kernels.product.centre(scratch[0], columns[j], scratch.width, factors_.powers.is_precise,
                               terms);
        factors_.add_up(workspace, terms, factors_.stage());
        kernels.product.share_out(terms, factors_.k, workspace.sums(0), left_[i][j],
                                  factors_.powers.is_precise);
        if (wants(Product::kGradA)) add_terms(of_a_[i]);
        if (wants(Product::kGradB)) add_terms(transposed_[j]);
      }
    }
    if (!wants(Product::kGradB)) return;
    for (int64_t i = 0; i < factors_.k; ++i) {
      for (int64_t j = 0; j < factors_.m; ++j) of_b_[i][j] += transposed_[j][i];
    }
  }

  void write(Workspace& workspace, size_t gradient, const Matrix& from, int64_t rows) const {
    if (!wants(gradient)) return;
    for (int64_t i = 0; i < rows; ++i) factors_.lines.store(workspace, gradient, i, from[i]);
  }

  const Product& product_;
  Factors factors_;
  Matrix left_;  // the cotangents of the entries that the products leave out
  std::vector<char> has_left_;
  Matrix of_a_;
  Matrix of_b_;
  Matrix transposed_;  // B', and then what those entries add to b's gradient
};

}  // namespace

void run(ops::LogMatMulExpBackward /*op*/, const Product& given, const Context& context) {
  if (is_thin(given)) return reduce_then_map(given, context);
  core::PerOperand<bool> is_total{};
  for (const size_t i : {Product::kGradA, Product::kGradB})
    is_total[i] = given.has(i) && given.batches.size > 1 && repeats(given.batches, i);
  const bool are_independent = !is_total[Product::kGradA] && !is_total[Product::kGradB];
  if (given.axes[Product::kN].extent > Slab::kRows)
    is_total[Product::kGradB] = given.has(Product::kGradB);
  const Totals<Product> totals(given, is_total, 1);
  const Product& product = totals.plan();
  const ProductThreads threads(product, are_independent, context);
  run_tasks(context, threads.over_batches, threads.groups, [&](Workspace& own, int64_t group) {
    const auto gradients = std::make_unique<Gradients>(product, own.kernels, threads.in_batch);
    for_each_slab(product, group, threads.groups, [&](Slab slab) { gradients->run(own, slab); });
  });
  totals.write();
}

}  // namespace logaddexp::cpu::rows
