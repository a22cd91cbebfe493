// A stand-in for the executor of CANN's composite operators, with its habits: kernels take one
// format and dense tensors, tiling runs in phase one, and copies and casts go to the workspace.
#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/contiguous.h"
#include "cann/errors.h"
#include "core/shape.h"
#include "emulation/acl/arena.h"
#include "emulation/acl/dense_copy.h"
#include "emulation/acl/executor.h"
#include "emulation/acl/npu.h"
#include "opdev/make_op_executor.h"
#include "opdev/op_dfx.h"
#include "opdev/op_errno.h"

namespace logaddexp::acl {
namespace {

thread_local const char* announced_name = nullptr;
thread_local std::array<const aclTensor*, 3> announced_operands;

// Phase two may find an operand at a new address, and is the first to see the workspace.
struct Storage {
  std::optional<size_t> operand;
  uint64_t workspace_offset = 0;
};

struct PlacedTensor {
  Tensor at(const Operands& operands, void* workspace) const {
    Tensor placed = tensor;
    placed.storage = storage.operand ? operands[*storage.operand].storage
                                     : static_cast<char*>(workspace) + storage.workspace_offset;
    return placed;
  }

  Tensor tensor;
  Storage storage;
};

using Owned = std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)>;

bool is_row_major(const aclTensor& tensor) {
  const Dims dense = core::strides_or_dense("a tensor", tensor.shape, {});
  for (size_t axis = 0; axis < dense.size(); ++axis) {
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != dense[axis]) return false;
  }
  return true;
}

// The format is part of the key by which CANN finds a kernel's binary.
void check_for_kernel(const std::string& type, const aclTensor& tensor) {
  for (const aclFormat format : {tensor.format, tensor.storage_format, tensor.original_format}) {
    if (format != ACL_FORMAT_ND) {
      throw ArgumentError(type + " has no kernel for aclFormat " + std::to_string(format));
    }
  }
  if (!is_row_major(tensor)) throw StatusError(ACLNN_ERR_INNER, type + " takes no strided tensor");
  // Tiling sees the storage's shape, which here is empty where it is the view's.
  if (!tensor.storage_shape.empty())
    throw StatusError(ACLNN_ERR_INNER, type + " would take the storage's shape");
}

}  // namespace
}  // namespace logaddexp::acl

using namespace logaddexp;
using namespace logaddexp::acl;

struct aclOpExecutor::Work {
  // A descriptor that is passed twice stands for each of its operands in turn.
  Storage storage_of(const aclTensor* tensor) {
    if (storages.contains(tensor)) return storages.at(tensor);
    const size_t index = std::ranges::find(unviewed, tensor) - unviewed.begin();
    unviewed.at(index) = nullptr;
    return {index};
  }

  PlacedTensor placed(const aclTensor* tensor) {
    return {read_tensor("a tensor", tensor), storage_of(tensor)};
  }

  aclTensor* add(aclTensor tensor, const Dims& shape, const Storage& storage) {
    const Dims strides = core::strides_or_dense("a tensor", shape, {});
    tensor.shape.assign(shape.begin(), shape.end());
    tensor.strides.assign(strides.begin(), strides.end());
    tensor.storage_shape.clear();
    Owned owner(allocate(std::move(tensor)), aclDestroyTensor);
    aclTensor* const added = tensors.emplace_back(std::move(owner)).get();
    storages[added] = storage;
    return added;
  }

  const aclTensor* queue_copy(const aclTensor* from, aclDataType type) {
    aclTensor* const to = add(*from, from->shape, {std::nullopt, executor.workspace_size});
    to->offset = 0;
    to->type = type;
    executor.workspace_size += workspace_bytes(to->shape, type);
    executor.steps.emplace_back(
        [source = placed(from), copy = placed(to)](const Operands& operands, void* workspace) {
          copy_densely(source.at(operands, workspace), copy.tensor.type,
                       copy.at(operands, workspace).storage);
        });
    return to;
  }

  std::array<const aclTensor*, 3> unviewed = announced_operands;
  Executor executor{announced_name,
                    {read_tensor("x", unviewed[0]), read_tensor("y", unviewed[1]),
                     read_tensor("out", unviewed[2])}};
  std::vector<Owned> tensors = {};
  std::deque<aclIntArray> arrays = {};
  std::map<const aclTensor*, Storage> storages = {};
};

aclOpExecutor::aclOpExecutor() : work(std::make_unique<Work>()) {}
aclOpExecutor::~aclOpExecutor() = default;

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape,
                                     int64_t offset) {
  aclTensor* const view = work->add(*tensor, shape.extents, work->storage_of(tensor));
  view->offset = offset;
  return view;
}

aclIntArray* aclOpExecutor::AllocIntArray(const int64_t* values, uint64_t count) {
  return &work->arrays.emplace_back(aclIntArray{{values, values + count}});
}

uint64_t aclOpExecutor::GetWorkspaceSize() const { return work->executor.workspace_size; }

void UniqueExecutor::ReleaseTo(aclOpExecutor** handle) {
  uint64_t workspace_size = 0;
  hand_out(std::move(executor_.work->executor), &workspace_size, handle);
}

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                void* stream) {
  return run_executor(announced_name, workspace, workspaceSize, executor, stream);
}

void op::begin_phase_one(const char* name, const aclTensor* x, const aclTensor* y,
                         const aclTensor* out) {
  announced_name = name;
  announced_operands = {x, y, out};
}

void op::begin_phase_two(const char* name) { announced_name = name; }

const aclTensor* l0op::Contiguous(const aclTensor* x, aclOpExecutor* executor) {
  return is_row_major(*x) ? executor->CreateView(x, {x->shape}, x->offset)
                          : executor->work->queue_copy(x, x->type);
}

const aclTensor* l0op::Cast(const aclTensor* self, op::DataType dstDtype, aclOpExecutor* executor) {
  if (self->type == dstDtype) return self;
  check_for_kernel("Cast", *self);
  return executor->work->queue_copy(self, dstDtype);
}

aclnnStatus op::add_kernel(aclOpExecutor* executor, const char* type, const aclTensor* x,
                           const aclTensor* y, const aclTensor* out,
                           const aclIntArray* out_strides) {
  for (const aclTensor* tensor : {x, y, out}) check_for_kernel(type, *tensor);
  aclOpExecutor::Work& work = *executor->work;
  std::array<PlacedTensor, 3> tensors{work.placed(x), work.placed(y), work.placed(out)};
  if (out_strides->values != std::vector<int64_t>{0})
    tensors[2].tensor.strides = out_strides->values;
  const auto shaped = [&](size_t index) {
    const Tensor& tensor = tensors[index].tensor;
    return ConstView(nullptr, tensor.dtype(), tensor.shape, tensor.strides);
  };
  if (!npu().lists_types(type, shaped(0).dtype, shaped(1).dtype, shaped(2).dtype)) {
    throw ArgumentError(std::string(type) + " does not list this combination of types");
  }
  const std::optional<TiledKernel> kernel = npu().tile(type, shaped(0), shaped(1), shaped(2));
  if (!kernel) return ACLNN_ERR_INNER_TILING_ERROR;
  work.executor.workspace_size += kernel->workspace_bytes;
  work.executor.steps.emplace_back([tensors, launch = kernel->launch](const Operands& operands,
                                                                      void* workspace) {
    const auto view = [&](size_t index) { return tensors[index].at(operands, workspace).view(); };
    launch(view(0), view(1), view(2));
  });
  return OK;
}
