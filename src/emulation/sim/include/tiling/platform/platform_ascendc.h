// The platform queries that our tiling makes, on the simulator.
#pragma once

#include <cstdint>

#include "register/op_def_registry.h"

namespace platform_ascendc {

enum class CoreMemType { UB };

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* platform) : platform_(platform) {}

  uint32_t GetCoreNumAiv() const { return platform_->vector_cores; }
  void GetCoreMemSize(CoreMemType /*memory*/, uint64_t& size) const {
    size = platform_->buffer_bytes;
  }

 private:
  fe::PlatFormInfos* platform_;
};

}  // namespace platform_ascendc
