// CANN's tiling callback. It depends on nothing but its context, since CANN caches the result.
#pragma once

#include "register/op_def_registry.h"

namespace logaddexp::ascend {

ge::graphStatus tile(gert::TilingContext* context);

}  // namespace logaddexp::ascend
