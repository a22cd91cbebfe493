// NumPy's C interface, shared by the files that use it. The one that imports it defines
// LOGADDEXP_IMPORTS_NUMPY first.
#pragma once

#include "bindings.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL logaddexp_array_api
#ifndef LOGADDEXP_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace logaddexp::python {

// Of an aligned array of bools, of int64 or of one of our types, in the machine's byte order.
View view_of(nb::handle object);

}  // namespace logaddexp::python
