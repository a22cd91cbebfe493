#pragma once

#include <string>

#include "logaddexp/types.h"

namespace logaddexp {

inline Mode checked(Mode mode) {
  if (mode == Mode::accurate || mode == Mode::fast) return mode;
  throw Error("unknown mode " + std::to_string(static_cast<int>(mode)) +
              "; the choices are accurate and fast");
}

}  // namespace logaddexp
