// Objects behind opaque handles. A handle is a number that is never given out twice, so a stale
// one, or one of another kind, is an Error and not a use after free.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "acl/errors.h"

namespace logaddexp::acl {

inline void* new_handle() {
  static std::atomic<uintptr_t> next{0xac100000};  // far from any small integer passed by mistake
  return reinterpret_cast<void*>(next.fetch_add(1));  // NOLINT(performance-no-int-to-ptr)
}

// For messages, T::kName names the kind of object and T::kGone says how one ceases to exist.
template <class T>
class Registry {
 public:
  void* add(T object, void* handle = new_handle()) {
    const std::lock_guard lock(mutex_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  bool contains(void* handle) {
    const std::lock_guard lock(mutex_);
    return objects_.contains(handle);
  }

  T get(void* handle) {
    const std::lock_guard lock(mutex_);
    return find(handle)->second;
  }

  template <class Change>
  void update(void* handle, const Change& change) {
    const std::lock_guard lock(mutex_);
    change(find(handle)->second);
  }

  void remove(void* handle) {
    const std::lock_guard lock(mutex_);
    objects_.erase(find(handle));
  }

 private:
  auto find(void* handle) {
    const auto found = objects_.find(non_null(handle, T::kName));
    if (found != objects_.end()) return found;
    std::ostringstream text;
    text << T::kName << " " << handle << " is unknown, or " << T::kGone;
    throw Error(text.str());
  }

  std::mutex mutex_;
  std::unordered_map<void*, T> objects_;
};

// Never destroyed, because clients release their objects from static destructors.
template <class T>
Registry<T>& all() {
  static auto* const registry = new Registry<T>;
  return *registry;
}

}  // namespace logaddexp::acl
