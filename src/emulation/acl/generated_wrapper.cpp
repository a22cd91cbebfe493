// A stand-in for the functions that CANN generates from the operator's definition, with their
// habits: no shape inference, 561002 when tiling fails, no tiling for an empty output, strided
// inputs copied to the workspace, and a strided output passed on as a bare address.
#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "aclnn_log_add_exp_inner.h"
#include "cann/errors.h"
#include "cann/tensor.h"
#include "core/dtype.h"
#include "core/pairwise.h"
#include "core/shape.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/executor.h"
#include "emulation/acl/int_array.h"
#include "emulation/acl/npu.h"
#include "emulation/acl/registry.h"
#include "emulation/for_each_offset.h"

namespace logaddexp::acl {
namespace {

constexpr uint64_t kWorkspaceAlignment = 512;

// Messages name the call that the client made.
constexpr const char* kPhaseTwo = "aclnnLogAddExp";

// 0 for an input that is dense already.
uint64_t bytes_to_copy(const Tensor& input) {
  const Dims dense = core::strides_or_dense(input.name, input.shape, {});
  for (size_t axis = 0; axis < dense.size(); ++axis) {
    if (input.shape[axis] == 1 || input.strides[axis] == dense[axis]) continue;
    const auto bytes = static_cast<uint64_t>(core::element_count(input.name, input.shape) *
                                             core::size_of(input.dtype));
    return (bytes + kWorkspaceAlignment - 1) / kWorkspaceAlignment * kWorkspaceAlignment;
  }
  return 0;
}

// Advances `workspace` past any copy that it makes.
ConstView dense_input(const Tensor& input, char*& workspace) {
  const View view = input.view();
  if (bytes_to_copy(input) == 0) return view;
  if (!npu().has_auto_contiguous_inputs()) {
    throw StatusError(ACLNN_ERR_INNER, "a strided input needs AutoContiguous");
  }
  const int64_t bytes = core::size_of(input.dtype);
  char* to = workspace;
  emulation::for_each_offset(input.shape, input.strides, [&](int64_t offset) {
    to = std::copy_n(static_cast<const char*>(view.data) + offset * bytes, bytes, to);
  });
  return {std::exchange(workspace, workspace + bytes_to_copy(input)), input.dtype, input.shape};
}

// The client may have changed them since phase one. A device would not notice. Each input is
// checked by itself, since the front function may have shrunk both along one axis.
void check_addresses(const Operands& operands) {
  const auto& [x, y, out] = operands;
  core::make_plan(x.view(), out.view(), out.view());
  core::make_plan(out.view(), y.view(), out.view());
}

void run(const TiledKernel& kernel, const Operands& operands, void* workspace) {
  check_addresses(operands);
  char* unused = static_cast<char*>(workspace) + kernel.workspace_bytes;
  const ConstView x = dense_input(operands[core::kX], unused);
  const ConstView y = dense_input(operands[core::kY], unused);
  kernel.launch(x, y, operands[core::kOut].view());
}

// CANN reuses its executors, and the front function counts on that to free what it keeps for them.
void* pooled_handle() {
  static char pool[4096];
  static std::atomic<size_t> turn = 0;
  void* const handle = &pool[turn++ % sizeof pool];
  return all<Executor>().contains(handle) ? new_handle() : handle;
}

Executor make_executor(const Operands& operands, const aclIntArray* out_strides) {
  const auto& [x, y, out] = operands;
  if (!npu().lists_types(x.dtype, y.dtype, out.dtype)) {
    throw ArgumentError("the operator does not list this combination of types");
  }
  if (core::element_count(out.name, out.shape) == 0) {
    return {kPhaseTwo, operands, [](const Operands&, void*) {}};
  }
  const auto shaped = [](const Tensor& tensor, const Dims& strides = {}) {
    return ConstView(nullptr, tensor.dtype, tensor.shape, strides);
  };
  const std::optional<TiledKernel> kernel = npu().tile(
      shaped(x), shaped(y), shaped(out, out_strides != nullptr ? out_strides->values : Dims()));
  if (!kernel) throw StatusError(ACLNN_ERR_INNER_TILING_ERROR, "tiling failed");
  return {kPhaseTwo, operands,
          [kernel = *kernel](const Operands& current, void* workspace) {
            run(kernel, current, workspace);
          },
          kernel->workspace_bytes + bytes_to_copy(x) + bytes_to_copy(y)};
}

}  // namespace
}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclnnStatus aclnnLogAddExpInnerGetWorkspaceSize(const aclTensor* x, const aclTensor* y,
                                                const aclIntArray* outStridesOptional,
                                                const aclTensor* out, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return status_of(__func__, kAclnn, [&] {
    const Operands operands{read_tensor("x", x), read_tensor("y", y), read_tensor("out", out)};
    hand_out(make_executor(operands, outStridesOptional), workspaceSize, executor, pooled_handle());
  });
}

aclnnStatus aclnnLogAddExpInner(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream) {
  return run_executor(kPhaseTwo, workspace, workspaceSize, executor, stream);
}
