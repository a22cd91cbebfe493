// The running PyTorch, as the bindings of every operation need it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "../bindings.h"
#include "../gil.h"
#include "access.h"
#include "dispatch/dispatch.h"
#include "dlpack.h"
#include "pool.h"
#include "workspace.h"

namespace logaddexp::python::torch {

// Asks PyTorch whether something is going on. logaddexp/torch/_private.py gives the format.
class Probe {
 public:
  explicit Probe(nb::handle parts) : source_(parts[0]), name_(parts[1]), quiet_(parts[2]) {}

  bool is_quiet() const {
    if (name_.is_none()) return source_().is(quiet_);
    return PyDict_GetItem(source_.ptr(), name_.ptr()) == quiet_.ptr();
  }

 private:
  nb::object source_;
  nb::object name_;
  nb::object quiet_;
};

class Host {
 public:
  Host(bool has_c_interface, nb::callable spare, nb::callable increment_versions,
       const nb::list& interception, nb::handle profiling);

  // A call may skip the dispatcher if nothing intercepts operators, and its tensors are plain.
  bool is_intercepted() const;
  bool is_profiling() const { return !profiling_.is_quiet(); }
  std::optional<Tensor> if_plain(nb::handle object, Use use = Use::read,
                                 core::Kind kind = core::Kind::real) const;

  // For a kernel, whose tensors the dispatcher has made readable.
  Tensor describe(nb::handle tensor, core::Kind kind = core::Kind::real) const;

  DType dtype_of(nb::handle type) const;

  Tensor empty(const Tensor& model, const Layout<int64_t>& layout,
               std::optional<DType> dtype = std::nullopt) const {
    return access_->empty(model, layout, dtype.value_or(model.dtype));
  }

  // With the input's type and, as far as it is dense, its strides.
  Tensor empty_like(const Tensor& input) const {
    return empty(input, *layout_of(input.axes, input.axes));
  }

  bool requires_grad(const Tensor& tensor) const {
    return nb::getattr(tensor.object, requires_grad_).is(Py_True);
  }
  bool is_grad_enabled() const { return is_grad_enabled_().is(Py_True); }
  bool is_in_inference_mode() const { return is_inference_mode_enabled_().is(Py_True); }
  void increment_version(const Tensor& tensor) const {
    increment_versions_(nb::make_tuple(tensor.object));
  }

  // Calls work(device), for the device of the call's largest tensor.
  template <class Work>
  void run(const Tensor& largest, const Work& work) const {
    if (largest.device.is_cuda) {  // a launch blocks while the stream's queue is full
      Workspace workspace(*access_, largest);
      const dispatch::Gpu gpu{current_stream(largest.device), &workspace, largest.device.index};
      const WithoutGil release;
      return work(gpu);
    }
    if (largest.size() < kLeastWithoutGil) return work(cpu_);
    const WithoutGil release;
    work(cpu_);
  }

 private:
  CUstream_st* current_stream(Device device) const;

  std::unique_ptr<Access> access_;
  nb::callable increment_versions_;
  std::vector<Probe> interception_;
  Probe profiling_;
  dispatch::Cpu cpu_ = borrow_pool();
  nb::module_ torch_ = nb::module_::import_("torch");
  nb::object dtypes_[4] = {torch_.attr("float16"), torch_.attr("bfloat16"), torch_.attr("float32"),
                           torch_.attr("float64")};
  nb::object tensor_type_ = torch_.attr("Tensor");
  nb::object parameter_type_ = torch_.attr("nn").attr("Parameter");
  nb::object is_grad_enabled_ = torch_.attr("is_grad_enabled");
  nb::object is_inference_mode_enabled_ = torch_.attr("is_inference_mode_enabled");
  nb::object requires_grad_ = nb::steal(PyUnicode_InternFromString("requires_grad"));
  const dlpack::ExchangeApi& exchange_api_ = dlpack::exchange_api_of(tensor_type_);
};

// `whole` has the broadcast shape, and is not empty. Its axes of extent 1 are left out of every
// view: PyTorch allows any number of them, and Dims has room for all the others.
View view_of(const Tensor& tensor, const Tensor& whole);

[[noreturn]] void refuse_shapes(nb::handle x, nb::handle y);

void bind_pairwise(nb::module_& module);
void bind_rows(nb::module_& module);

}  // namespace logaddexp::python::torch
