// Where descriptors live. torch_npu brackets each operator with InitHugeMemThreadLocal and
// ReleaseHugeMem. In between they come from an arena, which is then recycled, whoever holds them.
#pragma once

#include "emulation/acl/include/opdev/common_types.h"

namespace logaddexp::acl {

struct Arena;

// One use of an arena, until it is recycled. Without an arena it stands for the heap.
struct Lease {
  bool has_ended() const;

  Arena* arena = nullptr;
  uint64_t number = 0;
};

// This thread's.
Lease& current_lease() noexcept;

aclTensor* allocate(aclTensor contents);
void deallocate(const aclTensor* tensor);

// Throws for a descriptor that is null, or that its arena has poisoned.
void check_usable(const aclTensor* tensor);

}  // namespace logaddexp::acl

// No header of CANN declares these: torch_npu looks them up by name.
extern "C" {
#pragma GCC visibility push(default)

int InitHugeMemThreadLocal(void* unused, bool synchronise);
void UnInitHugeMemThreadLocal(void* unused, bool synchronise);

// Recycles the arena of this thread, which may be that of the last executor that it ran.
void ReleaseHugeMem(void* unused, bool synchronise);

#pragma GCC visibility pop
}
