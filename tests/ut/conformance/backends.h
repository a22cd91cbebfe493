// A back end, with one operation, as a value. Only backends.cpp instantiates kernels.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "logaddexp/types.h"
#include "support/operations.h"
#include "ut/layout.h"

namespace logaddexp::test {

struct Backend {
  enum class Device { cpu, cuda, ascend };

  using Gradient = std::optional<View>;

  std::string name;
  Device device;
  std::function<void(const ConstView& x, const ConstView& y, const View& out, Mode mode)> forward;
  std::function<void(const ConstView& grad, const ConstView& x, const ConstView& y,
                     const Gradient& grad_x, const Gradient& grad_y)>
      backward = nullptr;
  // If so it has no float64, one mode and no backward pass, and its errors have no kind.
  bool is_aclnn = false;
  Limits limits = {};
};

// All that have the operation. The first is the CPU's portable kernels.
std::vector<Backend> backends_of(const Subject& subject);

}  // namespace logaddexp::test
