// Makes the NumPy ufuncs.

#define LOGADDEXP_IMPORTS_NUMPY
#include "numpy.h"
// Only after that.
#include <numpy/ufuncobject.h>

#include <array>
#include <cfenv>
#include <limits>
#include <map>

#include "dispatch/sequential_loop.h"
#include "gil.h"

namespace logaddexp::python {
namespace {

using dispatch::Operation;

// NumPy aligns the operands, so their steps are whole elements.
template <class T>
dispatch::Strided<T> operand(char** data, const npy_intp* steps, int i) {
  return {reinterpret_cast<T*>(data[i]), steps[i] / npy_intp{sizeof(T)}};
}

template <class T, Mode kMode>
void loop(char** data, const npy_intp* size, const npy_intp* steps, void* op) noexcept {
  if (*size == 0) return;
  try {
    dispatch::SequentialLoop<T>(*static_cast<const Operation*>(op), kMode)
        .run(operand<const T>(data, steps, 0), operand<const T>(data, steps, 1),
             operand<T>(data, steps, 2), *size);
  } catch (const std::bad_alloc&) {
    const WithGil acquire;
    PyErr_NoMemory();
  }
}

void long_double_loop(char** data, const npy_intp* size, const npy_intp* steps, void* op) noexcept {
  const auto formula = static_cast<const Operation*>(op)->in_long_double;
  const auto x = operand<const long double>(data, steps, 0);
  const auto y = operand<const long double>(data, steps, 1);
  const auto out = operand<long double>(data, steps, 2);
  std::fenv_t environment;
  std::feholdexcept(&environment);
  for (npy_intp i = 0; i < *size; ++i) out[i] = formula(x[i], y[i]);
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
    Py_XINCREF(reinterpret_cast<PyObject*>(promoted[i]));
  }
  return 0;
}

void add_bfloat16(nb::handle ufunc, int type_number, PyUFuncGenericFunction bfloat16_loop,
                  void* op) {
  if (PyUFunc_RegisterLoopForType(reinterpret_cast<PyUFuncObject*>(ufunc.ptr()), type_number,
                                  bfloat16_loop, nullptr, op) < 0) {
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

template <Mode kMode>
nb::object make_ufunc(const Operation& op, int bfloat16_type) {
  // NumPy keeps these pointers. It takes the first loop to which the inputs cast safely.
  static PyUFuncGenericFunction loops[] = {loop<float16, kMode>, loop<float, kMode>,
                                           loop<double, kMode>, long_double_loop};
  // clang-format off
  static char types[] = {NPY_HALF,       NPY_HALF,       NPY_HALF,
                         NPY_FLOAT,      NPY_FLOAT,      NPY_FLOAT,
                         NPY_DOUBLE,     NPY_DOUBLE,     NPY_DOUBLE,
                         NPY_LONGDOUBLE, NPY_LONGDOUBLE, NPY_LONGDOUBLE};
  // clang-format on
  static std::map<const Operation*, std::array<void*, std::size(loops)>> data_of;
  auto& data = data_of[&op];
  data.fill(const_cast<Operation*>(&op));

  const nb::float_ zero(-std::numeric_limits<double>::infinity());
  nb::object ufunc = nb::steal(PyUFunc_FromFuncAndDataAndSignatureAndIdentity(
      loops, data.data(), types, std::size(loops), 2, 1,
      op.is_sum ? PyUFunc_IdentityValue : PyUFunc_None, op.name, nullptr, 0, nullptr,
      op.is_sum ? zero.ptr() : nullptr));
  if (!ufunc.is_valid()) throw nb::python_error();
  if (bfloat16_type >= 0) add_bfloat16(ufunc, bfloat16_type, loop<bfloat16, kMode>, data[0]);
  return ufunc;
}

}  // namespace

void bind_ufuncs(nb::class_<Operation>& operation) {
  if (PyArray_ImportNumPyAPI() < 0 || PyUFunc_ImportUFuncAPI() < 0) throw nb::python_error();
  operation.def(
      "make_ufunc",
      [](const Operation& op, bool fast, int bfloat16_type) {
        return fast ? make_ufunc<Mode::fast>(op, bfloat16_type)
                    : make_ufunc<Mode::accurate>(op, bfloat16_type);
      },
      nb::sig("def make_ufunc(self, fast: bool, bfloat16_type: int, /) -> numpy.ufunc"));
}

}  // namespace logaddexp::python
