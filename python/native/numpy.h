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
