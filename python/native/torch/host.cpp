#include "host.h"

#include <algorithm>
#include <stdexcept>

#include "../bindings.h"

namespace logaddexp::python {
namespace torch {

Host::Host(bool has_c_interface, nb::callable spare, nb::callable increment_versions,
           const nb::list& interception, nb::handle profiling)
    : access_(has_c_interface ? through_c() : through_python(std::move(spare))),
      increment_versions_(std::move(increment_versions)),
      profiling_(profiling) {
  for (const nb::handle probe : interception) interception_.emplace_back(probe);
}

bool Host::is_intercepted() const { return !std::ranges::all_of(interception_, &Probe::is_quiet); }

std::optional<Tensor> Host::if_plain(nb::handle object, Use use, core::Kind kind) const {
  if (!object.type().is(tensor_type_) && !object.type().is(parameter_type_)) return std::nullopt;
  std::optional<Tensor> tensor = access_->describe(object, use);
  if (tensor && core::kind_of(tensor->dtype) != kind) return std::nullopt;
  return tensor;
}

Tensor Host::describe(nb::handle tensor, core::Kind kind) const {
  std::optional<Tensor> described = access_->describe(tensor, Use::read);
  if (described && core::kind_of(described->dtype) == kind) return std::move(*described);
  if (kind == core::Kind::index) throw ArgumentError("an index must hold int64, in memory");
  throw ArgumentError(kind == core::Kind::mask
                          ? "a mask must hold bools, in memory"
                          : "the kernels take float16, bfloat16, float32 and float64, in memory");
}

DType Host::dtype_of(nb::handle type) const {
  for (size_t i = 0; i < std::size(dtypes_); ++i) {
    if (type.is(dtypes_[i])) return static_cast<DType>(i);
  }
  throw ArgumentError("dtype must be float16, bfloat16, float32 or float64");
}

CUstream_st* Host::current_stream(Device device) const {
  void* stream = nullptr;
  if (exchange_api_.current_stream(dlpack::kCuda, device.index, &stream) != 0) {
    throw nb::python_error();
  }
  return static_cast<CUstream_st*>(stream);
}

View view_of(const Tensor& tensor, const Tensor& whole) {
  if (tensor.device != whole.device) throw ArgumentError("the tensors must be on one device");
  View view(tensor.data, tensor.dtype, {});
  for (size_t back = tensor.axes.shape.size(); back-- > 0;) {
    const int64_t extent = tensor.axes.extent(back);
    if (extent == 1 && back < whole.axes.shape.size() && whole.axes.extent(back) == 1) continue;
    view.shape.push_back(extent);
    view.strides.push_back(tensor.axes.stride(back, extent));
  }
  return view;
}

void refuse_shapes(nb::handle x, nb::handle y) {
  const auto shape = [](nb::handle tensor) {
    return nb::steal(PySequence_List(tensor.attr("shape").ptr()));
  };
  throw std::runtime_error(
      nb::str("shapes {} and {} do not broadcast").format(shape(x), shape(y)).c_str());
}

namespace {

// An int or a torch.SymInt.
struct Symbol {
  explicit Symbol(int number) : value(nb::int_(number)) {}
  explicit Symbol(nb::object object) : value(std::move(object)) {}

  bool operator==(const Symbol& other) const { return value.equal(other.value); }
  bool operator>(const Symbol& other) const { return value > other.value; }
  Symbol operator*(const Symbol& other) const { return Symbol(value * other.value); }

  nb::object value;
};

// The shape and strides of a result, for tensors that need hold no data.
nb::tuple symbolic_layout(nb::handle x, nb::handle y) {
  const auto symbols = [](const nb::object& sizes) {
    std::vector<Symbol> result;
    for (const nb::handle size : sizes) result.emplace_back(nb::borrow(size));
    return result;
  };
  const auto sizes = [](const std::vector<Symbol>& all) {
    nb::list result;
    for (const Symbol& symbol : all) result.append(symbol.value);
    return result;
  };
  const auto layout = layout_of<Symbol>({symbols(x.attr("shape")), symbols(x.attr("stride")())},
                                        {symbols(y.attr("shape")), symbols(y.attr("stride")())});
  if (!layout) refuse_shapes(x, y);
  return nb::make_tuple(sizes(layout->shape), sizes(layout->strides));
}

}  // namespace
}  // namespace torch

void bind_torch(nb::module_& module) {
  using torch::Host;
  module.attr("DEVICES") = nb::make_tuple("cpu", "cuda");
  module.def("layout", torch::symbolic_layout);
  module.def("has_c_interface", [] { return torch::through_c() != nullptr; });
  nb::class_<Host>(module, "Host")
      .def(nb::init<bool, nb::callable, nb::callable, nb::list, nb::handle>())
      .def("is_profiling", &Host::is_profiling)
      .def("is_plain", [](const Host& host, nb::handle tensor) {
        return !host.is_intercepted() && host.if_plain(tensor);
      });
  torch::bind_pairwise(module);
  torch::bind_rows(module);
}

}  // namespace logaddexp::python
