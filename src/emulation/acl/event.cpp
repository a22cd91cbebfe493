#include "emulation/acl/event.h"

#include <string>

#include "acl/acl_rt.h"
#include "cann/errors.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/context.h"
#include "emulation/acl/registry.h"
#include "emulation/acl/stream.h"

namespace logaddexp::acl {
namespace {

aclError create_event(const char* call, aclrtEvent* event, bool resettable) {
  return status_of(call, kRuntime, [&] {
    non_null(event, "event");
    *event = all<Event>().add({require_context(), resettable, std::nullopt});
  });
}

Clock::time_point time_of(aclrtEvent event, const char* name) {
  const auto recorded = all<Event>().get(non_null(event, name)).recorded;
  if (recorded) return *recorded;
  throw StatusError(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                    name + std::string(" has not been recorded"));
}

}  // namespace
}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclError aclrtCreateEvent(aclrtEvent* event) { return create_event(__func__, event, false); }

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flag*/) {
  return create_event(__func__, event, true);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flag*/) {
  return create_event(__func__, event, true);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return status_of(__func__, kRuntime, [&] { all<Event>().remove(event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return status_of(__func__, kRuntime, [&] {
    check_stream(stream);
    all<Event>().update(event, [](Event& found) { found.recorded = Clock::now(); });
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return status_of(__func__, kRuntime, [&] {
    check_stream(stream);
    all<Event>().update(event, [](Event& found) {
      if (!found.resettable) {
        throw StatusError(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                          "a plain event cannot be reset: use aclrtCreateEventWithFlag");
      }
      found.recorded.reset();
    });
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return status_of(__func__, kRuntime, [&] {
    check_stream(stream);
    all<Event>().get(event);
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return status_of(__func__, kRuntime, [&] { all<Event>().get(event); });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return status_of(__func__, kRuntime, [&] {
    *non_null(status, "status") = all<Event>().get(event).recorded
                                      ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                      : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return status_of(__func__, kRuntime, [&] {
    non_null(ms, "ms");
    const Clock::time_point start = time_of(startEvent, "startEvent");
    const Clock::time_point end = time_of(endEvent, "endEvent");
    if (end < start) {
      throw StatusError(ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL,
                        "endEvent was recorded before startEvent");
    }
    *ms = std::chrono::duration<float, std::milli>(end - start).count();
  });
}
