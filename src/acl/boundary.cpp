#include "acl/boundary.h"

#include <array>
#include <cstdio>
#include <exception>

#include "acl/errors.h"

namespace logaddexp::acl {
namespace {

// Not a std::string: reporting has to work without memory, and in a client's static destructors.
using Message = std::array<char, 2048>;
thread_local Message unread;

int report(int status, const char* call, const char* cause) {
  std::snprintf(unread.data(), unread.size(), "%s: %s", call, cause);
  return status;
}

}  // namespace

int report_current_exception(const char* call, const Statuses& statuses) noexcept {
  try {
    throw;
  } catch (const StatusError& error) {
    return report(error.status(), call, error.what());
  } catch (const NullPointer& error) {
    return report(statuses.null_pointer, call, error.what());
  } catch (const Error& error) {
    return report(statuses.invalid, call, error.what());
  } catch (const std::exception& error) {
    return report(statuses.internal, call, error.what());
  } catch (...) {
    return report(statuses.internal, call, "unknown exception");
  }
}

}  // namespace logaddexp::acl

using namespace logaddexp::acl;

const char* aclGetRecentErrMsg() {
  thread_local Message read;
  if (unread[0] == '\0') return nullptr;
  read = unread;
  unread[0] = '\0';
  return read.data();
}
