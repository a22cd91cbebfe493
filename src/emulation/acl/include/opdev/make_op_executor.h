// The part of CANN's interface for composite operators that our front function uses. Where CANN
// would log a failure and return null, these throw. C++17.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "opdev/common_types.h"

// While phase one fills it. The client gets a handle.
struct aclOpExecutor {
  aclOpExecutor();
  ~aclOpExecutor();

  // Row-major, on the storage of `tensor`. The executor owns what these return.
  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset);
  aclIntArray* AllocIntArray(const int64_t* values, uint64_t count);

  // Also places the tensors in the workspace, so it comes after the last launch is queued.
  uint64_t GetWorkspaceSize() const;

  struct Work;
  std::unique_ptr<Work> work;
};

class UniqueExecutor {
 public:
  aclOpExecutor* get() { return &executor_; }
  aclOpExecutor* operator->() { return get(); }
  void ReleaseTo(aclOpExecutor** handle);

 private:
  aclOpExecutor executor_;
};

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                void* stream);

namespace op {

aclnnStatus add_kernel(aclOpExecutor* executor, const char* type, const aclTensor* x,
                       const aclTensor* y, const aclTensor* out, const aclIntArray* out_strides);

}  // namespace op

#define CREATE_EXECUTOR() UniqueExecutor()
#define OP_INPUT(...) __VA_ARGS__
#define OP_OUTPUT(...) __VA_ARGS__
#define OP_ATTR(...) __VA_ARGS__
#define ADD_TO_LAUNCHER_LIST_AICORE(Type, ...) op::add_kernel(executor, k##Type, __VA_ARGS__)
