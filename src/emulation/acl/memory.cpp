// Device memory is host memory. Blocks are tracked so that a wrong or repeated free is an error.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>

#include "acl/acl_rt.h"
#include "cann/errors.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/context.h"
#include "emulation/acl/registry.h"
#include "emulation/acl/stream.h"

namespace logaddexp::acl {
namespace {

struct DeviceBlock {
  static constexpr const char* kName = "devPtr";
  static constexpr const char* kGone = "has been freed: pass what aclrtMalloc returned";
};

struct HostBlock {
  static constexpr const char* kName = "hostPtr";
  static constexpr const char* kGone = "has been freed: pass what aclrtMallocHost returned";
};

constexpr size_t kAlignment = 64;

// CANN rounds sizes up to this, and aclrtMalloc adds it once more. Clients may rely on both.
constexpr size_t kGranule = 32;

template <class Block>
aclError allocate(const char* call, void** result, size_t size, size_t padding) {
  return status_of(call, kRuntime, [&] {
    non_null(result, Block::kName);
    if (size == 0) throw ArgumentError("size is 0");
    require_context();
    void* block = nullptr;
    if (size > PTRDIFF_MAX ||
        posix_memalign(&block, kAlignment, (size + kGranule - 1) / kGranule * kGranule + padding) !=
            0) {
      throw StatusError(ACL_ERROR_RT_MEMORY_ALLOCATION,
                        "cannot allocate " + std::to_string(size) + " bytes");
    }
    try {
      *result = all<Block>().add({}, block);
    } catch (...) {
      std::free(block);
      throw;
    }
  });
}

template <class Block>
aclError deallocate(const char* call, void* block) {
  return status_of(call, kRuntime, [&] {
    all<Block>().remove(block);
    std::free(block);
  });
}

void check_count(size_t count, size_t room) {
  if (count == 0 || count > room) {
    throw StatusError(ACL_ERROR_RT_PARAM_INVALID,
                      "count is " + std::to_string(count) +
                          ", but must be above 0 and fit the destination's " +
                          std::to_string(room) + " bytes");
  }
}

void copy(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind kind) {
  non_null(dst, "dst");
  non_null(src, "src");
  if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_INTER_DEVICE_TO_DEVICE) {
    throw ArgumentError("unknown aclrtMemcpyKind " + std::to_string(kind));
  }
  check_count(count, room);
  std::memmove(dst, src, count);
}

void fill(void* dst, size_t room, int32_t value, size_t count) {
  non_null(dst, "devPtr");
  require_context();
  check_count(count, room);
  std::memset(dst, value, count);
}

}  // namespace
}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate<DeviceBlock>(__func__, devPtr, size, kGranule);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate<DeviceBlock>(__func__, devPtr, size, 0);
}

aclError aclrtFree(void* devPtr) { return deallocate<DeviceBlock>(__func__, devPtr); }

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return allocate<HostBlock>(__func__, hostPtr, size, 0);
}

aclError aclrtFreeHost(void* hostPtr) { return deallocate<HostBlock>(__func__, hostPtr); }

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                     aclrtMemcpyKind kind) {
  return status_of(__func__, kRuntime, [&] { copy(dst, destMax, src, count, kind); });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
  return status_of(__func__, kRuntime, [&] {
    check_stream(stream);
    if (kind == ACL_MEMCPY_HOST_TO_HOST) {
      throw StatusError(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                        "a 910B has no asynchronous host-to-host copy: use aclrtMemcpy");
    }
    copy(dst, destMax, src, count, kind);
  });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return status_of(__func__, kRuntime, [&] { fill(devPtr, maxCount, value, count); });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream) {
  return status_of(__func__, kRuntime, [&] {
    check_stream(stream);
    fill(devPtr, maxCount, value, count);
  });
}
