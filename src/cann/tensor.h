// Reading an aclTensor. C++17, and only through the public getters, so this compiles against
// CANN's headers too.
#pragma once

#include <array>
#include <cstdint>

#include "aclnn/acl_meta.h"
#include "logaddexp/types.h"

namespace logaddexp::acl {

// A checked copy of an aclTensor.
struct Tensor {
  const char* name;
  DType dtype;
  Dims shape;
  Dims strides;
  int64_t offset;
  void* storage;

  // Throws NullPointer if there are elements but no storage.
  View view() const;
};

// Makes the checks that need no other tensor.
Tensor read_tensor(const char* name, const aclTensor* source);

using Operands = std::array<Tensor, 3>;  // x, y, out

}  // namespace logaddexp::acl
