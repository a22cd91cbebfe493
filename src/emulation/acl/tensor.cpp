// Tensor descriptors. They keep whatever they are given; read_tensor() judges it.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "aclnn/acl_meta.h"
#include "cann/errors.h"
#include "emulation/acl/arena.h"
#include "emulation/acl/boundary.h"

namespace logaddexp::acl {
namespace {

using List = std::vector<int64_t>;

template <class T>
T* usable(T* tensor) {
  check_usable(tensor);
  return tensor;
}

List copy_in(const int64_t* values, uint64_t count, const char* name) {
  if (count != 0) non_null(values, name);
  if (count > List().max_size()) {
    throw ArgumentError(std::string(name) + " cannot have " + std::to_string(count) + " entries");
  }
  List list(count);
  std::copy_n(values, count, list.begin());
  return list;
}

// Unsigned, so that it may wrap: a shape that overflows is refused before its strides are used.
List dense_strides(const List& shape) {
  List strides(shape.size());
  uint64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<int64_t>(stride);
    stride *= static_cast<uint64_t>(std::max<int64_t>(shape[axis], 1));
  }
  return strides;
}

aclTensor describe(const int64_t* dims, uint64_t rank, aclDataType type, const int64_t* stride,
                   int64_t offset, aclFormat format, const int64_t* storage_dims,
                   uint64_t storage_rank, void* storage) {
  List shape = copy_in(dims, rank, "viewDims");
  List strides = stride == nullptr ? dense_strides(shape) : copy_in(stride, rank, "stride");
  List storage_shape = copy_in(storage_dims, storage_rank, "storageDims");
  return {std::move(shape),
          std::move(strides),
          std::move(storage_shape),
          offset,
          type,
          format,
          format,
          format,
          std::make_shared<void*>(storage)};
}

aclnnStatus get_list(const char* call, const aclTensor* tensor, List aclTensor::*member,
                     int64_t** values, uint64_t* count) {
  return status_of(call, kAclnn, [&] {
    const List& list = usable(tensor)->*member;
    non_null(values, "values");
    *non_null(count, "count") = list.size();
    *values = new int64_t[list.size()];
    std::copy(list.begin(), list.end(), *values);
  });
}

template <class T>
aclnnStatus get_value(const char* call, const aclTensor* tensor, T aclTensor::*member, T* result) {
  return status_of(call, kAclnn,
                   [&] { *non_null(result, "the result pointer") = usable(tensor)->*member; });
}

}  // namespace
}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
  aclTensor* tensor = nullptr;
  status_of(__func__, kAclnn, [&] {
    tensor = allocate(describe(viewDims, viewDimsNum, dataType, stride, offset, format, storageDims,
                               storageDimsNum, tensorData));
  });
  return tensor;
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum,
                          aclDataType dataType, const int64_t* stride, int64_t offset,
                          aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                          void* tensorData) {
  return status_of(__func__, kAclnn, [&] {
    *usable(tensor) = describe(viewDims, viewDimsNum, dataType, stride, offset, format, storageDims,
                               storageDimsNum, tensorData);
  });
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) {
  if (tensor == nullptr) return ACLNN_SUCCESS;
  return status_of(__func__, kAclnn, [&] { deallocate(tensor); });
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** values, uint64_t* count) {
  return get_list(__func__, tensor, &aclTensor::shape, values, count);
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** values, uint64_t* count) {
  return get_list(__func__, tensor, &aclTensor::strides, values, count);
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** values, uint64_t* count) {
  return get_list(__func__, tensor, &aclTensor::storage_shape, values, count);
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return get_value(__func__, tensor, &aclTensor::offset, offset);
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return get_value(__func__, tensor, &aclTensor::format, format);
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return get_value(__func__, tensor, &aclTensor::type, dataType);
}

aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
  return status_of(__func__, kAclnn,
                   [&] { *non_null(addr, "the result pointer") = *usable(tensor)->storage; });
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
  return status_of(__func__, kAclnn, [&] { *usable(tensor)->storage = addr; });
}
