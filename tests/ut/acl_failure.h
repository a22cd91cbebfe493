#pragma once

#include <gtest/gtest.h>

#include <string>

#include "acl/acl.h"

// Statuses are written as numbers, so that the headers' values are tested too.
inline testing::AssertionResult fails(int status, int expected, const std::string& text) {
  const char* const recent = aclGetRecentErrMsg();
  const std::string message = recent != nullptr ? recent : "";
  if (status == expected && message.find(text) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ", message: " << message;
}
