#include "cann/status.h"

#include <cstdio>
#include <exception>

#include "cann/errors.h"

namespace logaddexp::acl {

int describe_current_exception(const char* call, const Statuses& statuses,
                               Message& message) noexcept {
  const auto describe = [&](int status, const char* cause) {
    std::snprintf(message.data(), message.size(), "%s: %s", call, cause);
    return status;
  };
  try {
    throw;
  } catch (const StatusError& error) {
    return describe(error.status(), error.what());
  } catch (const NullPointer& error) {
    return describe(statuses.null_pointer, error.what());
  } catch (const Error& error) {
    return describe(statuses.invalid, error.what());
  } catch (const std::exception& error) {
    return describe(statuses.internal, error.what());
  } catch (...) {
    return describe(statuses.internal, "unknown exception");
  }
}

}  // namespace logaddexp::acl
