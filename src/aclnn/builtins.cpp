// Finds CANN's built-in operators at run time, so that the package builds without them and only the
// calls that copy or cast need them. The simulator has stand-ins instead. C++17.
#include "cann/builtins.h"

#include <dlfcn.h>

#include <string>

#include "cann/errors.h"
#include "opdev/data_type_utils.h"
#include "opdev/op_errno.h"

namespace logaddexp::acl {
namespace {

struct Library {
  void* handle = dlopen("libopapi_math.so", RTLD_LAZY);
  std::string failure = handle == nullptr ? dlerror() : "libopapi_math.so has no such operator";
};

// Loaded with this library. During a call, torch_npu would have it set itself up in memory that is
// recycled when the call ends.
const Library& library = *new Library;

template <class... Arguments>
const aclTensor* call(const char* symbol, Arguments... arguments) {
  void* const function = library.handle != nullptr ? dlsym(library.handle, symbol) : nullptr;
  if (function == nullptr) {
    throw StatusError(ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND,
                      "an input that is strided, or not of the output's type, needs the CANN "
                      "package Ascend-cann-910b-ops: " +
                          library.failure);
  }
  return reinterpret_cast<const aclTensor* (*)(Arguments...)>(function)(arguments...);
}

}  // namespace

// l0op::Contiguous(const aclTensor*, aclOpExecutor*)
const aclTensor* queue_row_major_copy(const aclTensor* strided, aclOpExecutor* executor) {
  return call("_ZN4l0op10ContiguousEPK9aclTensorP13aclOpExecutor", strided, executor);
}

// l0op::Cast(const aclTensor*, ge::DataType, aclOpExecutor*)
const aclTensor* queue_cast(const aclTensor* row_major, aclDataType type, aclOpExecutor* executor) {
  return call("_ZN4l0op4CastEPK9aclTensorN2ge8DataTypeEP13aclOpExecutor", row_major,
              op::ToOpDataType(type), executor);
}

}  // namespace logaddexp::acl
