#include <cstdint>
#include <memory>

#include "access.h"
#include "symbols.h"

namespace logaddexp::python::torch {
namespace {

using Handle = struct Opaque*;
using Status = int32_t;  // 0 for success

template <class T>
using Getter = Status(Handle, T*);

class ThroughC final : public Access {
 public:
  bool look_up_all() {
    const auto constant = [](const char* name, int32_t& value) {
      int32_t (*function)() = nullptr;
      if (look_up(name, function)) value = function();
      return function != nullptr;
    };
    return look_up("torch_tensor_from_pyobject", from_python_) &&
           look_up("torch_tensor_to_pyobject", to_python_) &&
           look_up("aoti_torch_delete_tensor_object", release_) &&
           look_up("aoti_torch_empty_strided", empty_) &&
           look_up("torch_has_storage", has_storage_) && look_up("torch_is_neg", is_neg_) &&
           look_up("torch_is_inference", is_inference_) &&
           look_up("torch_is_inference_mode_enabled", in_inference_mode_) &&
           look_up("aoti_torch_get_dtype", dtype_) &&
           look_up("aoti_torch_get_device_type", device_type_) &&
           look_up("aoti_torch_get_device_index", device_index_) &&
           look_up("aoti_torch_get_dim", rank_) && look_up("aoti_torch_get_sizes", shape_) &&
           look_up("aoti_torch_get_strides", strides_) &&
           look_up("aoti_torch_get_storage_offset", offset_) &&
           look_up("torch_get_const_data_ptr", const_data_) &&
           look_up("torch_get_mutable_data_ptr", mutable_data_) &&
           constant("aoti_torch_device_type_cpu", cpu_) &&
           constant("aoti_torch_device_type_cuda", cuda_) &&
           constant("aoti_torch_dtype_float16", code_of(DType::float16)) &&
           constant("aoti_torch_dtype_bfloat16", code_of(DType::bfloat16)) &&
           constant("aoti_torch_dtype_float32", code_of(DType::float32)) &&
           constant("aoti_torch_dtype_float64", code_of(DType::float64)) &&
           constant("aoti_torch_dtype_bool", code_of(DType::boolean)) &&
           constant("aoti_torch_dtype_int64", code_of(DType::int64));
  }

  std::optional<Tensor> describe(nb::handle tensor, Use use) const override {
    Handle handle = nullptr;
    if (from_python_(tensor.ptr(), &handle) != 0) return std::nullopt;
    const Owner owner(handle, release_);
    if (use == Use::write && is_read_only(handle)) return std::nullopt;
    return describe(handle, nb::borrow(tensor), use);
  }

  Tensor empty(const Tensor& model, const Layout<int64_t>& layout, DType dtype) const override {
    Handle handle = nullptr;
    if (empty_(std::ssize(layout.shape), layout.shape.data(), layout.strides.data(),
               codes_[static_cast<size_t>(dtype)], model.device.is_cuda ? cuda_ : cpu_,
               model.device.index, &handle) != 0) {
      return describe(empty_through_python(model, layout, dtype), Use::write).value();
    }
    const Owner owner(handle, release_);
    void* object = nullptr;
    if (to_python_(handle, nullptr, &object) != 0) throw std::bad_alloc();
    return describe(handle, nb::steal(static_cast<PyObject*>(object)), Use::write).value();
  }

 private:
  using Owner = std::unique_ptr<Opaque, Status (*)(Handle)>;

  int32_t& code_of(DType dtype) { return codes_[static_cast<size_t>(dtype)]; }

  bool is_read_only(Handle handle) const {
    bool is_inference = false;
    return is_inference_(handle, &is_inference) != 0 || (is_inference && !in_inference_mode_());
  }

  std::optional<Tensor> describe(Handle handle, nb::object object, Use use) const {
    bool has_storage = false;
    bool is_neg = false;
    int32_t code = 0;
    int32_t device_type = 0;
    if (has_storage_(handle, &has_storage) != 0 || !has_storage || is_neg_(handle, &is_neg) != 0 ||
        is_neg || dtype_(handle, &code) != 0 || device_type_(handle, &device_type) != 0) {
      return std::nullopt;
    }
    const int32_t* const known = std::ranges::find(codes_, code);
    if (known == std::end(codes_) || (device_type != cpu_ && device_type != cuda_)) {
      return std::nullopt;
    }

    Tensor tensor{std::move(object),
                  nullptr,
                  static_cast<DType>(known - codes_),
                  {device_type == cuda_, -1},
                  {}};
    int64_t rank = 0;
    int64_t offset = 0;
    int64_t* shape = nullptr;
    int64_t* strides = nullptr;
    if (rank_(handle, &rank) != 0 || shape_(handle, &shape) != 0 ||
        strides_(handle, &strides) != 0 || offset_(handle, &offset) != 0 ||
        (tensor.device.is_cuda && device_index_(handle, &tensor.device.index) != 0) ||
        (use == Use::read ? const_data_ : mutable_data_)(handle, &tensor.data) != 0) {
      return std::nullopt;
    }
    tensor.axes = {{shape, shape + rank}, {strides, strides + rank}};
    return if_in_memory(std::move(tensor), offset);
  }

  Status (*from_python_)(void* object, Handle*);
  Status (*to_python_)(Handle, void* type, void** object);
  Status (*release_)(Handle);
  Status (*empty_)(int64_t rank, const int64_t* shape, const int64_t* strides, int32_t dtype,
                   int32_t device_type, int32_t device_index, Handle*);
  bool (*in_inference_mode_)();
  Getter<bool>*has_storage_, *is_neg_, *is_inference_;
  Getter<int32_t>*dtype_, *device_type_, *device_index_;
  Getter<int64_t>*rank_, *offset_;
  Getter<int64_t*>*shape_, *strides_;
  Getter<void*>*const_data_, *mutable_data_;
  int32_t cpu_;
  int32_t cuda_;
  int32_t codes_[6];  // by DType
};

}  // namespace

std::unique_ptr<Access> through_c() {
  auto access = std::make_unique<ThroughC>();
  return access->look_up_all() ? std::move(access) : nullptr;
}

}  // namespace logaddexp::python::torch
