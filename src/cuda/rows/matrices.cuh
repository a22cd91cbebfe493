// The powers of a product's operands, and the tiled kernel that multiplies matrices of doubles.
#pragma once

#include <memory>

#include "core/product.h"
#include "cuda/rows/reduce.cuh"

namespace logaddexp::cuda::rows {

using core::Product;

// Takes each row of `a` or column of `b` to its powers, over the largest. They are all finite, so a
// special value spoils only the entries that its line's shift is in.
struct LinePowers {
  using Lane = double;
  using Own = OwnTerms<double, false>;
  using Totals = int;  // whether the line has a flaw
  struct Summary {};

  LinePowers(const core::Rows& lines, const Tiling& /*tiling*/, double* of_lines)
      : shifts(of_lines), keeps_tiny_shares(lines.row_input && lines.has_float64) {}

  LOGADDEXP_INLINE static void prepare() {}
  LOGADDEXP_INLINE static double value(double x, double /*other*/) { return x; }
  LOGADDEXP_INLINE static int join(int a, int b) { return a | b; }

  // A product of two powers could underflow where a float64 gradient does not, unless each is above
  // 2^-490 or too small to show beside the least sum.
  LOGADDEXP_INLINE int add_up(const Own& own, double shift) const {
    bool has_flaw = false;
    for (int i = 0; i < own.values.size(); ++i) {
      const double gap = own.values[i] - shift;
      has_flaw |= std::isnan(own.values[i]) || (keeps_tiny_shares && gap < -339 && gap > -1310);
    }
    return has_flaw;
  }

  LOGADDEXP_INLINE Summary summarise(int has_flaw, double shift, const Layout&, int64_t line,
                                     bool&) const {
    shifts[line] = has_flaw != 0 ? kNaN : shift;
    return {};
  }

  LOGADDEXP_INLINE static bool map(const Own& own, double shift, Summary, DType) {
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i)
      own.values[i] = greater(share<true>(own.values[i], shift), 0.0);
    return true;
  }

  double* shifts;
  bool keeps_tiny_shares;
};

// Lines of doubles, numbered through the whole batch.
struct Matrix {
  LOGADDEXP_INLINE double& at(int64_t line, int64_t i) const {
    return data[line * line_stride + i * stride];
  }
  LOGADDEXP_INLINE Matrix from(int64_t line) const {
    return {data + line * line_stride, line_stride, stride};
  }
  LOGADDEXP_INLINE Matrix transposed() const { return {data, stride, line_stride}; }

  double* data;
  int64_t line_stride;
  int64_t stride;
};

// The powers of both operands.
struct Factors {
  Factors(const Product& product, Gpu& gpu)
      : n(product.axes[Product::kN].extent),
        k(product.axes[Product::kK].extent),
        m(product.axes[Product::kM].extent) {
    const auto numbered = std::make_unique<core::Loops>(product.batches);
    take_powers(product, Product::kA, product.axes[Product::kN], *numbered, gpu);
    take_powers(product, Product::kB, product.axes[Product::kM], *numbered, gpu);
    for (size_t i = 0; i < numbered->rank; ++i) batches.append(numbered->axes[i]);
  }

  int64_t n;
  int64_t k;
  int64_t m;
  Matrix powers[2];
  double* shifts[2];
  Axes<int64_t, Product::kOperands> batches;  // in `a` and `b`, their strides count lines

 private:
  // A matrix that is broadcast is taken once.
  void take_powers(const Product& product, size_t operand, const core::Axis& of_lines,
                   core::Loops& numbered, Gpu& gpu) {
    const auto lines = std::make_unique<core::Rows>();
    lines->row_input = product.row_input;
    lines->has_float64 = product.has_float64;
    lines->result = 1;
    lines->along = {
        .size = k, .rank = 1, .axes = {{{k, {product.axes[Product::kK].stride[operand]}}}}};
    core::Loops& across =
        lines->across = {.size = of_lines.extent,
                         .rank = 1,
                         .axes = {{{of_lines.extent, {of_lines.stride[operand]}}}}};
    for (size_t i = 0; i < numbered.rank; ++i) {
      core::Axis& batch = numbered.axes[i];
      if (batch.stride[operand] == 0) continue;
      across.axes[across.rank++] = {batch.extent,
                                    {std::exchange(batch.stride[operand], across.size)}};
      across.size *= batch.extent;
    }
    const bool is_along = runs_along(*lines);
    shifts[operand] = gpu.allocate<double>(across.size * (k + 1));
    const Matrix& to = powers[operand] = {shifts[operand] + across.size, is_along ? k : 1,
                                          is_along ? 1 : across.size};
    lines->data = {product.origin[operand], reinterpret_cast<char*>(to.data)};
    lines->dtype = {product.dtype[operand], DType::float64};
    lines->along.axes[0].stride[1] = to.stride;
    for (int64_t i = 0, stride = to.line_stride; i < static_cast<int64_t>(across.rank);
         stride *= across.axes[i++].extent)
      across.axes[i].stride[1] = stride;
    Journey journey(*lines, is_along, true, gpu);
    run_stage<LinePowers>(journey, shifts[operand]);
  }
};

// One product of a batch.
struct Member {
  int64_t number;
  Place<int64_t, Product::kOperands> place;
};

// Job has x(factors, member) and y(factors, member), whose lines run along the depth, and
// write(factors, member, i, j, sum) for the dot product of their lines i and j.
template <class Job>
struct MultiplyKernel {
  static constexpr uint32_t kThreads = 128;
  static constexpr int kTile = 32;
  static constexpr int kDepth = 16;

  // The most roundings in a dot product.
  static constexpr int64_t roundings(int64_t depth) { return kDepth + ceil_div(depth, kDepth); }

  LOGADDEXP_INLINE void operator()() const {
    __shared__ alignas(16) double xs[kDepth][kTile + 2];
    __shared__ alignas(16) double ys[kDepth][kTile + 2];
    const uint32_t band = blockIdx.x / column_tiles;
    const Member member{band / row_tiles, factors.batches.locate(band / row_tiles)};
    const int64_t first_row = int64_t{band % row_tiles} * kTile;
    const int64_t first_column = int64_t{blockIdx.x % column_tiles} * kTile;
    const Matrix x = job.x(factors, member).from(first_row);
    const Matrix y = job.y(factors, member).from(first_column);
    const uint32_t row = threadIdx.x / 16 * 4;
    const uint32_t column = threadIdx.x % 16 * 2;

    double sums[4][2] = {};
    for (int64_t first = 0; first < depth; first += kDepth) {
      __syncthreads();
      copy(x, rows - first_row, first, xs);
      copy(y, columns - first_column, first, ys);
      __syncthreads();
      double own[4][2] = {};
#pragma unroll
      for (int d = 0; d < kDepth; ++d) {
        for (int i = 0; i < 8; ++i)
          own[i / 2][i % 2] = mul_add(xs[d][row + i / 2], ys[d][column + i % 2], own[i / 2][i % 2]);
      }
      for (int i = 0; i < 8; ++i) sums[i / 2][i % 2] += own[i / 2][i % 2];
    }
    double all[8];
    for (int i = 0; i < 8; ++i) all[i] = sums[i / 2][i % 2];
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int64_t own_row = first_row + row + i / 2;
      const int64_t own_column = first_column + column + i % 2;
      if (own_row < rows && own_column < columns)
        job.write(factors, member, own_row, own_column, all[i]);
    }
  }

  // Neighbouring threads go the way of memory. Beyond the matrix there are zeros.
  LOGADDEXP_INLINE void copy(const Matrix& from, int64_t lines, int64_t first,
                             double (&to)[kDepth][kTile + 2]) const {
#pragma unroll
    for (uint32_t at = threadIdx.x, round = 0; round < kDepth * kTile / kThreads;
         at += kThreads, ++round) {
      const uint32_t line = from.stride == 1 ? at / kDepth : at % kTile;
      const uint32_t d = from.stride == 1 ? at % kDepth : at / kTile;
      to[d][line] = line < lines && first + d < depth ? from.at(line, first + d) : 0;
    }
  }

  Job job;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  uint32_t row_tiles;
  uint32_t column_tiles;
  Factors factors;
};

template <class Job>
void multiply(const Job& job, const Factors& factors, int64_t batch, int64_t rows, int64_t columns,
              int64_t depth, Gpu& gpu) {
  const int64_t row_tiles = ceil_div(rows, MultiplyKernel<Job>::kTile);
  const int64_t column_tiles = ceil_div(columns, MultiplyKernel<Job>::kTile);
  gpu.launch(MultiplyKernel<Job>{job, rows, columns, depth, static_cast<uint32_t>(row_tiles),
                                 static_cast<uint32_t>(column_tiles), factors},
             batch * row_tiles * column_tiles);
}

}  // namespace logaddexp::cuda::rows
