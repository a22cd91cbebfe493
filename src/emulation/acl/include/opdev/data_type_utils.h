// CANN numbers the types alike inside and outside, but in two enumerations. C++17.
#pragma once

#include "aclnn/acl_meta.h"

namespace op {

enum class DataType {};

inline DataType ToOpDataType(aclDataType type) { return static_cast<DataType>(type); }

}  // namespace op
