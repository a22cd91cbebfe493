#include "emulation/acl/arena.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "cann/errors.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/registry.h"

namespace logaddexp::acl {
namespace {

enum class State { on_heap, in_arena, poisoned };

struct Descriptor : aclTensor {
  State state;
};

void poison(Descriptor& descriptor) { descriptor = {{}, State::poisoned}; }

}  // namespace

// As in CANN its memory is never freed, and the next user gets the same addresses.
struct Arena {
  std::deque<Descriptor> slots;
  size_t used = 0;
  uint64_t releases = 0;
  bool is_free = false;
};

bool Lease::has_ended() const {
  const std::lock_guard lock(runtime_mutex());
  return arena != nullptr && arena->releases != number;
}

Lease& current_lease() noexcept {
  thread_local Lease lease;
  return lease;
}

aclTensor* allocate(aclTensor contents) {
  Arena* const arena = current_lease().arena;
  if (arena == nullptr) return new Descriptor{std::move(contents), State::on_heap};
  if (arena->used == arena->slots.size()) arena->slots.emplace_back();
  return &(arena->slots[arena->used++] = {std::move(contents), State::in_arena});
}

void deallocate(const aclTensor* tensor) {
  check_usable(tensor);
  auto* const descriptor = static_cast<Descriptor*>(const_cast<aclTensor*>(tensor));
  descriptor->state == State::on_heap ? delete descriptor : poison(*descriptor);
}

void check_usable(const aclTensor* tensor) {
  if (static_cast<const Descriptor*>(non_null(tensor, "tensor"))->state == State::poisoned) {
    throw ArgumentError("the tensor has been destroyed, or its arena recycled by ReleaseHugeMem");
  }
}

}  // namespace logaddexp::acl

using namespace logaddexp::acl;

int InitHugeMemThreadLocal(void* /*unused*/, bool /*synchronise*/) {
  return status_of(__func__, kAclnn, [] {
    const std::lock_guard lock(runtime_mutex());
    static auto& arenas = *new std::deque<Arena>;
    const auto found = std::ranges::find(arenas, true, &Arena::is_free);
    Arena& arena = found != arenas.end() ? *found : arenas.emplace_back();
    arena.is_free = false;
    current_lease() = {&arena, arena.releases};
  });
}

void UnInitHugeMemThreadLocal(void* /*unused*/, bool /*synchronise*/) { current_lease() = {}; }

void ReleaseHugeMem(void* /*unused*/, bool /*synchronise*/) {
  Arena* const arena = std::exchange(current_lease(), {}).arena;
  if (arena == nullptr) return;
  const std::lock_guard lock(runtime_mutex());
  for (Descriptor& descriptor : arena->slots) poison(descriptor);
  arena->used = 0;
  ++arena->releases;
  arena->is_free = true;
}
