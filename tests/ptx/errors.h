// Neither is a logaddexp::Error, so a test that expects a refusal cannot take one for it.
#pragma once

#include <stdexcept>

namespace logaddexp::ptx {

// A kernel, or the code that launches it, did something wrong.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The PTX has something that the runner does not implement.
struct Unknown : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace logaddexp::ptx
