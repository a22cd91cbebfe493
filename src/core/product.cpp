#include "core/product.h"

#include <algorithm>
#include <memory>
#include <string>

#include "core/shape.h"

namespace logaddexp::core {
namespace {

constexpr std::array<const char*, 4> kNames{"a", "b", "grad_a", "grad_b"};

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

// These three end in the axes n, k and m.
ConstView as_left(const char* name, const ConstView& a) {
  return with_axis(name, a.shape.size() == 1 ? with_axis(name, a, 1) : a, 0);
}

ConstView as_right(const char* name, const ConstView& b) {
  return with_axis(name, b.shape.size() == 1 ? with_axis(name, b, 0) : b, 2);
}

ConstView as_result(const char* name, ConstView out, const Dims& a, const Dims& b) {
  check_shape(name, &out, product_shape(a, b));
  if (b.size() == 1) out = with_axis(name, out, 0);
  if (a.size() == 1) out = with_axis(name, out, 1);
  return with_axis(name, out, 1);
}

// Matrices that share their other factor are the rows, or the columns, of one larger matrix. False
// if no single stride leads through them all.
bool absorb(Axis& inner, const Axis& batch) {
  if (inner.extent == 1) {
    inner = batch;
    return true;
  }
  for (size_t i = 0; i < kRowOperands; ++i) {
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

// Each operand in its place, and ending in the axes n, k and m.
struct Product::Views {
  Views(const ConstView& a, const ConstView& b, const ConstView& out) {
    all[kResult] = as_result("out", out, a.shape, b.shape);
    all[kValues] = as_left("a", a);
    all[kWeights] = as_right("b", b);
  }

  Views(const ConstView& grad, const ConstView& a, const ConstView& b,
        const std::optional<ConstView>& grad_a, const std::optional<ConstView>& grad_b) {
    all[kVector] = as_result("grad", grad, a.shape, b.shape);
    if (grad_a) check_shape("grad_a", &*grad_a, a.shape);
    if (grad_b) check_shape("grad_b", &*grad_b, b.shape);
    all[kValues] = as_left("a", a);
    all[kWeights] = as_right("b", b);
    if (grad_a) all[kResult] = as_left("grad_a", *grad_a);
    if (grad_b) all[kSecond] = as_right("grad_b", *grad_b);
  }

  const ConstView* operator[](size_t operand) const {
    const std::optional<ConstView>& view = all[operand];
    return view ? &*view : nullptr;
  }

  Rows rows() const {
    const Views& views = *this;
    const Dims along_k = -2;
    const Terms terms{*views[kValues], views[kWeights], nullptr, along_k, kNames};
    if (views[kVector] == nullptr) return sum_rows(terms, *views[kResult], nullptr);
    return sum_gradient_rows(terms, *views[kVector], views[kResult], views[kSecond]);
  }

  std::optional<ConstView> all[kRowOperands];
};

Product::Product(const ConstView& a, const ConstView& b, const ConstView& out)
    : Product(*std::make_unique<Views>(a, b, out)) {}

Product::Product(const ConstView& grad, const ConstView& a, const ConstView& b,
                 const std::optional<ConstView>& grad_a, const std::optional<ConstView>& grad_b)
    : Product(*std::make_unique<Views>(grad, a, b, grad_a, grad_b)) {}

Product::Product(const Views& views) : rows(views.rows()) {
  rows.is_weighted = false;
  rows.is_product = true;
  const Dims shape = broadcast(views[kValues]->shape, views[kWeights]->shape);
  batches.size = 1;
  batches.rank = 0;
  for (size_t back = 1; back <= shape.size(); ++back) {
    Axis axis{shape[shape.size() - back], {}};
    for (size_t i = 0; i < kRowOperands; ++i) {
      const size_t rank = views[i] == nullptr ? 0 : views[i]->shape.size();
      if (back <= rank && views[i]->shape[rank - back] != 1)
        axis.stride[i] = views[i]->strides[rank - back];
    }
    const auto is_shared = [&](size_t operand) {
      const Dims& own = views[operand]->shape;
      return back > own.size() || own[own.size() - back] == 1;
    };
    if (back <= 3) {
      axes[3 - back] = axis;
    } else if (axis.extent != 1 && !(is_shared(kWeights) && absorb(axes[kN], axis)) &&
               !(is_shared(kValues) && absorb(axes[kM], axis))) {
      batches.axes[batches.rank++] = axis;
      batches.size *= axis.extent;
    }
  }
  if (batches.rank == 0) batches.axes[batches.rank++] = {1, {}};
  for (size_t i = 0; i < kRowOperands; ++i) {
    data[i] = rows.has(i) ? static_cast<char*>(const_cast<void*>(views[i]->data)) : nullptr;
  }
}

}  // namespace logaddexp::core
