#pragma once

#include <nanobind/nanobind.h>

#include "dispatch/operation.h"

namespace logaddexp::python {

namespace nb = nanobind;

inline Dims dims_of(nb::handle integers) {
  Dims dims;
  for (const nb::handle integer : integers) dims.push_back(nb::cast<int64_t>(integer));
  return dims;
}

// Short calls keep the GIL, since taking it back can cost more than they do.
inline constexpr int64_t kLeastWithoutGil = 4096;

// Gives operations their make_ufunc().
void bind_ufuncs(nb::class_<dispatch::Operation>& operation);
void bind_arrays(nb::module_& module);
void bind_plain_methods(nb::module_& module);
void bind_switch(nb::module_& module);
void bind_torch(nb::module_& module);
void bind_xla(nb::module_& module);

}  // namespace logaddexp::python
