// CANN's tiling callback. It depends on nothing but its context, since CANN caches the result.
#pragma once

#include "../../op_kernel/log_add_exp_tiling_data.h"
#include "register/op_def_registry.h"

namespace logaddexp::ascend {

ge::graphStatus tile(gert::TilingContext* context, Mode mode, bool has_third_scratch);

template <Base kBase, Mode kMode>
ge::graphStatus tile(gert::TilingContext* context) {
  return tile(context, kMode, kHasThirdScratch<kBase, kMode>);
}

}  // namespace logaddexp::ascend
