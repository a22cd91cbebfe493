// The descriptor as a composite operator sees it. Members that CANN does not have are in lower
// case. C++17.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "aclnn/acl_meta.h"

namespace op {

// Not a std::vector, since some of the constructors that CANN's has do not work.
class Strides {
 public:
  void push_back(int64_t stride) { values_.push_back(stride); }

 private:
  friend struct ::aclTensor;
  std::vector<int64_t> values_;
};

enum class Format { FORMAT_ND = ACL_FORMAT_ND };

struct Shape {
  void AppendDim(int64_t extent) { extents.push_back(extent); }

  std::vector<int64_t> extents;
};

}  // namespace op

struct aclTensor {
  void SetViewStrides(const op::Strides& values) { strides = values.values_; }
  void SetStorageShape(const op::Shape& values) { storage_shape = values.extents; }
  void SetViewFormat(op::Format value) { format = static_cast<aclFormat>(value); }
  void SetStorageFormat(op::Format value) { storage_format = static_cast<aclFormat>(value); }
  void SetOriginalFormat(op::Format value) { original_format = static_cast<aclFormat>(value); }

  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  std::vector<int64_t> storage_shape;
  int64_t offset;
  aclDataType type;
  aclFormat format;
  aclFormat storage_format;
  aclFormat original_format;
  std::shared_ptr<void*> storage;  // as in CANN, a view shares its tensor's
};

struct aclIntArray {
  std::vector<int64_t> values;
};
