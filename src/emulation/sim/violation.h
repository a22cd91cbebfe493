#pragma once

#include <sstream>
#include <stdexcept>

namespace logaddexp::sim {

// A kernel broke a rule. The message names the call and the rule.
class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Parts>
[[noreturn]] __attribute__((noinline)) void violate(const char* call, const Parts&... rule) {
  std::ostringstream text;
  ((text << call << ": ") << ... << rule);
  throw Violation(text.str());
}

}  // namespace logaddexp::sim
