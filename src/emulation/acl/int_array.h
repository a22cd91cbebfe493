// The list of integers that an attribute is passed in.
#pragma once

#include <cstdint>
#include <vector>

struct aclIntArray {
  std::vector<int64_t> values;
};
