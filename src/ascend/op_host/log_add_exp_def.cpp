// The operator behind aclnnLogAddExp. Its type is not LogAddExp: CANN's built-in aclnnLogAddExp2
// launches that type with base 2, and would find ours first.
#include "arch32/log_add_exp_tiling.h"
#include "log_add_exp_infer.h"
#include "register/op_def_registry.h"

namespace ops {

class LogAddExpInner : public OpDef {
 public:
  explicit LogAddExpInner(const char* name) : OpDef(name) {
    any_shape_and_type(Input("x")).AutoContiguous();
    any_shape_and_type(Input("y")).AutoContiguous();
    any_shape_and_type(Output("out"));
    // CANN hands the kernel a strided output as if it were dense, and tiling cannot see its
    // strides. So they come as an attribute, in elements; {0} stands for row-major.
    Attr("out_strides").AttrType(OPTIONAL).ListInt({0});
    SetInferShape(logaddexp::ascend::infer_shape);
    SetInferDataType(logaddexp::ascend::infer_data_type);
    AICore().SetTiling(logaddexp::ascend::tile).AddConfig("ascend910b");
  }

 private:
  static OpParamDef& any_shape_and_type(OpParamDef& tensor) {
    return tensor.ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
        .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
  }
};

OP_ADD(LogAddExpInner);

}  // namespace ops
