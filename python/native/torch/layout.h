// The shape and strides that PyTorch gives the result of an elementwise operator. Int is int64_t,
// or a symbolic size in a graph.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace logaddexp::python::torch {

template <class Int>
struct Axes {
  std::span<const Int> shape;
  std::span<const Int> strides;

  // `back` counts from the innermost axis, as broadcasting does.
  Int extent(size_t back) const { return back < shape.size() ? shape.rbegin()[back] : Int{1}; }
  Int stride(size_t back, const Int& whole_extent) const {
    return back < shape.size() && extent(back) == whole_extent ? strides.rbegin()[back] : Int{0};
  }
};

template <class Int>
struct Layout {
  std::vector<Int> shape;
  std::vector<Int> strides;
};

// Dense, with the axes in the order they have in x or, where x does not say, in y. Nothing if the
// shapes do not broadcast.
template <class Int>
std::optional<Layout<Int>> layout_of(const Axes<Int>& x, const Axes<Int>& y) {
  const size_t rank = std::max(x.shape.size(), y.shape.size());
  Layout<Int> layout{std::vector(rank, Int{1}), std::vector(rank, Int{1})};
  const auto extents = layout.shape.rbegin();
  for (size_t i = 0; i < rank; ++i) {
    extents[i] = x.extent(i) == Int{1} ? y.extent(i) : x.extent(i);
    if (!(y.extent(i) == extents[i] || y.extent(i) == Int{1})) return std::nullopt;
  }
  if (rank < 2) return layout;

  const auto lies_outside = [&](size_t a, size_t b) -> std::optional<bool> {
    for (const Axes<Int>* operand : {&x, &y}) {
      const Int of_a = operand->stride(a, extents[a]);
      const Int of_b = operand->stride(b, extents[b]);
      if (of_a == Int{0} || of_b == Int{0}) continue;
      if (!(of_a == of_b)) return of_a > of_b;
      if (extents[a] > extents[b]) return true;
    }
    return std::nullopt;
  };
  // Innermost first. The order is partial, so the result depends on this being an insertion sort.
  std::vector<size_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  for (size_t next = 1; next < rank; ++next) {
    for (size_t moving = next, place = next; place-- > 0;) {
      const std::optional<bool> outside = lies_outside(order[place], order[moving]);
      if (!outside) continue;
      if (!*outside) break;
      std::swap(order[place], order[std::exchange(moving, place)]);
    }
  }

  Int stride{1};
  for (const size_t axis : order) {
    layout.strides.rbegin()[axis] = stride;
    if (!(extents[axis] == Int{0})) stride = stride * extents[axis];
  }
  return layout;
}

}  // namespace logaddexp::python::torch
