#include "core/shape.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace logaddexp::core {

std::string to_string(const Dims& dims) {
  std::string text = "[";
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    text += (axis == 0 ? "" : ", ") + std::to_string(dims[axis]);
  }
  return text + "]";
}

int64_t element_count(const char* name, const Dims& shape) {
  const auto bad_shape = [&](const char* fault) {
    return ArgumentError(std::string(name) + " has shape " + to_string(shape) + fault);
  };
  int64_t count = 1;
  bool empty = false;
  for (const int64_t extent : shape) {
    if (extent < 0) throw bad_shape(", with a negative extent");
    empty = empty || extent == 0;
    // Zeros are skipped, as in NumPy: the dense strides of an empty tensor must fit too.
    if (__builtin_mul_overflow(count, std::max<int64_t>(extent, 1), &count)) {
      throw bad_shape(", whose element count overflows 64 bits");
    }
  }
  return empty ? 0 : count;
}

Dims broadcast(const Dims& x, const Dims& y, const char* context) {
  Dims shape = x.size() >= y.size() ? x : y;
  const Dims& shorter = x.size() >= y.size() ? y : x;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& extent = shape[shape.size() - shorter.size() + axis];
    if (extent == 1) {
      extent = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != extent) {
      throw ArgumentError(context + ("shapes " + to_string(x)) + " and " + to_string(y) +
                          " do not broadcast");
    }
  }
  return shape;
}

Dims strides_or_dense(const char* name, const Dims& shape, const Dims& strides) {
  if (strides.size() == shape.size()) return strides;
  if (!strides.empty()) {
    throw ArgumentError(std::string(name) + " has shape " + to_string(shape) + " but strides " +
                        to_string(strides) + ": give one stride per axis, or none");
  }
  Dims dense = shape;
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    dense[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return dense;
}

int64_t broadcast_stride(const ConstView& view, size_t back) {
  const size_t rank = view.shape.size();
  if (back > rank || view.shape[rank - back] == 1) return 0;
  if (!view.strides.empty()) return view.strides[rank - back];
  return std::accumulate(view.shape.end() - back + 1, view.shape.end(), int64_t{1},
                         std::multiplies<>());
}

Reach reach_of(const char* name, const Dims& shape, const Dims& strides) {
  constexpr int64_t kLimit = int64_t{1} << 56;
  Reach reach{0, 0};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t span = 0;
    const bool overflows = __builtin_mul_overflow(shape[axis] - 1, strides[axis], &span);
    if (overflows || span > kLimit - reach.highest || span < -kLimit - reach.lowest) {
      throw ArgumentError(std::string(name) + " has shape " + to_string(shape) + " and strides " +
                          to_string(strides) + ", whose offsets overflow the address space");
    }
    (span < 0 ? reach.lowest : reach.highest) += span;
  }
  return reach;
}

}  // namespace logaddexp::core
