// Making and reading tensor descriptors.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "aclnn/acl_meta.h"

namespace acl_tensors {

using List = std::vector<int64_t>;
using Tensor = std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)>;

// The arguments of aclCreateTensor. An empty list is passed as null.
struct Description {
  void* data = nullptr;
  List shape = {4};
  List strides = {};
  int64_t offset = 0;
  List storage = {};
  aclDataType type = ACL_FLOAT;
  aclFormat format = ACL_FORMAT_ND;

  Tensor create() const {
    const auto pointer = [](const List& list) { return list.empty() ? nullptr : list.data(); };
    return {aclCreateTensor(pointer(shape), shape.size(), type, pointer(strides), offset, format,
                            pointer(storage), storage.size(), data),
            aclDestroyTensor};
  }
};

inline List list_of(decltype(&aclGetViewShape) getter, const Tensor& tensor) {
  int64_t* values = nullptr;
  uint64_t count = 0;
  EXPECT_EQ(getter(tensor.get(), &values, &count), 0);
  const std::unique_ptr<int64_t[]> owner(values);
  return {values, values + count};
}

template <class T>
T value_of(aclnnStatus (*getter)(const aclTensor*, T*), const Tensor& tensor) {
  T value{};
  EXPECT_EQ(getter(tensor.get(), &value), 0);
  return value;
}

}  // namespace acl_tensors
