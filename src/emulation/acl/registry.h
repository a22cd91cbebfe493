// Objects behind opaque handles. new_handle() never gives a number twice, so a stale handle, or one
// of another kind, is an Error and not a use after free.
#pragma once

#include <deque>
#include <mutex>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "cann/errors.h"

namespace logaddexp::acl {

void* new_handle();

// One for all the runtime's state, so that fork() can wait for it and leave the child a whole copy.
std::recursive_mutex& runtime_mutex();

// For messages, T::kName names the kind of object and T::kGone says how one ceases to exist.
template <class T>
class Registry {
 public:
  void* add(T object, void* handle = new_handle()) {
    const std::lock_guard lock(runtime_mutex());
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  bool contains(void* handle) {
    const std::lock_guard lock(runtime_mutex());
    return objects_.contains(handle);
  }

  T get(void* handle) {
    const std::lock_guard lock(runtime_mutex());
    return find(handle)->second;
  }

  template <class Change>
  void update(void* handle, const Change& change) {
    const std::lock_guard lock(runtime_mutex());
    change(find(handle)->second);
  }

  void remove(void* handle) {
    const std::lock_guard lock(runtime_mutex());
    if (!objects_.contains(handle) && std::erase(swept_, handle) != 0) return;
    objects_.erase(find(handle));
  }

  // Their client may still destroy them, so the latest handles are remembered.
  template <class Condition>
  void sweep(const Condition& is_left_over) {
    constexpr size_t kRemembered = 1 << 16;
    const std::lock_guard lock(runtime_mutex());
    std::erase_if(objects_, [&](const auto& entry) {
      if (!is_left_over(entry.second)) return false;
      swept_.push_back(entry.first);
      if (swept_.size() > kRemembered) swept_.pop_front();
      return true;
    });
  }

 private:
  auto find(void* handle) {
    const auto found = objects_.find(non_null(handle, T::kName));
    if (found != objects_.end()) return found;
    std::ostringstream text;
    text << T::kName << " " << handle << " is unknown, or " << T::kGone;
    throw ArgumentError(text.str());
  }

  std::unordered_map<void*, T> objects_;
  std::deque<void*> swept_;
};

// Never destroyed, because clients release their objects from static destructors.
template <class T>
Registry<T>& all() {
  static auto* const registry = new Registry<T>;
  return *registry;
}

}  // namespace logaddexp::acl
