#include "ut/conformance/backends.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"
#include "aclnnop/aclnn_logaddexp2.h"
#include "dispatch/dispatch.h"
#include "opdev/op_errno.h"
#include "ptx/runtime.h"

namespace logaddexp::test {
namespace {

using Device = Backend::Device;
using Gradient = Backend::Gradient;

Backend on_cpu(const dispatch::Operation& op, cpu::Isa isa) {
  return {name_of(isa), Device::cpu,
          [&op, isa](const ConstView& x, const ConstView& y, const View& out, Mode mode) {
            dispatch::forward(op, x, y, out, mode, dispatch::Cpu{isa});
          },
          [&op, isa](const ConstView& grad, const ConstView& x, const ConstView& y,
                     const Gradient& grad_x, const Gradient& grad_y) {
            dispatch::backward(op, grad, x, y, grad_x, grad_y, dispatch::Cpu{isa});
          }};
}

Backend on_cuda(const dispatch::Operation& op) {
  return {"cuda", Device::cuda,
          [&op](const ConstView& x, const ConstView& y, const View& out, Mode mode) {
            ptx::Device gpu;
            for (const ConstView& input : {x, y}) gpu.expose_input(input);
            gpu.expose_output(out);
            dispatch::forward(op, x, y, out, mode, dispatch::Gpu{nullptr});
          },
          [&op](const ConstView& grad, const ConstView& x, const ConstView& y,
                const Gradient& grad_x, const Gradient& grad_y) {
            ptx::Device gpu;
            for (const ConstView& input : {grad, x, y}) gpu.expose_input(input);
            if (grad_x) gpu.expose_output(*grad_x);
            if (grad_y) gpu.expose_output(*grad_y);
            dispatch::backward(op, grad, x, y, grad_x, grad_y, dispatch::Gpu{nullptr});
          }};
}

// Its storage starts at the view's lowest element.
auto tensor_of(const ConstView& view) {
  constexpr aclDataType kTypes[] = {ACL_FLOAT16, ACL_BF16, ACL_FLOAT, ACL_DOUBLE};
  int64_t offset = 0;
  for (size_t axis = 0; axis < view.strides.size(); ++axis) {
    offset -= (view.shape[axis] - 1) * std::min<int64_t>(view.strides[axis], 0);
  }
  const char* const storage =
      static_cast<const char*>(view.data) - offset * core::size_of(view.dtype);
  return std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)>(
      aclCreateTensor(view.shape.begin(), view.shape.size(), kTypes[static_cast<int>(view.dtype)],
                      view.strides.empty() ? nullptr : view.strides.begin(), offset, ACL_FORMAT_ND,
                      nullptr, 0, const_cast<char*>(storage)),
      aclDestroyTensor);
}

template <class PhaseOne>
Backend through_aclnn(Device device, PhaseOne* phase_one, decltype(&aclnnLogAddExp) phase_two) {
  const bool is_cpu = device == Device::cpu;
  const auto forward = [=](const ConstView& x, const ConstView& y, const View& out, Mode mode) {
    setenv("LOGADDEXP_MODE", mode == Mode::fast ? "fast" : "accurate", 1);
    setenv("LOGADDEXP_DEVICE", is_cpu ? "cpu" : "ascend-sim", 1);
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    const std::array tensors{tensor_of(x), tensor_of(y), tensor_of(out)};  // until phase two
    aclnnStatus status =
        phase_one(tensors[0].get(), tensors[1].get(), tensors[2].get(), &bytes, &executor);
    std::vector<char> workspace(bytes);
    if (status == OK) status = phase_two(workspace.data(), bytes, executor, nullptr);
    unsetenv("LOGADDEXP_DEVICE");
    unsetenv("LOGADDEXP_MODE");
    if (status == ACLNN_ERR_PARAM_INVALID || status == ACLNN_ERR_PARAM_NULLPTR) {
      throw Error(aclGetRecentErrMsg());
    }
    if (status != OK) throw std::runtime_error(aclGetRecentErrMsg());
  };
  return {is_cpu ? "aclnn" : "ascend", device, forward, nullptr, true, {8, is_cpu}};
}

}  // namespace

std::vector<Backend> backends_of(const Subject& subject) {
  std::vector<Backend> all;
  for (const cpu::Isa isa : cpu::available_isas()) all.push_back(on_cpu(subject.op, isa));
  if (!ptx::obstacle()) all.push_back(on_cuda(subject.op));
  for (const Device device : {Device::cpu, Device::ascend}) {
    if (subject.reference == reference::Op::logaddexp) {
      all.push_back(through_aclnn(device, aclnnLogAddExpGetWorkspaceSize, aclnnLogAddExp));
    } else if (subject.reference == reference::Op::logaddexp2) {
      all.push_back(through_aclnn(device, aclnnLogAddExp2GetWorkspaceSize, aclnnLogAddExp2));
    }
  }
  return all;
}

}  // namespace logaddexp::test
