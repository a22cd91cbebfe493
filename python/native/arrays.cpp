// The operations on rows, on NumPy's arrays, which the Python package has checked and converted.

#include <optional>
#include <vector>

#include "core/shape.h"
#include "dispatch/dispatch.h"
#include "gil.h"
#include "numpy.h"

namespace logaddexp::python {

View view_of(nb::handle object) {
  if (!PyArray_Check(object.ptr())) throw nb::type_error("expected an array");
  auto* const array = reinterpret_cast<PyArrayObject*>(object.ptr());
  const npy_intp bytes = PyArray_ITEMSIZE(array);
  const DType dtype = PyArray_ISINTEGER(array)          ? DType::int64
                      : bytes == 8                      ? DType::float64
                      : bytes == 4                      ? DType::float32
                      : bytes == 1                      ? DType::boolean
                      : PyArray_TYPE(array) == NPY_HALF ? DType::float16
                                                        : DType::bfloat16;
  View view(PyArray_DATA(array), dtype, {});
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    view.shape.push_back(PyArray_DIM(array, axis));
    view.strides.push_back(PyArray_STRIDE(array, axis) / bytes);
  }
  return view;
}

namespace {

// `operands` has an array or None for each parameter.
void run(const dispatch::RowOperation& op, const nb::tuple& operands, nb::handle axes, bool fast,
         bool base2, double initial, bool reverse, double temperature, int64_t ignore_index) {
  std::vector<core::Argument> arguments(op.signature.size);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!operands[i].is_none()) arguments[i] = view_of(operands[i]);
  }
  const Dims along = dims_of(axes);
  const core::Call call{
      op.signature,
      arguments.data(),
      along,
      {fast ? Mode::fast : Mode::accurate, base2 ? Base::two : Base::e, initial,
       reverse ? Direction::reverse : Direction::forward, temperature, ignore_index}};
  std::optional<WithoutGil> release;
  if (op.signature.driver == core::Driver::product || op.signature.driver == core::Driver::chain ||
      core::element_count("x", call.shape_of_terms()) >= kLeastWithoutGil)
    release.emplace();
  dispatch::run(call, dispatch::Cpu{});
}

// None unless it is a plain, short array of one axis, in float32 or float64.
nb::object short_sum(nb::handle object, bool base2) {
  auto* const array = reinterpret_cast<PyArrayObject*>(object.ptr());
  if (!PyArray_CheckExact(object.ptr()) || PyArray_NDIM(array) != 1 ||
      !PyArray_ISBEHAVED_RO(array) || PyArray_DIM(array, 0) >= cpu::rows::kLongRun ||
      (PyArray_TYPE(array) != NPY_FLOAT && PyArray_TYPE(array) != NPY_DOUBLE))
    return nb::none();
  const npy_intp bytes = PyArray_ITEMSIZE(array);
  double result = 0;
  dispatch::sum_of_run(
      {PyArray_DATA(array), bytes == 8 ? DType::float64 : DType::float32, PyArray_DIM(array, 0),
       PyArray_STRIDE(array, 0) / bytes, base2 ? Base::two : Base::e},
      &result);
  PyObject* const scalar = PyArray_Scalar(&result, PyArray_DESCR(array), nullptr);
  if (scalar == nullptr) throw nb::python_error();
  return nb::steal(scalar);
}

nb::tuple product_shape(nb::handle a, nb::handle b) {
  nb::list shape;
  for (const int64_t extent : core::product_shape(dims_of(a), dims_of(b))) shape.append(extent);
  return nb::tuple(shape);
}

}  // namespace

void bind_arrays(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("run", run, "op"_a, "operands"_a, "axes"_a = nb::tuple(), "fast"_a = false,
             "base2"_a = false, "initial"_a = -HUGE_VAL, "reverse"_a = false, "temperature"_a = 1.0,
             "ignore_index"_a = core::Options().ignore_index);
  module.def("short_sum", short_sum, nb::arg().none(), nb::arg());
  module.def("product_shape", product_shape,
             nb::sig("def product_shape(a: object, b: object, /) -> tuple[int, ...]"));
}

}  // namespace logaddexp::python
