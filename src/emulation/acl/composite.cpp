// A stand-in for the executor of CANN's composite operators, with its habits: kernels take one
// format and dense tensors, tiling runs in phase one, and copies and casts go to the workspace.
#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "cann/builtins.h"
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

using Descriptors = std::array<const aclTensor*, 3>;

thread_local const char* announced_name = nullptr;
thread_local Descriptors announced_operands;
thread_local bool announced_as_fast = false;

// CANN pads every buffer, even an empty one.
uint64_t padded(uint64_t bytes) {
  constexpr uint64_t kPadding = 32;
  constexpr uint64_t kAlignment = 512;
  return (bytes + kPadding + kAlignment - 1) / kAlignment * kAlignment;
}

// Of all that CANN's cache compares: everything but the addresses.
size_t hash_of_announced_call() {
  std::string text = announced_name + std::to_string(announced_as_fast);
  for (const aclTensor* tensor : announced_operands) {
    const int64_t first_use =
        std::ranges::find(announced_operands, tensor) - announced_operands.begin();
    for (const auto& list : {tensor->shape,
                             tensor->strides,
                             tensor->storage_shape,
                             {tensor->offset, tensor->type, tensor->format, first_use}}) {
      for (const int64_t value : list) text += std::to_string(value) + ',';
      text += ';';
    }
  }
  return std::hash<std::string>()(text);
}

// The vector cores of a 910B cast only between some types.
bool casts_on_ai_cpu(aclDataType from, aclDataType to) {
  return from == ACL_DOUBLE || from == ACL_UINT16 || from == ACL_UINT32 || from == ACL_UINT64 ||
         (from == ACL_INT16 && to == ACL_BF16);
}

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

// The format is part of the key by which CANN finds a kernel's binary.
void check_for_kernel(const std::string& type, const aclTensor& tensor) {
  for (const aclFormat format : {tensor.format, tensor.storage_format, tensor.original_format}) {
    if (format != ACL_FORMAT_ND) {
      throw ArgumentError(type + " has no kernel for aclFormat " + std::to_string(format));
    }
  }
  if (!read_tensor("a tensor", &tensor).is_row_major())
    throw StatusError(ACLNN_ERR_INNER, type + " takes no strided tensor");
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
    aclTensor* const to = add(*from, from->shape, {std::nullopt, reserved_bytes});
    to->offset = 0;
    to->type = type;
    reserved_bytes += padded(bytes_of_copy(to->shape, type));
    executor.steps.emplace_back(
        [source = placed(from), copy = placed(to)](const Operands& operands, void* workspace) {
          copy_densely(source.at(operands, workspace), copy.tensor.type,
                       copy.at(operands, workspace).storage);
        });
    return to;
  }

  Descriptors unviewed = announced_operands;
  Executor executor{announced_name,
                    {read_tensor("x", unviewed[0]), read_tensor("y", unviewed[1]),
                     read_tensor("out", unviewed[2])}};
  uint64_t reserved_bytes = 0;
  std::string_view next_launch = {};
  std::vector<Owned> tensors = {};
  std::deque<aclIntArray> arrays = {};
  std::map<const aclTensor*, Storage> storages = {};
};

aclOpExecutor::aclOpExecutor() : work(std::make_unique<Work>()) {
  const auto& [x, y, out] = announced_operands;
  work->executor.cann = CannState{{x->storage, y->storage, out->storage}, hash_of_announced_call()};
}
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

uint64_t aclOpExecutor::GetWorkspaceSize() const {
  return work->executor.workspace_size = work->reserved_bytes;
}

void UniqueExecutor::ReleaseTo(aclOpExecutor** handle) {
  if (executor_.work->executor.workspace_size != executor_.work->reserved_bytes) {
    throw StatusError(ACLNN_ERR_INNER, "GetWorkspaceSize has not placed every tensor");
  }
  uint64_t workspace_size = 0;
  hand_out(std::move(executor_.work->executor), &workspace_size, handle);
}

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                void* stream) {
  return run_executor(announced_name, workspace, workspaceSize, executor, stream);
}

void op::begin_phase_one(const char* name,
                         std::tuple<const aclTensor*, const aclTensor*, bool> inputs,
                         std::tuple<const aclTensor*> outputs) {
  announced_name = name;
  announced_operands = {std::get<0>(inputs), std::get<1>(inputs), std::get<0>(outputs)};
  announced_as_fast = std::get<2>(inputs);
}

void op::begin_phase_two(const char* name) { announced_name = name; }

void op::name_next_launch(aclOpExecutor* executor, const char* type) {
  executor->work->next_launch = type;
}

const aclTensor* acl::queue_row_major_copy(const aclTensor* strided, aclOpExecutor* executor) {
  if (read_tensor("a tensor", strided).storage_size == 0) {
    throw StatusError(ACLNN_ERR_INNER, "Contiguous needs the shape of the storage");
  }
  return executor->work->queue_copy(strided, strided->type);
}

const aclTensor* acl::queue_cast(const aclTensor* row_major, aclDataType type,
                                 aclOpExecutor* executor) {
  check_for_kernel("Cast", *row_major);
  executor->work->executor.cann->uses_ai_cpu |= casts_on_ai_cpu(row_major->type, type);
  return executor->work->queue_copy(row_major, type);
}

aclnnStatus op::add_kernel(aclOpExecutor* executor, const char* type, const aclTensor* x,
                           const aclTensor* y, const aclTensor* out,
                           const aclIntArray* out_strides) {
  for (const aclTensor* tensor : {x, y, out}) check_for_kernel(type, *tensor);
  aclOpExecutor::Work& work = *executor->work;
  if (std::exchange(work.next_launch, {}) != type) {
    throw StatusError(ACLNN_ERR_INNER, std::string(type) + " has no L0_DFX to name it in profiles");
  }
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
  if (!kernel) return ACLNN_ERR_INNER;
  work.reserved_bytes += padded(kernel->workspace_bytes);
  work.executor.steps.emplace_back([tensors, launch = kernel->launch](const Operands& operands,
                                                                      void* workspace) {
    const auto view = [&](size_t index) { return tensors[index].at(operands, workspace).view(); };
    launch(view(0), view(1), view(2));
  });
  return OK;
}
