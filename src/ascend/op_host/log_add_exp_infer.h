// Shape and type inference. Only graph mode calls these; aclnn never does.
#pragma once

#include "register/op_def_registry.h"

namespace logaddexp::ascend {

ge::graphStatus infer_shape(gert::InferShapeContext* context);
ge::graphStatus infer_data_type(gert::InferDataTypeContext* context);

}  // namespace logaddexp::ascend
