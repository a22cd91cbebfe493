// Sums, scans and products on NumPy's arrays, which the Python package has checked and converted.

#include <optional>

#include "dispatch/dispatch.h"
#include "gil.h"
#include "numpy.h"

namespace logaddexp::python {
namespace {

// Of an aligned array of bools or of one of our types, in the machine's byte order.
View view_of(nb::handle object) {
  if (!PyArray_Check(object.ptr())) throw nb::type_error("expected an array");
  auto* const array = reinterpret_cast<PyArrayObject*>(object.ptr());
  const npy_intp bytes = PyArray_ITEMSIZE(array);
  const DType dtype = bytes == 8                        ? DType::float64
                      : bytes == 4                      ? DType::float32
                      : PyArray_TYPE(array) == NPY_HALF ? DType::float16
                                                        : DType::bfloat16;
  View view(PyArray_DATA(array), dtype, {});
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    view.shape.push_back(PyArray_DIM(array, axis));
    view.strides.push_back(PyArray_STRIDE(array, axis) / bytes);
  }
  return view;
}

template <class Kind>
std::optional<Kind> view_unless_none(nb::handle object) {
  return object.is_none() ? std::nullopt : std::optional<Kind>(view_of(object));
}

// Short calls keep the GIL, since taking it back can cost more than they do.
template <class Work>
void run(const Dims& shape, const Work& work) {
  std::optional<WithoutGil> release;
  if (PyArray_MultiplyList(shape.begin(), static_cast<int>(shape.size())) >= 4096)
    release.emplace();
  work();
}

Base base_of(bool is_two) { return is_two ? Base::two : Base::e; }

// Calls add(terms).
template <class Add>
void run_on_terms(nb::handle values, nb::handle weights, nb::handle mask, nb::handle axes,
                  const Add& add) {
  const ConstView x = view_of(values);
  const auto b = view_unless_none<ConstView>(weights);
  const auto where = view_unless_none<ConstView>(mask);
  const Dims along = dims_of(axes);
  const core::Terms terms{x, b ? &*b : nullptr, where ? &*where : nullptr, along};
  run(core::shape_of(terms), [&] { add(terms); });
}

void sum(nb::handle values, nb::handle weights, nb::handle mask, nb::handle axes, nb::handle out,
         nb::handle sign, bool fast, bool base2, double initial) {
  const View results = view_of(out);
  const auto signs = view_unless_none<View>(sign);
  run_on_terms(values, weights, mask, axes, [&](const core::Terms& terms) {
    dispatch::sum(terms, results, signs,
                  {fast ? Mode::fast : Mode::accurate, base_of(base2), initial}, dispatch::Cpu{});
  });
}

// `out` is dense, with a last axis for the five doubles of each row's sum.
void partial_sum(nb::handle values, nb::handle weights, nb::handle mask, nb::handle axes,
                 nb::handle out) {
  const View shifts = view_of(out[nb::make_tuple(nb::ellipsis(), 0)]);
  run_on_terms(values, weights, mask, axes, [&](const core::Terms& terms) {
    dispatch::partial_sum(terms, shifts, dispatch::Cpu{});
  });
}

void scan(nb::handle values, int64_t axis, bool reverse, nb::handle out, bool base2) {
  const ConstView x = view_of(values);
  const View results = view_of(out);
  run(x.shape, [&] {
    dispatch::scan({x, axis, reverse}, results, {.base = base_of(base2)}, dispatch::Cpu{});
  });
}

nb::tuple product_shape(nb::handle a, nb::handle b) {
  nb::list shape;
  for (const int64_t extent : core::product_shape(dims_of(a), dims_of(b))) shape.append(extent);
  return nb::tuple(shape);
}

void product(nb::handle a, nb::handle b, nb::handle out) {
  const View views[] = {view_of(a), view_of(b), view_of(out)};
  const WithoutGil release;
  dispatch::product(views[0], views[1], views[2], Mode::accurate, dispatch::Cpu{});
}

}  // namespace

void bind_arrays(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("sum_rows", sum, any, any, any, any, any, any, nb::arg(), nb::arg(), nb::arg());
  module.def("partial_sum_rows", partial_sum, any, any, any, any, any);
  module.def("scan_rows", scan);
  module.def("product_shape", product_shape,
             nb::sig("def product_shape(a: object, b: object, /) -> tuple[int, ...]"));
  module.def("product", product);
}

}  // namespace logaddexp::python
