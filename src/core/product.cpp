#include "core/product.h"

#include <string>
#include <vector>

#include "core/shape.h"

namespace logaddexp::core {
namespace {

// The terms have one axis more than an operand.
void check_matrices(const char* name, const Dims& shape) {
  element_count(name, shape);
  if (!shape.empty() && shape.size() < Dims::kMaxRank) return;
  throw ArgumentError(
      std::string(name) + " has " + std::to_string(shape.size()) +
      " axes, but a matrix product needs an axis in each operand, and takes at most " +
      std::to_string(Dims::kMaxRank - 1));
}

Dims batch_of(const Dims& shape) {
  Dims batch;
  for (size_t axis = 0; axis + 2 < shape.size(); ++axis) batch.push_back(shape[axis]);
  return batch;
}

// With a new axis of extent 1, which `after` others follow.
ConstView with_axis(const char* name, const ConstView& view, size_t after) {
  const Dims strides = strides_or_dense(name, view.shape, view.strides);
  ConstView result(view.data, view.dtype, {});
  for (size_t axis = 0; axis <= view.shape.size(); ++axis) {
    if (axis + after == view.shape.size()) {
      result.shape.push_back(1);
      result.strides.push_back(0);
    }
    if (axis == view.shape.size()) break;
    result.shape.push_back(view.shape[axis]);
    result.strides.push_back(strides[axis]);
  }
  return result;
}

// An operand or its gradient, ending in the axes n, k and m.
ConstView with_three_axes(const Call& call, size_t operand) {
  const char* const name = call.parameter(operand).name;
  ConstView view = call.arguments[operand].value();
  if (operand > Product::kB) check_shape(name, view, call.shape_of(operand, false));
  const bool is_a = operand == Product::kA || operand == Product::kGradA;
  const bool is_b = operand == Product::kB || operand == Product::kGradB;
  if (!is_a && call.arguments[Product::kB].value().shape.size() == 1)
    view = with_axis(name, view, 0);
  if (!is_b && call.arguments[Product::kA].value().shape.size() == 1)
    view = with_axis(name, view, 1);
  return with_axis(name, view, is_a ? 0 : is_b ? 2 : 1);
}

// Matrices that share their other factor are the rows, or the columns, of one larger matrix. False
// if no single stride leads through them all.
bool absorb(Axis& inner, const Axis& batch) {
  if (inner.extent == 1) {
    inner = batch;
    return true;
  }
  for (size_t i = 0; i < Product::kOperands; ++i) {
    if (batch.stride[i] != inner.stride[i] * inner.extent) return false;
  }
  inner.extent *= batch.extent;
  return true;
}

}  // namespace

Dims product_shape(const Dims& a, const Dims& b) {
  check_matrices("a", a);
  check_matrices("b", b);
  const int64_t columns = a[a.size() - 1];
  const int64_t rows = b[b.size() == 1 ? 0 : b.size() - 2];
  if (columns != rows) {
    throw ArgumentError("shapes " + to_string(a) + " and " + to_string(b) +
                        " cannot be multiplied: a's rows have length " + std::to_string(columns) +
                        ", but b's columns have length " + std::to_string(rows));
  }
  Dims shape = broadcast(batch_of(a), batch_of(b), "the batch axes of a and b: ");
  if (a.size() > 1) shape.push_back(a[a.size() - 2]);
  if (b.size() > 1) shape.push_back(b[b.size() - 1]);
  return shape;
}

Product::Product(const Call& given) {
  call = &given;
  given.shape_of(kEntries, false);  // for its checks
  std::vector<Argument> views(given.signature.size);
  for (size_t i = 0; i < views.size(); ++i) {
    if (given.arguments[i]) views[i] = with_three_axes(given, i);
  }
  const Dims along_k = -2;
  const Call terms{given.signature, views.data(), along_k, given.options};
  cut(terms);

  const Dims shape = terms.shape_of_terms();
  own_columns = shape[shape.size() - 1];
  batches.size = 1;
  batches.rank = 0;
  for (size_t back = 1; back <= shape.size(); ++back) {
    Axis axis{shape[shape.size() - back], {}};
    for (size_t i = 0; i < views.size(); ++i) {
      if (views[i]) axis.stride[i] = broadcast_stride(*views[i], back);
    }
    const auto is_shared = [&](size_t operand) {
      const Dims& own = views[operand]->shape;
      return back > own.size() || own[own.size() - back] == 1;
    };
    if (back <= 3) {
      axes[3 - back] = axis;
    } else if (axis.extent != 1 && !(is_shared(kB) && absorb(axes[kN], axis)) &&
               !(is_shared(kA) && absorb(axes[kM], axis))) {
      batches.axes[batches.rank++] = axis;
      batches.size *= axis.extent;
    }
  }
  if (batches.rank == 0) batches.axes[batches.rank++] = {1, {}};
  for (size_t i = 0; i < views.size(); ++i) {
    if (has(i)) origin[i] = static_cast<char*>(const_cast<void*>(views[i]->data));
  }
}

}  // namespace logaddexp::core
