#pragma once

#include <nanobind/nanobind.h>

namespace logaddexp::python {

namespace nb = nanobind;

void bind_ufuncs(nb::module_& module);
void bind_tensors(nb::module_& module);

}  // namespace logaddexp::python
