// There is no log here, so an entry is only the message for aclGetRecentErrMsg.
#include "cann/log.h"

#include <cstdio>

#include "emulation/acl/boundary.h"

void NnopbaseOpLogE(aclnnStatus /*code*/, const char* expression) {
  auto& message = logaddexp::acl::unread_message();
  std::snprintf(message.data(), message.size(), "%s", expression);
}
