// logaddexp._native, the private extension behind the Python package.

#include "bindings.h"
#include "cuda/backend.h"
#include "logaddexp/logaddexp.h"

NB_MODULE(_native, module) {
  // A ufunc's loop cannot raise, so the settings must make sense from the start.
  logaddexp::isa();
  logaddexp::num_threads();
  // PyTorch holds the kernels until the process ends.
  nanobind::set_leak_warnings(false);

  module.def("version", &logaddexp::version);
  module.def("has_cuda", &logaddexp::cuda::is_built);
  module.def("isa", &logaddexp::isa);
  module.def("num_threads", &logaddexp::num_threads);
  module.def("set_num_threads", &logaddexp::set_num_threads);
  logaddexp::python::bind_ufuncs(module);
  logaddexp::python::bind_tensors(module);
}
