#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <typeinfo>

#include "logaddexp/types.h"

namespace logaddexp::test {

// Whether the call throws an Error of this kind, with `text` in its message.
template <class Kind>
testing::AssertionResult throws(const std::string& text, const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    if (dynamic_cast<const Kind*>(&error) != nullptr &&
        std::string(error.what()).find(text) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << typeid(error).name() << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace logaddexp::test
