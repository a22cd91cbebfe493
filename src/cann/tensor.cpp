#include "cann/tensor.h"

#include <memory>
#include <string>
#include <vector>

#include "cann/errors.h"
#include "core/pairwise.h"
#include "core/shape.h"

namespace logaddexp::acl {
namespace {

constexpr size_t kMaxRank = 8;
constexpr int64_t kMaxOffset = int64_t{1} << 56;  // beyond any address space, yet safe in bytes

void check_getter(aclnnStatus status) {
  if (status != OK) {
    throw StatusError(status,
                      "a descriptor cannot be read: it is destroyed, or its arena recycled");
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

[[noreturn]] void refuse_type(const std::string& name, aclDataType type) {
  throw ArgumentError(name + " has aclDataType " + std::to_string(type) +
                      "; out is ACL_FLOAT (0), ACL_FLOAT16 (1) or ACL_BF16 (27), and an input may "
                      "also be ACL_DOUBLE, ACL_BOOL or an integer of 8 to 64 bits");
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
int64_t checked_storage_size(const Tensor& tensor, const Dims& storage_shape) {
  const std::string name = tensor.name;
  if (tensor.offset < 0 || tensor.offset > kMaxOffset) {
    throw ArgumentError(name + " has offset " + std::to_string(tensor.offset) +
                        ", outside any storage");
  }
  if (core::element_count(tensor.name, tensor.shape) == 0) return 0;
  const core::Reach reach = core::reach_of(tensor.name, tensor.shape, tensor.strides);
  const auto outside = [&](int64_t element, const std::string& where) {
    return Error(name + " (shape " + core::to_string(tensor.shape) + ", strides " +
                 core::to_string(tensor.strides) + ", offset " + std::to_string(tensor.offset) +
                 ") reaches element " + std::to_string(element) + where);
  };
  const int64_t lowest = tensor.offset + reach.lowest;
  const int64_t highest = tensor.offset + reach.highest;
  if (lowest < 0) throw outside(lowest, ", before the start of its storage");
  if (storage_shape.empty()) return 0;
  const int64_t size = core::element_count((name + "'s storage").c_str(), storage_shape);
  if (highest >= size) {
    throw outside(highest, ", past its storage of shape " + core::to_string(storage_shape));
  }
  return size;
}

}  // namespace

int64_t size_of(aclDataType type) {
  switch (type) {
    // clang-format off
    case ACL_BOOL: case ACL_INT8: case ACL_UINT8: return 1;
    case ACL_FLOAT16: case ACL_BF16: case ACL_INT16: case ACL_UINT16: return 2;
    case ACL_FLOAT: case ACL_INT32: case ACL_UINT32: return 4;
    case ACL_DOUBLE: case ACL_INT64: case ACL_UINT64: return 8;
    default: return 0;
      // clang-format on
  }
}

Tensor read_tensor(const char* name, const aclTensor* source) {
  non_null(source, name);
  check_format(name, read(aclGetFormat, source));
  Tensor tensor{name,
                read(aclGetDataType, source),
                to_shape(name, read(aclGetViewShape, source)),
                read(aclGetViewStrides, source),
                read(aclGetViewOffset, source),
                read(aclGetRawTensorAddr, source)};
  if (size_of(tensor.type) == 0) refuse_type(name, tensor.type);
  tensor.storage_size = checked_storage_size(tensor, read(aclGetStorageShape, source));
  return tensor;
}

void* Tensor::data() const {
  if (core::element_count(name, shape) == 0) return storage;
  if (storage == nullptr) throw NullPointer(name + std::string("'s data pointer"));
  return static_cast<char*>(storage) + offset * size_of(type);
}

DType Tensor::dtype() const {
  if (type == ACL_FLOAT) return DType::float32;
  if (type == ACL_FLOAT16) return DType::float16;
  if (type == ACL_BF16) return DType::bfloat16;
  refuse_type(name, type);
}

View Tensor::view() const { return {data(), dtype(), shape, strides}; }

bool Tensor::is_row_major() const {
  const Dims dense = core::strides_or_dense(name, shape, {});
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 && strides[axis] != dense[axis]) return false;
  }
  return true;
}

Tensor Tensor::without_repeats() const {
  Tensor shrunk = *this;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (strides[axis] == 0 && shape[axis] > 1) shrunk.shape[axis] = 1;
  }
  return shrunk;
}

void check_together(const Operands& operands) {
  const auto& [x, y, out] = operands;
  const View result = out.view();
  const auto shaped = [&](const Tensor& input) {
    return ConstView(nullptr, result.dtype, input.shape, input.strides);
  };
  const auto unless_cast = [&](const Tensor& input) {
    if (input.type == operands[core::kOut].type) return input.view();
    const bool is_empty = core::element_count(input.name, input.shape) == 0;
    if (!is_empty && (reinterpret_cast<intptr_t>(input.data()) & (size_of(input.type) - 1)) != 0) {
      throw ArgumentError(std::string(input.name) + "'s data is not aligned to its type");
    }
    return View(result);
  };
  core::make_loops(shaped(x), shaped(y), result);
  core::make_plan(unless_cast(x), unless_cast(y), result);
}

}  // namespace logaddexp::acl
