// Makes the NumPy ufuncs.

#include "bindings.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>
#include <numpy/ufuncobject.h>

#include <cfenv>
#include <cmath>
#include <limits>
#include <numbers>

#include "ufunc_loop.h"

namespace logaddexp::python {
namespace {

// NumPy aligns the operands, so their steps are whole elements.
template <class T>
cpu::Strided<T> operand(char** data, const npy_intp* steps, int i) {
  return {reinterpret_cast<T*>(data[i]), steps[i] / npy_intp{sizeof(T)}};
}

template <class T, Base kBase, Mode kMode>
void loop(char** data, const npy_intp* size, const npy_intp* steps, void* /*unused*/) noexcept {
  if (*size == 0) return;
  UfuncLoop<T>(kBase, kMode)
      .run(operand<const T>(data, steps, 0), operand<const T>(data, steps, 1),
           operand<T>(data, steps, 2), *size);
}

template <Base kBase>
long double long_double_pair(long double x, long double y) {
  if (std::isnan(x) || std::isnan(y)) return x + y;
  const long double gap = x == y ? 0 : -std::abs(x - y);
  if (kBase == Base::e) return std::max(x, y) + std::log1p(std::exp(gap));
  return std::max(x, y) + std::log1p(std::exp2(gap)) / std::numbers::ln2_v<long double>;
}

template <Base kBase>
void long_double_loop(char** data, const npy_intp* size, const npy_intp* steps,
                      void* /*unused*/) noexcept {
  const auto x = operand<const long double>(data, steps, 0);
  const auto y = operand<const long double>(data, steps, 1);
  const auto out = operand<long double>(data, steps, 2);
  std::fenv_t environment;
  std::feholdexcept(&environment);
  for (npy_intp i = 0; i < *size; ++i) out[i] = long_double_pair<kBase>(x[i], y[i]);
  std::fesetenv(&environment);
}

// A Python number takes the other operand's type, unless the call has a dtype=.
int promote_python_number(PyObject* /*ufunc*/, PyArray_DTypeMeta* const given[],
                          PyArray_DTypeMeta* const fixed[], PyArray_DTypeMeta* promoted[]) {
  const bool first_is_number =
      given[0] == &PyArray_PyFloatDType || given[0] == &PyArray_PyLongDType;
  PyArray_DTypeMeta* const other = given[first_is_number ? 1 : 0];
  for (int i = 0; i < 3; ++i) {
    promoted[i] = fixed[i] ? fixed[i] : fixed[2] ? fixed[2] : other;
    Py_XINCREF(promoted[i]);
  }
  return 0;
}

void add_bfloat16(nb::handle ufunc, int type_number, PyUFuncGenericFunction bfloat16_loop) {
  if (PyUFunc_RegisterLoopForType(reinterpret_cast<PyUFuncObject*>(ufunc.ptr()), type_number,
                                  bfloat16_loop, nullptr, nullptr) < 0) {
    throw nb::python_error();
  }
  const nb::object dtype =
      nb::steal(reinterpret_cast<PyObject*>(PyArray_DescrFromType(type_number)));
  const nb::capsule promoter(reinterpret_cast<void*>(promote_python_number),
                             "numpy._ufunc_promoter");
  const auto promote = [&](nb::handle x, nb::handle y) {
    const nb::tuple types = nb::make_tuple(x, y, nb::none());
    if (PyUFunc_AddPromoter(ufunc.ptr(), types.ptr(), promoter.ptr()) < 0) throw nb::python_error();
  };
  for (PyArray_DTypeMeta* const number : {&PyArray_PyFloatDType, &PyArray_PyLongDType}) {
    promote(dtype.type(), reinterpret_cast<PyObject*>(number));
    promote(reinterpret_cast<PyObject*>(number), dtype.type());
  }
}

template <Base kBase, Mode kMode>
nb::object make_ufunc(const char* name, const char* doc, int bfloat16_type) {
  // NumPy keeps these pointers. It takes the first loop to which the inputs cast safely.
  static PyUFuncGenericFunction loops[] = {loop<float16, kBase, kMode>, loop<float, kBase, kMode>,
                                           loop<double, kBase, kMode>, long_double_loop<kBase>};
  static void* no_data[std::size(loops)] = {};
  // clang-format off
  static char types[] = {NPY_HALF,       NPY_HALF,       NPY_HALF,
                         NPY_FLOAT,      NPY_FLOAT,      NPY_FLOAT,
                         NPY_DOUBLE,     NPY_DOUBLE,     NPY_DOUBLE,
                         NPY_LONGDOUBLE, NPY_LONGDOUBLE, NPY_LONGDOUBLE};
  // clang-format on
  const nb::float_ identity(-std::numeric_limits<double>::infinity());
  nb::object ufunc = nb::steal(PyUFunc_FromFuncAndDataAndSignatureAndIdentity(
      loops, no_data, types, std::size(loops), 2, 1, PyUFunc_IdentityValue, name, doc, 0, nullptr,
      identity.ptr()));
  if (!ufunc.is_valid()) throw nb::python_error();
  if (bfloat16_type >= 0) add_bfloat16(ufunc, bfloat16_type, loop<bfloat16, kBase, kMode>);
  return ufunc;
}

template <Mode kMode>
nb::tuple make_ufuncs(int bfloat16_type) {
  return nb::make_tuple(
      make_ufunc<Base::e, kMode>("logaddexp", "log(e**x1 + e**x2), elementwise.", bfloat16_type),
      make_ufunc<Base::two, kMode>("logaddexp2", "log2(2**x1 + 2**x2), elementwise.",
                                   bfloat16_type));
}

}  // namespace

void bind_ufuncs(nb::module_& module) {
  if (PyArray_ImportNumPyAPI() < 0 || PyUFunc_ImportUFuncAPI() < 0) throw nb::python_error();
  module.def("make_ufuncs", [](bool fast, int bfloat16_type) {
    return fast ? make_ufuncs<Mode::fast>(bfloat16_type)
                : make_ufuncs<Mode::accurate>(bfloat16_type);
  });
}

}  // namespace logaddexp::python
