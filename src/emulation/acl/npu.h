// An NPU with our operators installed, as the stand-in for CANN's launcher sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "logaddexp/types.h"

namespace logaddexp::acl {

struct TiledKernel {
  uint64_t workspace_bytes;
  // The inputs are dense. A fault of the kernel is a StatusError.
  std::function<void(const ConstView& x, const ConstView& y, const View& out)> launch;
};

class Npu {
 public:
  virtual int64_t vector_cores() const = 0;

  // What the operator's definition says.
  virtual bool lists_types(std::string_view type, DType x, DType y, DType out) const = 0;

  // Sees only types, shapes and the attribute, which is out.strides unless those are empty.
  // Nothing if tiling fails.
  virtual std::optional<TiledKernel> tile(std::string_view type, const ConstView& x,
                                          const ConstView& y, const ConstView& out) const = 0;

 protected:
  ~Npu() = default;  // trivial, so that clients may still call from static destructors
};

// Defined by the implementation that is linked in.
const Npu& npu();

}  // namespace logaddexp::acl
