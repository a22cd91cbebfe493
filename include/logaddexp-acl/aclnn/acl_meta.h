// Tensor descriptors and executors.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "acl/acl_base.h"

struct aclTensor;
struct aclOpExecutor;
struct aclScalar;
struct aclTensorList;
struct aclIntArray;

using aclnnStatus = int32_t;
constexpr aclnnStatus OK = 0;

extern "C" {
#pragma GCC visibility push(default)

// Describes a view of the storage that starts at `tensorData`, which the caller owns. `stride` and
// `offset` count elements. A null `stride` means dense and row-major; a null `storageDims` leaves
// the storage's size undeclared. The values are checked by the operator that receives them.
aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData);
aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum,
                          aclDataType dataType, const int64_t* stride, int64_t offset,
                          aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                          void* tensorData);
aclnnStatus aclDestroyTensor(const aclTensor* tensor);

// The caller frees `*values` with delete[].
aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** values, uint64_t* count);
aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** values, uint64_t* count);
aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** values, uint64_t* count);

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset);
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format);
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType);

// The start of the storage, before the offset is applied.
aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr);
aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr);

// Running an executor releases it, unless it is repeatable: then the caller destroys it.
aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor);
aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor);

// Moves an operand's storage to `addr`, in the executor and in `tensor`. `index` counts the inputs,
// the outputs, or the inputs followed by the outputs.
aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                  void* addr);
aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                   void* addr);
aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr);

// Other spellings of the same three.
aclnnStatus AclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                  void* addr);
aclnnStatus AclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor,
                                   void* addr);
aclnnStatus AclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr);

#pragma GCC visibility pop
}
