// logaddexp of a [3, 1] column and a [1, 4] row through aclnn. Nothing here is specific to a CPU.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"

namespace {

void check(int status) {
  if (status == ACL_SUCCESS) return;
  const char* const message = aclGetRecentErrMsg();
  std::fprintf(stderr, "error %d: %s\n", status, message != nullptr ? message : "no message");
  std::exit(EXIT_FAILURE);
}

struct DeviceTensor {
  void* data = nullptr;
  aclTensor* descriptor = nullptr;
};

DeviceTensor to_device(const std::vector<float>& values, const std::vector<int64_t>& shape) {
  const size_t bytes = values.size() * sizeof(float);
  DeviceTensor tensor;
  check(aclrtMalloc(&tensor.data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  check(aclrtMemcpy(tensor.data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  tensor.descriptor =
      aclCreateTensor(shape.data(), shape.size(), ACL_FLOAT, /*stride=*/nullptr, /*offset=*/0,
                      ACL_FORMAT_ND, shape.data(), shape.size(), tensor.data);
  return tensor;
}

}  // namespace

int main() {
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  aclrtStream stream = nullptr;
  check(aclrtCreateStream(&stream));

  const std::vector<float> column = {0, -1, 1000};
  const std::vector<float> row = {0, 1, -20, 1000};
  std::vector<float> result(column.size() * row.size());
  const DeviceTensor x = to_device(column, {3, 1});
  const DeviceTensor y = to_device(row, {1, 4});
  const DeviceTensor out = to_device(result, {3, 4});

  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  check(aclnnLogAddExpGetWorkspaceSize(x.descriptor, y.descriptor, out.descriptor, &workspace_size,
                                       &executor));
  void* workspace = nullptr;
  if (workspace_size != 0)
    check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  check(aclnnLogAddExp(workspace, workspace_size, executor, stream));
  check(aclrtSynchronizeStream(stream));

  const size_t bytes = result.size() * sizeof(float);
  check(aclrtMemcpy(result.data(), bytes, out.data, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
  std::printf("logaddexp(x, y) for x of shape [3, 1] and y of shape [1, 4]\n%6s", "x \\ y");
  for (const double value : row) std::printf("%16g", value);
  for (size_t i = 0; i < result.size(); ++i) {
    if (i % row.size() == 0) std::printf("\n%6g", static_cast<double>(column[i / row.size()]));
    std::printf("%16.9g", static_cast<double>(result[i]));
  }
  std::printf("\n");

  for (const DeviceTensor& tensor : {x, y, out}) {
    check(aclDestroyTensor(tensor.descriptor));
    check(aclrtFree(tensor.data));
  }
  if (workspace != nullptr) check(aclrtFree(workspace));
  check(aclrtDestroyStream(stream));
  check(aclrtResetDevice(0));
  check(aclFinalize());
}
