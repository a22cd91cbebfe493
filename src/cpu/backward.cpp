// Walks the passes of a backward plan. Sums are kept in double, and their order depends on the
// loops alone, never on the threads.

#include <algorithm>
#include <vector>

#include "core/dtype.h"
#include "cpu/backend.h"
#include "cpu/sum.h"
#include "cpu/thread_count.h"
#include "cpu/tile.h"
#include "cpu/tiling.h"
#include "math/format.h"

namespace logaddexp::cpu {
namespace {

using core::BackwardPass;
using core::kGradX;
using core::kGradY;
using BackwardTiling = Tiling<core::kBackwardOperands>;

constexpr int64_t kLargestSummedTile = 2048;  // its terms and its sums are on the stack
constexpr int64_t kMostParts = 64;            // so partial sums take 1 MiB at most

// Tiles that add to the same elements of grad_y are the layers of one stack. One thread adds up a
// whole stack, unless there are too few to share out: then each is cut into parts.
struct Stacks {
  Stacks(const BackwardTiling& tiles, int64_t elements) : tiling(tiles) {
    for (size_t axis = 0; axis < tiling.rank; ++axis) {
      (sums_over(axis) ? layers : count) *= tiling.tiles_along(axis);
      if (!sums_over(axis)) width *= tiling.tile_extents[axis];
    }
    const int64_t useful = std::min(kMostParts, elements / kLeastShare);
    parts = std::clamp<int64_t>(useful / count, 1, layers);
  }

  bool sums_over(size_t axis) const { return tiling.axes[axis].stride[kGradY] == 0; }

  int64_t tile_number(int64_t stack, int64_t layer) const {
    int64_t number = 0;
    int64_t place = 1;
    for (size_t axis = 0; axis < tiling.rank; ++axis) {
      const int64_t tiles = tiling.tiles_along(axis);
      int64_t& digits = sums_over(axis) ? layer : stack;
      number += digits % tiles * place;
      digits /= tiles;
      place *= tiles;
    }
    return number;
  }

  const BackwardTiling& tiling;
  int64_t count = 1;
  int64_t layers = 1;
  int64_t width = 1;  // the most sums in a stack
  int64_t parts;
};

// One thread's way through tiles.
template <class T>
class Walker {
 public:
  using Real = math::Widened<T>;

  Walker(const BackwardPass& pass, const BackwardTiling& tiling, const Kernel<T>& kernel)
      : pass_(pass), kernel_(kernel), tile_(tiling, kernel) {}

  // Writes the tile's gradients, or for grad_y its `terms` if those are given.
  void compute(int64_t number, Real* terms = nullptr) {
    tile_.locate(number);
    T* const to_x = static_cast<T*>(pass_.grad_x);
    T* const to_y = terms ? nullptr : static_cast<T*>(pass_.grad_y);
    const Rows<const T> x = gather(core::kX, pass_.x);
    const Rows<const T> y = gather(core::kY, pass_.y);
    const Rows<const T> grad = gather(core::kGrad, pass_.grad);
    const Rows<T> grad_x = to_x ? tile_.rows_of(kGradX, to_x) : Rows<T>{};
    const Rows<T> grad_y = to_y ? tile_.rows_of(kGradY, to_y) : Rows<T>{};
    const int64_t size = tile_.row_size();
    const Rows<Real> terms_y{terms, 1, terms ? size : 0};
    for (int64_t row = 0; row < tile_.row_count(); ++row) {
      kernel_.backward({x[row], x.step, y[row], y.step, grad[row], grad.step, grad_x[row],
                        grad_y[row], terms_y[row], size});
    }
    if (to_x) tile_.scatter(kGradX, to_x);
    if (to_y) tile_.scatter(kGradY, to_y);
  }

  void add_up(const Stacks& stacks, int64_t stack, int64_t part, double* sums) {
    Real terms[kLargestSummedTile];
    std::fill_n(sums, stacks.width, 0.0);
    const int64_t end = stacks.layers * (part + 1) / stacks.parts;
    for (int64_t layer = stacks.layers * part / stacks.parts; layer < end; ++layer) {
      compute(stacks.tile_number(stack, layer), terms);
      add(stacks, stacks.tiling.tile_rank - 1, terms, sums, stacks.width);
    }
  }

  void write(const Stacks& stacks, int64_t stack, const double* sums) {
    tile_.locate(stacks.tile_number(stack, 0));
    write(stacks, stacks.tiling.tile_rank - 1, sums, stacks.width,
          static_cast<T*>(pass_.grad_y) + tile_.offset(kGradY));
  }

 private:
  Rows<const T> gather(size_t input, const void* base) {
    static constexpr T kZero{};
    return base ? tile_.gather(input, base) : Rows<const T>{&kZero, 0, 0};
  }

  // The sums are dense over a whole tile's other axes, and `width` of them lie up to this axis.
  void add(const Stacks& stacks, size_t axis, const Real* terms, double* sums, int64_t width) {
    const int64_t columns = tile_.extent(0);
    const bool into_one = stacks.sums_over(0);
    if (axis == 0) return add_row(into_one, terms, columns, sums);
    if (!stacks.sums_over(axis)) width /= stacks.tiling.tile_extents[axis];
    const int64_t stride = stacks.sums_over(axis) ? 0 : width;
    const int64_t extent = tile_.extent(axis);
    if (axis == 1) {  // rows may be short, so no call for each
      for (int64_t i = 0; i < extent; ++i)
        add_row(into_one, terms + i * columns, columns, sums + i * stride);
      return;
    }
    for (int64_t i = 0; i < extent; ++i) {
      add(stacks, axis - 1, terms + i * tile_.buffer_stride(axis), sums + i * stride, width);
    }
  }

  static LOGADDEXP_INLINE void add_row(bool into_one, const Real* __restrict terms, int64_t size,
                                       double* sums) {
    if (into_one) {
      *sums += sum_of(terms, size);
    } else {
      for (int64_t i = 0; i < size; ++i) sums[i] += terms[i];
    }
  }

  void write(const Stacks& stacks, size_t axis, const double* sums, int64_t width, T* to) const {
    const int64_t stride = stacks.tiling.axes[axis].stride[kGradY];
    if (stride != 0) width /= stacks.tiling.tile_extents[axis];
    for (int64_t i = 0; i < (stride == 0 ? 1 : tile_.extent(axis)); ++i) {
      if (axis == 0) {
        to[i * stride] = math::round_from_double<T>(sums[i]);
      } else {
        write(stacks, axis - 1, sums + i * width, width, to + i * stride);
      }
    }
  }

  const DefaultFloatEnvironment environment_;
  const BackwardPass& pass_;
  const Kernel<T>& kernel_;
  Tile<T, core::kBackwardOperands> tile_;
};

template <class T>
void run_elementwise(const BackwardPass& pass, const Kernel<T>& kernel, ParallelFor pool,
                     int threads) {
  const BackwardTiling tiling = make_tiling(pass.loops, sizeof(T));
  share_out(pool, threads, tiling.tile_count, [&](int64_t first, int64_t end) {
    Walker<T> walker(pass, tiling, kernel);
    for (int64_t number = first; number < end; ++number) walker.compute(number);
  });
}

// Not inlined, or its walker's buffers would be on the stack beneath those of the parts.
template <class T>
[[gnu::noinline]] void write_sums_of_parts(const BackwardPass& pass, const Kernel<T>& kernel,
                                           const Stacks& stacks, std::vector<double>& partial) {
  Walker<T> walker(pass, stacks.tiling, kernel);
  for (int64_t stack = 0; stack < stacks.count; ++stack) {
    double* const sums = &partial[stack * stacks.parts * stacks.width];
    for (int64_t part = 1; part < stacks.parts; ++part) {
      for (int64_t i = 0; i < stacks.width; ++i) sums[i] += sums[part * stacks.width + i];
    }
    walker.write(stacks, stack, sums);
  }
}

template <class T>
void run_summing(const BackwardPass& pass, const Kernel<T>& kernel, ParallelFor pool, int threads) {
  const BackwardTiling tiling = make_tiling(pass.loops, sizeof(T), kLargestSummedTile);
  const Stacks stacks(tiling, pass.loops.size);
  if (stacks.parts == 1) {
    return share_out(pool, threads, stacks.count, [&](int64_t first, int64_t end) {
      Walker<T> walker(pass, tiling, kernel);
      double sums[kLargestSummedTile] = {};
      for (int64_t stack = first; stack < end; ++stack) {
        walker.add_up(stacks, stack, 0, sums);
        walker.write(stacks, stack, sums);
      }
    });
  }
  std::vector<double> partial(stacks.count * stacks.parts * stacks.width);
  share_out(pool, threads, stacks.count * stacks.parts, [&](int64_t first, int64_t end) {
    Walker<T> walker(pass, tiling, kernel);
    // Not in `partial`, where threads would share cache lines.
    double sums[kLargestSummedTile] = {};
    for (int64_t i = first; i < end; ++i) {
      walker.add_up(stacks, i / stacks.parts, i % stacks.parts, sums);
      std::copy_n(sums, stacks.width, &partial[i * stacks.width]);
    }
  });
  write_sums_of_parts(pass, kernel, stacks, partial);
}

}  // namespace

void run(const core::BackwardPlan& plan, Base base, const Kernels& kernels, ParallelFor pool) {
  for (size_t i = 0; i < plan.pass_count; ++i) {
    const BackwardPass& pass = plan.passes[i];
    const int threads = threads_for(pass.loops.size, kLeastShare);
    core::visit(plan.dtype, [&]<class T>(T) {
      const auto walk = pass.sums ? run_summing<T> : run_elementwise<T>;
      walk(pass, kernels.get<T>(base, Mode::accurate), pool, threads);
    });
  }
}

}  // namespace logaddexp::cpu
