// The kernels, on PyTorch's tensors.

#include <algorithm>
#include <optional>
#include <span>

#include "bindings.h"
#include "cpu/backend.h"
#include "dlpack.h"
#include "torch_pool.h"

namespace logaddexp::python {
namespace {

DType dtype_of(const dlpack::Tensor& tensor) {
  if (tensor.type_code == dlpack::kBfloat && tensor.type_bits == 16) return DType::bfloat16;
  if (tensor.type_code == dlpack::kFloat) {
    if (tensor.type_bits == 16) return DType::float16;
    if (tensor.type_bits == 32) return DType::float32;
    if (tensor.type_bits == 64) return DType::float64;
  }
  throw Error("the kernels take float16, bfloat16, float32 and float64");
}

// `whole` has the broadcast shape, and is not empty. Its axes of extent 1 are left out of every
// view: PyTorch allows any number of them, and Dims has room for all the others.
View view_of(const dlpack::Tensor& tensor, const dlpack::Tensor& whole) {
  View view(static_cast<char*>(tensor.data) + tensor.byte_offset, dtype_of(tensor), {});
  for (int32_t axis = 0; axis < tensor.rank; ++axis) {
    const int32_t in_whole = axis + whole.rank - tensor.rank;
    if (tensor.shape[axis] == 1 && in_whole >= 0 && whole.shape[in_whole] == 1) continue;
    view.shape.push_back(tensor.shape[axis]);
    view.strides.push_back(tensor.strides[axis]);
  }
  return view;
}

bool is_empty(const dlpack::Tensor& tensor) {
  return std::ranges::count(std::span(tensor.shape, tensor.rank), 0) != 0;
}

// Short calls keep the GIL: taking it back can cost more than they do.
template <class Call>
void without_gil_if_long(int64_t size, const Call& call) {
  if (size < 4096) return call();
  const nb::gil_scoped_release release;
  call();
}

// Neither call writes anything if the broadcast shape is empty.
class CpuKernels {
 public:
  explicit CpuKernels(nb::handle exchange_api)
      : api_(static_cast<const dlpack::ExchangeApi*>(
            PyCapsule_GetPointer(exchange_api.ptr(), "dlpack_exchange_api"))) {
    if (api_ == nullptr) throw nb::python_error();
    while (api_ != nullptr && api_->major_version != dlpack::kMajorVersion) api_ = api_->older;
    if (api_ == nullptr || api_->describe == nullptr) {
      throw nb::import_error("this PyTorch does not describe its tensors in DLPack 1");
    }
  }

  void forward(nb::handle x, nb::handle y, nb::handle out, bool base2, bool fast) const {
    const dlpack::Tensor whole = describe(out);
    if (is_empty(whole)) return;
    const core::Plan plan = core::make_plan(view_of(describe(x), whole),
                                            view_of(describe(y), whole), view_of(whole, whole));
    without_gil_if_long(plan.loops.size, [&] {
      cpu::run(plan, base2 ? Base::two : Base::e, fast ? Mode::fast : Mode::accurate,
               cpu::default_kernels(), pool_);
    });
  }

  void backward(nb::handle grad, nb::handle x, nb::handle y, nb::handle grad_x, nb::handle grad_y,
                bool base2) const {
    const dlpack::Tensor whole = describe(grad);
    if (is_empty(whole)) return;
    const auto if_wanted = [&](nb::handle gradient) -> std::optional<View> {
      if (gradient.is_none()) return std::nullopt;
      return view_of(describe(gradient), whole);
    };
    const core::BackwardPlan plan =
        core::make_backward_plan(view_of(whole, whole), view_of(describe(x), whole),
                                 view_of(describe(y), whole), if_wanted(grad_x), if_wanted(grad_y));
    if (plan.pass_count == 0) return;
    without_gil_if_long(plan.passes[0].loops.size, [&] {
      cpu::run(plan, base2 ? Base::two : Base::e, cpu::default_kernels(), pool_);
    });
  }

 private:
  dlpack::Tensor describe(nb::handle object) const {
    dlpack::Tensor tensor;
    if (api_->describe(object.ptr(), &tensor) != 0) throw nb::python_error();
    if (tensor.device_type != dlpack::kCpu) throw Error("every tensor must be on the CPU");
    return tensor;
  }

  const dlpack::ExchangeApi* api_;
  cpu::ParallelFor pool_ = borrow_torch_pool();
};

}  // namespace

void bind_tensors(nb::module_& module) {
  nb::class_<CpuKernels>(module, "CpuKernels")
      .def(nb::init<nb::handle>())
      .def("forward", &CpuKernels::forward)
      .def("backward", &CpuKernels::backward, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg().none(), nb::arg());
}

}  // namespace logaddexp::python
