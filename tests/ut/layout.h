// Seeded random layouts, and a naive way through them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "core/shape.h"
#include "logaddexp/types.h"

namespace logaddexp::test {

using Random = std::mt19937_64;

// FUZZ_SEED chooses other numbers for every test.
inline Random seeded(uint64_t own) {
  const char* const chosen = std::getenv("FUZZ_SEED");
  return Random((chosen != nullptr ? std::stoull(chosen) << 8 : 0) + own);
}

inline int64_t pick(Random& random, int64_t first, int64_t last) {
  return std::uniform_int_distribution<int64_t>(first, last)(random);
}

inline int64_t count_of(const Dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

struct Layout {
  Dims shape;
  Dims strides;
  int64_t offset;
  int64_t storage_size;

  // Where each element of this, broadcast to `whole`, lies in the storage. In row-major order.
  std::vector<int64_t> positions(const Dims& whole) const {
    std::vector<int64_t> all(count_of(whole), offset);
    int64_t inner = 1;
    for (size_t from_end = 1; from_end <= whole.size() && !all.empty(); ++from_end) {
      const size_t axis = shape.size() - from_end;
      const int64_t stride = from_end > shape.size() || shape[axis] == 1 ? 0 : strides[axis];
      const int64_t end = inner * whole[whole.size() - from_end];
      for (int64_t n = inner; n < end; ++n) all[n] = all[n - inner] + stride;
      inner = end;
    }
    return all;
  }
};

inline Layout dense_layout(const Dims& shape) {
  return {shape, core::strides_or_dense("", shape, {}), 1, count_of(shape) + 2};
}

inline Layout transposed_layout(int64_t rows, int64_t columns) {
  return {{rows, columns}, {1, rows}, 0, rows * columns};
}

inline std::string describe(const Layout& layout) {
  return core::to_string(layout.shape) + " by " + core::to_string(layout.strides) + "; ";
}

// What a back end accepts.
struct Limits {
  int64_t rank = 9;
  bool has_negative_strides = true;
};

// About `size` elements at most, with extents on both sides of the tiling's thresholds.
inline Dims random_shape(Random& random, int64_t size, const Limits& limits) {
  std::vector<int64_t> extents(pick(random, 0, 3) == 0 ? pick(random, 0, limits.rank)
                                                       : pick(random, 1, 3));
  for (int64_t& extent : extents) {
    const int64_t most[] = {1, 3, 9, 70, 600, size};
    extent = pick(random, 1, std::min(size, most[pick(random, 0, 5)]));
    size = std::max<int64_t>(size / extent, 1);
  }
  std::shuffle(extents.begin(), extents.end(), random);
  return extents;
}

// Two shapes that broadcast to `whole`.
inline std::pair<Dims, Dims> random_operand_shapes(Random& random, const Dims& whole) {
  std::vector<int64_t> shapes[2] = {{whole.begin(), whole.end()}, {whole.begin(), whole.end()}};
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    if (const int64_t operand = pick(random, 0, 4); operand < 2) shapes[operand][axis] = 1;
  }
  auto& shorter = shapes[pick(random, 0, 1)];
  while (!shorter.empty() && shorter[0] == 1) shorter.erase(shorter.begin());
  return {shapes[0], shapes[1]};
}

// Dense, or any mix of permuted, padded, stepped and reversed axes; zero strides if `may_repeat`.
inline Layout random_layout(Random& random, const Dims& shape, bool may_repeat,
                            const Limits& limits) {
  const bool dense = pick(random, 0, 2) == 0;
  const auto sometimes = [&] { return !dense && pick(random, 0, 3) == 0; };
  std::vector<size_t> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (sometimes() || sometimes()) std::shuffle(order.begin(), order.end(), random);
  Layout layout{shape, shape, pick(random, 0, 3), 0};
  int64_t stride = 1;
  for (const size_t axis : order) {
    if (sometimes()) stride += pick(random, 1, 2);
    layout.strides[axis] = may_repeat && sometimes() && sometimes() ? 0 : stride;
    if (limits.has_negative_strides && sometimes()) {
      layout.offset += (shape[axis] - 1) * layout.strides[axis];
      layout.strides[axis] = -layout.strides[axis];
    }
    stride *= shape[axis];
  }
  layout.storage_size = stride + 6;
  return layout;
}

}  // namespace logaddexp::test
