#pragma once

#include <nanobind/nanobind.h>

#include "dispatch/operation.h"

namespace logaddexp::python {

namespace nb = nanobind;

// Gives operations their make_ufunc().
void bind_ufuncs(nb::class_<dispatch::Operation>& operation);
void bind_torch(nb::module_& module);

}  // namespace logaddexp::python
