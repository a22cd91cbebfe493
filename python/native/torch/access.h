// How to look into PyTorch's tensors and make new ones, without its headers.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>

#include "core/dtype.h"
#include "layout.h"
#include "logaddexp/types.h"

namespace logaddexp::python::torch {

namespace nb = nanobind;

struct Device {
  bool is_cuda;
  int32_t index;

  bool operator==(const Device&) const = default;
};

// Valid until the object is resized.
struct Tensor {
  nb::object object;  // may be a stand-in for a copy-on-write tensor
  void* data;
  DType dtype;
  Device device;
  Axes<int64_t> axes;

  int64_t size() const {
    return std::reduce(axes.shape.begin(), axes.shape.end(), int64_t{1}, std::multiplies());
  }

  bool is_contiguous() const {
    int64_t stride = 1;
    for (size_t axis = axes.shape.size(); axis-- > 0; stride *= axes.shape[axis]) {
      if (axes.shape[axis] != 1 && axes.strides[axis] != stride) return false;
    }
    return true;
  }
};

// PyTorch's lazy zeros have no memory: their address is just their offset in it.
inline std::optional<Tensor> if_in_memory(Tensor tensor, int64_t offset) {
  const auto memory =
      reinterpret_cast<intptr_t>(tensor.data) - offset * core::size_of(tensor.dtype);
  if ((memory == 0 || tensor.data == nullptr) && tensor.size() != 0) return std::nullopt;
  return tensor;
}

enum class Use { read, write };

class Access {
 public:
  virtual ~Access() = default;

  // Nothing unless its memory holds its values, in one of our types and on one of our devices. Nor
  // if PyTorch would refuse to write to it. Reading leaves a copy-on-write tensor lazy.
  virtual std::optional<Tensor> describe(nb::handle tensor, Use use) const = 0;

  // On the model's device.
  virtual Tensor empty(const Tensor& model, const Layout<int64_t>& layout, DType dtype) const = 0;
};

// The quicker way, through the stable C interface. Null if this PyTorch's is too old.
std::unique_ptr<Access> through_c();

// Through DLPack's exchange table and Python calls. `spare` takes a tensor that is about to be
// read, and returns it, or a copy if it would stop being lazy.
std::unique_ptr<Access> through_python(nb::callable spare);

// What both use when PyTorch has to raise an error, such as for lack of memory.
nb::object empty_through_python(const Tensor& model, const Layout<int64_t>& layout, DType dtype);

}  // namespace logaddexp::python::torch
