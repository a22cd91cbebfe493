// logaddexp._native, the private extension behind the Python package.

#include <numbers>
#include <span>

#include "bindings.h"
#include "dispatch/dispatch.h"
#include "logaddexp/logaddexp.h"

namespace logaddexp::python {
namespace {

// An ArgumentError is a plain ValueError.
void bind_errors(nb::module_& module) {
  const nb::exception<OverlapError> overlap(module, "OverlapError", PyExc_ValueError);
  const nb::exception<DeviceError> device(module, "DeviceError", PyExc_RuntimeError);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const IndexError& error) {
      PyErr_SetString(PyExc_IndexError, error.what());
    }
  });
}

void bind_operations(nb::module_& module) {
  using dispatch::Operation;
  nb::class_<Operation> operation(module, "Operation");
  operation.def_ro("has_pole", &Operation::has_pole)
      .def_ro("is_sum", &Operation::is_sum)
      .def_prop_ro("ln_base",
                   [](const Operation& op) { return op.base == Base::e ? 1 : std::numbers::ln2; });
  bind_ufuncs(operation);
  const nb::dict by_name;
  for (const Operation* op : dispatch::kOperations) {
    by_name[op->name] = nb::cast(op, nb::rv_policy::reference);
  }
  module.attr("OPERATIONS") = by_name;
}

// `parameters` has each operand's name and role, the name of a gradient's input, and its `record`.
void bind_row_operations(nb::module_& module) {
  using dispatch::RowOperation;
  const auto parameters = [](const RowOperation& op) {
    constexpr const char* kRoles[] = {"values",      "weights",     "addends",    "where",
                                      "row_input",   "term_input",  "list_input", "row_output",
                                      "term_output", "list_output", "gradient"};
    nb::list all;
    for (const core::Parameter& own : std::span(op.signature.parameters, op.signature.size))
      all.append(nb::make_tuple(own.name, kRoles[static_cast<size_t>(own.role)],
                                op.signature.parameters[own.of].name, own.record));
    return all;
  };
  nb::class_<RowOperation>(module, "RowOperation").def_prop_ro("parameters", parameters);
  const nb::dict by_name;
  for (const RowOperation& op : dispatch::kRowOperations)
    by_name[op.name] = nb::cast(&op, nb::rv_policy::reference);
  module.attr("ROW_OPERATIONS") = by_name;
}

}  // namespace
}  // namespace logaddexp::python

NB_MODULE(_native, module) {
  // A ufunc's loop cannot raise, so the settings must make sense from the start.
  logaddexp::isa();
  logaddexp::num_threads();
  // PyTorch holds the kernels until the process ends.
  nanobind::set_leak_warnings(false);

  module.def("version", &logaddexp::version);
  module.def("has_cuda", &logaddexp::dispatch::has_cuda_back_end);
  module.def("isa", &logaddexp::isa);
  module.def("num_threads", &logaddexp::num_threads);
  module.def("set_num_threads", &logaddexp::set_num_threads);
  module.def("suggest_num_threads", &logaddexp::dispatch::suggest_thread_limit);
  logaddexp::python::bind_errors(module);
  logaddexp::python::bind_operations(module);
  logaddexp::python::bind_row_operations(module);
  logaddexp::python::bind_arrays(module);
  logaddexp::python::bind_plain_methods(module);
  logaddexp::python::bind_switch(module);
  logaddexp::python::bind_torch(module);
  logaddexp::python::bind_xla(module);
}
