#include "emulation/acl/boundary.h"

namespace logaddexp::acl {

Message& unread_message() noexcept {
  thread_local Message message;
  return message;
}

}  // namespace logaddexp::acl

using namespace logaddexp::acl;

const char* aclGetRecentErrMsg() {
  thread_local Message read;
  Message& unread = unread_message();
  if (unread[0] == '\0') return nullptr;
  read = unread;
  unread[0] = '\0';
  return read.data();
}
