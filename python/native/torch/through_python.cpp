#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>

#include "access.h"
#include "dlpack.h"

namespace logaddexp::python::torch {
namespace {

std::optional<DType> dtype_of(const dlpack::Tensor& tensor) {
  if (tensor.type_code == dlpack::kBool) return DType::boolean;
  if (tensor.type_code == dlpack::kInt && tensor.type_bits == 64) return DType::int64;
  if (tensor.type_code == dlpack::kBfloat && tensor.type_bits == 16) return DType::bfloat16;
  if (tensor.type_code == dlpack::kFloat) {
    if (tensor.type_bits == 16) return DType::float16;
    if (tensor.type_bits == 32) return DType::float32;
    if (tensor.type_bits == 64) return DType::float64;
  }
  return std::nullopt;
}

class ThroughPython final : public Access {
 public:
  explicit ThroughPython(nb::callable spare) : spare_(std::move(spare)) {}

  std::optional<Tensor> describe(nb::handle tensor, Use use) const override {
    if (is_neg_(tensor).is(Py_True)) return std::nullopt;
    if (use == Use::write && is_inference_(tensor).is(Py_True) &&
        in_inference_mode_().is(Py_False)) {
      return std::nullopt;
    }
    std::optional<Tensor> result = exchange(use == Use::read ? spare_(tensor) : nb::borrow(tensor));
    if (!result) return std::nullopt;
    return if_in_memory(std::move(*result), nb::cast<int64_t>(offset_(tensor)));
  }

  Tensor empty(const Tensor& model, const Layout<int64_t>& layout, DType dtype) const override {
    const bool is_alike = dtype == model.dtype &&
                          std::ranges::equal(model.axes.shape, layout.shape) &&
                          std::ranges::equal(model.axes.strides, layout.strides);
    return exchange(is_alike ? empty_like_(model.object)
                             : empty_through_python(model, layout, dtype))
        .value();
  }

 private:
  std::optional<Tensor> exchange(nb::object object) const {
    dlpack::Tensor tensor;
    if (api_.describe(object.ptr(), &tensor) != 0) {
      PyErr_Clear();
      return std::nullopt;
    }
    const std::optional<DType> dtype = dtype_of(tensor);
    const bool is_cuda = tensor.device_type == dlpack::kCuda;
    if (!dtype || (!is_cuda && tensor.device_type != dlpack::kCpu)) return std::nullopt;
    return Tensor{std::move(object),
                  static_cast<char*>(tensor.data) + tensor.byte_offset,
                  *dtype,
                  {is_cuda, is_cuda ? tensor.device_index : -1},
                  {{tensor.shape, tensor.shape + tensor.rank},
                   {tensor.strides, tensor.strides + tensor.rank}}};
  }

  nb::callable spare_;
  nb::module_ torch_ = nb::module_::import_("torch");
  const dlpack::ExchangeApi& api_ = dlpack::exchange_api_of(torch_.attr("Tensor"));
  nb::object empty_like_ = torch_.attr("empty_like");
  nb::object in_inference_mode_ = torch_.attr("is_inference_mode_enabled");
  nb::object is_inference_ = torch_.attr("Tensor").attr("is_inference");
  nb::object is_neg_ = torch_.attr("Tensor").attr("is_neg");
  nb::object offset_ = torch_.attr("Tensor").attr("storage_offset");
};

}  // namespace

std::unique_ptr<Access> through_python(nb::callable spare) {
  return std::make_unique<ThroughPython>(std::move(spare));
}

nb::object empty_through_python(const Tensor& model, const Layout<int64_t>& layout, DType dtype) {
  const nb::object make = model.object.attr("new_empty_strided");
  if (dtype == model.dtype) return make(layout.shape, layout.strides);
  return make(layout.shape, layout.strides,
              nb::arg("dtype") = nb::module_::import_("torch").attr(core::name_of(dtype).c_str()));
}

}  // namespace logaddexp::python::torch
