#include "cann/tensor.h"

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "cann/errors.h"
#include "core/dtype.h"
#include "core/shape.h"

namespace logaddexp::acl {
namespace {

constexpr size_t kMaxRank = 8;
constexpr int64_t kMaxOffset = int64_t{1} << 56;  // beyond any address space, yet safe in bytes

void check_getter(aclnnStatus status) {
  if (status != OK) {
    throw std::runtime_error("reading a tensor failed with status " + std::to_string(status));
  }
}

template <class T>
T read(aclnnStatus (*getter)(const aclTensor*, T*), const aclTensor* tensor) {
  T value{};
  check_getter(getter(tensor, &value));
  return value;
}

std::vector<int64_t> read(aclnnStatus (*getter)(const aclTensor*, int64_t**, uint64_t*),
                          const aclTensor* tensor) {
  int64_t* values = nullptr;
  uint64_t count = 0;
  check_getter(getter(tensor, &values, &count));
  const std::unique_ptr<int64_t[]> owner(values);
  return {values, values + count};
}

DType to_dtype(const std::string& name, aclDataType type) {
  switch (type) {
    case ACL_FLOAT:
      return DType::float32;
    case ACL_FLOAT16:
      return DType::float16;
    case ACL_BF16:
      return DType::bfloat16;
    default:
      throw ArgumentError(name + " has aclDataType " + std::to_string(type) +
                          "; the choices are ACL_FLOAT (0), ACL_FLOAT16 (1) and ACL_BF16 (27)");
  }
}

// These formats only give names to the axes. The others store tiles, which strides cannot describe.
void check_format(const std::string& name, aclFormat format) {
  switch (format) {
    case ACL_FORMAT_UNDEFINED:
    case ACL_FORMAT_ND:
    case ACL_FORMAT_NC:
    case ACL_FORMAT_NCL:
    case ACL_FORMAT_NCHW:
    case ACL_FORMAT_NHWC:
    case ACL_FORMAT_HWCN:
    case ACL_FORMAT_NCDHW:
    case ACL_FORMAT_NDHWC:
      return;
    default:
      throw ArgumentError(name + " has aclFormat " + std::to_string(format) +
                          ", which is tiled or unknown; use ACL_FORMAT_ND");
  }
}

Dims to_shape(const std::string& name, const std::vector<int64_t>& extents) {
  if (extents.size() > kMaxRank) {
    throw ArgumentError(name + " has rank " + std::to_string(extents.size()) +
                        ", above the limit of " + std::to_string(kMaxRank));
  }
  return extents;
}

// A storage whose shape was not declared has a start but no known end.
void check_within_storage(const Tensor& tensor, const Dims& storage_shape) {
  const std::string name = tensor.name;
  if (tensor.offset < 0 || tensor.offset > kMaxOffset) {
    throw ArgumentError(name + " has offset " + std::to_string(tensor.offset) +
                        ", outside any storage");
  }
  if (core::element_count(tensor.name, tensor.shape) == 0) return;
  const core::Reach reach = core::reach_of(tensor.name, tensor.shape, tensor.strides);
  const auto outside = [&](int64_t element, const std::string& where) {
    return Error(name + " (shape " + core::to_string(tensor.shape) + ", strides " +
                 core::to_string(tensor.strides) + ", offset " + std::to_string(tensor.offset) +
                 ") reaches element " + std::to_string(element) + where);
  };
  const int64_t lowest = tensor.offset + reach.lowest;
  const int64_t highest = tensor.offset + reach.highest;
  if (lowest < 0) throw outside(lowest, ", before the start of its storage");
  if (storage_shape.empty()) return;
  if (highest >= core::element_count((name + "'s storage").c_str(), storage_shape)) {
    throw outside(highest, ", past its storage of shape " + core::to_string(storage_shape));
  }
}

}  // namespace

Tensor read_tensor(const char* name, const aclTensor* source) {
  non_null(source, name);
  check_format(name, read(aclGetFormat, source));
  Tensor tensor{name,
                to_dtype(name, read(aclGetDataType, source)),
                to_shape(name, read(aclGetViewShape, source)),
                read(aclGetViewStrides, source),
                read(aclGetViewOffset, source),
                read(aclGetRawTensorAddr, source)};
  check_within_storage(tensor, read(aclGetStorageShape, source));
  return tensor;
}

View Tensor::view() const {
  if (core::element_count(name, shape) == 0) return {storage, dtype, shape, strides};
  if (storage == nullptr) throw NullPointer(name + std::string("'s data pointer"));
  return {static_cast<char*>(storage) + offset * core::size_of(dtype), dtype, shape, strides};
}

}  // namespace logaddexp::acl
