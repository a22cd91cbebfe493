#include "emulation/acl/stream.h"

#include "acl/acl_rt.h"
#include "cann/errors.h"
#include "emulation/acl/boundary.h"
#include "emulation/acl/context.h"
#include "emulation/acl/registry.h"

namespace logaddexp::acl {
namespace {

aclError create_stream(const char* call, aclrtStream* stream) {
  return status_of(call, kRuntime, [&] {
    non_null(stream, "stream");
    *stream = all<Stream>().add({require_context()});
  });
}

aclError destroy_stream(const char* call, aclrtStream stream) {
  return status_of(call, kRuntime, [&] { all<Stream>().remove(stream); });
}

aclError synchronize_stream(const char* call, aclrtStream stream) {
  return status_of(call, kRuntime, [&] {
    require_context();
    check_stream(stream);
  });
}

}  // namespace

void check_stream(aclrtStream stream) {
  if (stream == nullptr) {
    require_context();
  } else {
    all<Stream>().get(stream);
  }
}

}  // namespace logaddexp::acl

using namespace logaddexp::acl;

aclError aclrtCreateStream(aclrtStream* stream) { return create_stream(__func__, stream); }

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/,
                                     uint32_t /*flag*/) {
  return create_stream(__func__, stream);
}

aclError aclrtDestroyStream(aclrtStream stream) { return destroy_stream(__func__, stream); }

aclError aclrtDestroyStreamForce(aclrtStream stream) { return destroy_stream(__func__, stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) { return synchronize_stream(__func__, stream); }

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
  return synchronize_stream(__func__, stream);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return status_of(__func__, kRuntime, [&] {
    check_stream(stream);
    *non_null(status, "status") = ACL_STREAM_STATUS_COMPLETE;
  });
}
