// Failures that have a status of their own. Any other Error means "invalid parameter". C++17.
#pragma once

#include <string>

#include "logaddexp/types.h"

namespace logaddexp::acl {

class NullPointer : public ArgumentError {
 public:
  explicit NullPointer(const std::string& name) : ArgumentError(name + " is null") {}
};

class StatusError : public Error {
 public:
  StatusError(int status, const std::string& message) : Error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

template <class T>
T* non_null(T* pointer, const char* name) {
  if (pointer == nullptr) throw NullPointer(name);
  return pointer;
}

}  // namespace logaddexp::acl
