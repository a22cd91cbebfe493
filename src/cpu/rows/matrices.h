// What a matrix product and its backward pass share. Each row of a and each column of b is shifted
// by its largest value and exponentiated once, and an ordinary product in double adds up the terms.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <new>

#include "core/product.h"
#include "cpu/rows/workspace.h"
#include "math/split-inl.h"

namespace logaddexp::cpu::rows {

using core::Product;

// Doubles, with each row padded to whole packs.
class Matrix {
 public:
  Matrix() = default;
  Matrix(const Kernels& kernels, int64_t row_count, int64_t columns)
      : rows(row_count),
        width(kernels.padded(columns)),
        stride(width % 32 == 0 ? width + 8 : width),  // lest a column fall in one set of the cache
        data_(new (kLine) double[rows * stride]) {}

  bool is_empty() const { return data_ == nullptr; }
  double* operator[](int64_t row) const { return data_.get() + row * stride; }

  int64_t rows = 0;
  int64_t width = 0;
  int64_t stride = 0;

 private:
  static constexpr std::align_val_t kLine{64};
  struct Delete {
    void operator()(double* data) const { operator delete[](data, kLine); }
  };

  std::unique_ptr<double[], Delete> data_;
};

// Rows of a, from `first` on, in one product of the batch. Padding would multiply the memory of a
// tall thin matrix, so only so many are held at a time.
struct Slab {
  static constexpr int64_t kRows = 1536;

  int64_t batch;
  int64_t first;
};

// Calls visit(slab) for every product in a group.
template <class Visit>
void for_each_slab(const Product& product, int64_t group, int64_t groups, const Visit& visit) {
  for (int64_t batch = group; batch < product.batches.size; batch += groups) {
    for (int64_t i = 0; i < product.axes[Product::kN].extent; i += Slab::kRows)
      visit(Slab{batch, i});
  }
}

// The lines of one product of the batch: rows of its operands, or columns of b.
class Lines {
 public:
  static constexpr size_t kColumnOfB = Product::kOperands;

  explicit Lines(const Product& product);

  void choose(Slab slab);

  int64_t rows() const { return rows_of_slab_; }
  int64_t length(size_t operand) const { return lengths_[operand]; }
  DType dtype(size_t operand) const { return rows_.dtype[operand]; }
  char* start(size_t operand, int64_t line) const {
    return data_[operand] + line * steps_[operand] * rows_.bytes[operand];
  }
  int64_t stride(size_t operand) const { return rows_.along.axes[0].stride[operand]; }

  // Fills up the last pack with the padding.
  void load(Workspace& workspace, size_t operand, int64_t line, double* to, double padding) const;
  void store(Workspace& workspace, size_t operand, int64_t line, const double* from) const;

  // Calls visit(panel) for the pieces of a line.
  template <class Visit>
  void for_each_panel(size_t operand, int64_t line, const Visit& visit) const {
    Batch batch{rows_, rows_.across.axes[0], {}, 1};
    batch.data[operand] = start(operand, line);
    for (int64_t i = 0; i < length(operand); i += kLongestRun / 2) {
      visit(Panel{batch, i, {std::min(kLongestRun / 2, length(operand) - i), 1}});
    }
  }

 private:
  const Product& product_;
  core::Rows rows_;  // of one line each
  int64_t rows_of_slab_ = 0;
  core::PerOperand<char*> data_{};
  core::PerOperand<int64_t> lengths_{};
  core::PerOperand<int64_t> steps_{};  // from line to line
};

// The terms of one entry, as the Row of ops/rows/exact.h.
struct Entry {
  int64_t length() const { return size; }
  double value(int64_t i) const { return a[i] + b[i]; }
  double low(int64_t i) const { return math::single_lane::two_sum(a[i], b[i]).low; }
  bool is_exact() const {
    bool is_rounded = false;
    for (int64_t i = 0; i < size; ++i) is_rounded |= std::abs(low(i)) > 0;
    return !is_rounded;
  }
  static double weight(int64_t /*i*/) { return 1; }
  static void for_each_sorted(const auto& /*visit*/) {}  // only weights need merging

  // By the precise stage, or else exactly.
  double rounded(const Kernels& kernels, DType type) const;

  const double* a;
  const double* b;
  int64_t size;
};

// The powers of both operands, and the sums of their products.
class Factors {
 public:
  static constexpr int64_t kBlock = 48;  // rows in a task

  Factors(const Product& product, bool is_backward, const Kernels& kernels, int thread_count);

  void choose(Slab slab) {
    lines.choose(slab);
    n = lines.rows();
  }

  // Calls finish(workspace, i, row) for each row of the slab.
  template <class Finish>
  void multiply(Workspace& workspace, Slab slab, const Finish& finish) {
    choose(slab);
    exponentiate_b(workspace);
    for_each_block(workspace, n, [&](Workspace& own, int64_t first, int64_t end) {
      multiply_rows(own, first, end);
      for (int64_t i = first; i < end; ++i)
        finish(own, i, ProductRow{sums[i], shifts_of_a_[0][i], shifts_of_b_[0], m});
    });
  }

  template <class Task>
  void for_each_block(Workspace& workspace, int64_t rows, const Task& task) const {
    run_tasks(workspace, threads, ceil_div(rows, kBlock), [&](Workspace& own, int64_t block) {
      task(own, block * kBlock, std::min((block + 1) * kBlock, rows));
    });
  }

  // The columns of b as they are, for the entries that have to be summed term by term.
  const Matrix& columns(Workspace& workspace);

  // Leaves the sum of k values in workspace.sums(0), and returns its setting.
  Setting add_up(Workspace& workspace, const double* values, Stage own,
                 bool are_exact = false) const;
  Stage stage() const { return powers.is_precise ? Stage::table : Stage::rough; }

  int64_t n;  // in the slab
  int64_t k;
  int64_t m;
  int64_t group;  // as in Multiplication
  int threads;
  Powers powers;  // precise if any operand is float64
  Lines lines;
  Matrix a;
  Matrix b;
  Matrix sums;

 private:
  void exponentiate_b(Workspace& workspace);
  void multiply_rows(Workspace& workspace, int64_t first, int64_t end);

  Matrix shifts_of_a_;
  Matrix shifts_of_b_;
  Matrix columns_;
  const char* source_of_b_ = nullptr;  // a batch often shares it
  const char* source_of_columns_ = nullptr;
};

// Threads take whole products if there are many, and otherwise blocks of rows.
struct ProductThreads {
  ProductThreads(const Product& product, bool are_independent, const Context& context);

  int over_batches;
  int in_batch;
  int64_t groups;  // of products, each with matrices of its own
};

}  // namespace logaddexp::cpu::rows
