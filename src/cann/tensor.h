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
  aclDataType type;
  Dims shape;
  Dims strides;
  int64_t offset;
  void* storage;
  int64_t storage_size = 0;  // in elements, or 0 if it was not declared

  // The first element. Throws NullPointer if there are elements but no storage.
  void* data() const;

  // For the types that an output may have.
  DType dtype() const;
  View view() const;

  bool is_row_major() const;

  // With extent 1 on each axis of stride 0.
  Tensor without_repeats() const;
};

// 0 for a type that no input may have.
int64_t size_of(aclDataType type);

// Makes the checks that need no other tensor.
Tensor read_tensor(const char* name, const aclTensor* source);

using Operands = std::array<Tensor, 3>;  // x, y, out

// Makes all the others. An input that is cast is copied first, so it may overlap the output.
void check_together(const Operands& operands);

}  // namespace logaddexp::acl
