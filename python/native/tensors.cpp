// The kernels, on PyTorch's tensors.

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "bindings.h"
#include "dispatch/dispatch.h"
#include "dlpack.h"
#include "torch_pool.h"

namespace logaddexp::python {
namespace {

// The two places that know the devices: this list, and Kernels::device_of().
constexpr std::pair<int32_t, const char*> kDevices[] = {{dlpack::kCpu, "cpu"},
                                                        {dlpack::kCuda, "cuda"}};

bool is_served(const dlpack::Tensor& tensor) {
  return std::ranges::any_of(kDevices,
                             [&](auto device) { return device.first == tensor.device_type; });
}

bool same_device(const dlpack::Tensor& a, const dlpack::Tensor& b) {
  return a.device_type == b.device_type && a.device_index == b.device_index;
}

std::optional<DType> dtype_of(const dlpack::Tensor& tensor) {
  if (tensor.type_code == dlpack::kBfloat && tensor.type_bits == 16) return DType::bfloat16;
  if (tensor.type_code == dlpack::kFloat) {
    if (tensor.type_bits == 16) return DType::float16;
    if (tensor.type_bits == 32) return DType::float32;
    if (tensor.type_bits == 64) return DType::float64;
  }
  return std::nullopt;
}

// `whole` has the broadcast shape, and is not empty. Its axes of extent 1 are left out of every
// view: PyTorch allows any number of them, and Dims has room for all the others.
View view_of(const dlpack::Tensor& tensor, const dlpack::Tensor& whole) {
  const std::optional<DType> dtype = dtype_of(tensor);
  if (!dtype) throw ArgumentError("the kernels take float16, bfloat16, float32 and float64");
  if (!same_device(tensor, whole)) throw ArgumentError("the tensors must be on one device");
  View view(static_cast<char*>(tensor.data) + tensor.byte_offset, *dtype, {});
  for (int32_t axis = 0; axis < tensor.rank; ++axis) {
    const int32_t in_whole = axis + whole.rank - tensor.rank;
    if (tensor.shape[axis] == 1 && in_whole >= 0 && whole.shape[in_whole] == 1) continue;
    view.shape.push_back(tensor.shape[axis]);
    view.strides.push_back(tensor.strides[axis]);
  }
  return view;
}

int64_t size_of(const dlpack::Tensor& tensor) {
  return std::reduce(tensor.shape, tensor.shape + tensor.rank, int64_t{1}, std::multiplies());
}

// Short calls keep the GIL, since taking it back can cost more than they do. So does a GPU's, which
// only queues work.
std::optional<nb::gil_scoped_release> release_for(const dlpack::Tensor& whole) {
  if (whole.device_type != dlpack::kCpu || size_of(whole) < 4096) return std::nullopt;
  return std::optional<nb::gil_scoped_release>(std::in_place);
}

// forward() and backward() write nothing if the broadcast shape is empty.
class Kernels {
 public:
  explicit Kernels(nb::handle exchange_api)
      : api_(static_cast<const dlpack::ExchangeApi*>(
            PyCapsule_GetPointer(exchange_api.ptr(), "dlpack_exchange_api"))) {
    if (api_ == nullptr) throw nb::python_error();
    while (api_ != nullptr && api_->major_version != dlpack::kMajorVersion) api_ = api_->older;
    if (api_ == nullptr || api_->describe == nullptr) {
      throw nb::import_error("this PyTorch does not describe its tensors in DLPack 1");
    }
  }

  // Whether the kernels take both as they are: in strided memory, of one type, on one device.
  bool accept(nb::handle x, nb::handle y) const {
    dlpack::Tensor a;
    dlpack::Tensor b;
    if (api_->describe(x.ptr(), &a) != 0 || api_->describe(y.ptr(), &b) != 0) {
      PyErr_Clear();
      return false;
    }
    return a.data != nullptr && b.data != nullptr && dtype_of(a) && dtype_of(a) == dtype_of(b) &&
           is_served(a) && same_device(a, b);
  }

  bool same_layout(nb::handle x, nb::handle y) const {
    const dlpack::Tensor a = describe(x);
    const dlpack::Tensor b = describe(y);
    return a.rank == b.rank && std::equal(a.shape, a.shape + a.rank, b.shape) &&
           std::equal(a.strides, a.strides + a.rank, b.strides);
  }

  void forward(const dispatch::Operation& op, nb::handle x, nb::handle y, nb::handle out,
               bool fast) const {
    const dlpack::Tensor whole = describe(out);
    if (size_of(whole) == 0) return;
    const View views[] = {view_of(describe(x), whole), view_of(describe(y), whole),
                          view_of(whole, whole)};
    const dispatch::Device device = device_of(whole);
    const auto release = release_for(whole);
    dispatch::forward(op, views[0], views[1], views[2], fast ? Mode::fast : Mode::accurate, device);
  }

  void backward(const dispatch::Operation& op, nb::handle grad, nb::handle x, nb::handle y,
                nb::handle grad_x, nb::handle grad_y) const {
    const dlpack::Tensor whole = describe(grad);
    if (size_of(whole) == 0) return;
    const auto if_wanted = [&](nb::handle gradient) -> std::optional<View> {
      if (gradient.is_none()) return std::nullopt;
      return view_of(describe(gradient), whole);
    };
    const ConstView inputs[] = {view_of(whole, whole), view_of(describe(x), whole),
                                view_of(describe(y), whole)};
    const std::optional<View> gradients[] = {if_wanted(grad_x), if_wanted(grad_y)};
    const dispatch::Device device = device_of(whole);
    const auto release = release_for(whole);
    dispatch::backward(op, inputs[0], inputs[1], inputs[2], gradients[0], gradients[1], device);
  }

 private:
  // A GPU comes with PyTorch's current stream.
  dispatch::Device device_of(const dlpack::Tensor& tensor) const {
    if (tensor.device_type == dlpack::kCpu) return cpu_;
    if (tensor.device_type != dlpack::kCuda) {
      throw DeviceError("no kernels for DLPack's device type " +
                        std::to_string(tensor.device_type));
    }
    void* stream = nullptr;
    if (api_->current_stream(dlpack::kCuda, tensor.device_index, &stream) != 0) {
      throw nb::python_error();
    }
    return dispatch::Gpu{static_cast<CUstream_st*>(stream), tensor.device_index};
  }

  dlpack::Tensor describe(nb::handle object) const {
    dlpack::Tensor tensor;
    if (api_->describe(object.ptr(), &tensor) != 0) throw nb::python_error();
    return tensor;
  }

  const dlpack::ExchangeApi* api_;
  dispatch::Cpu cpu_{.pool = borrow_torch_pool()};
};

}  // namespace

void bind_tensors(nb::module_& module) {
  nb::list devices;
  for (const auto& [type, name] : kDevices) devices.append(name);
  module.attr("DEVICES") = nb::tuple(devices);
  nb::class_<Kernels>(module, "Kernels")
      .def(nb::init<nb::handle>())
      .def("accept", &Kernels::accept)
      .def("same_layout", &Kernels::same_layout)
      .def("forward", &Kernels::forward)
      .def("backward", &Kernels::backward, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none(), nb::arg().none());
}

}  // namespace logaddexp::python
