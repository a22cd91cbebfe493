// The operators behind aclnnLogAddExp and aclnnLogAddExp2, one for each base and mode. None has the
// type LogAddExp: CANN launches that with attributes of its own, and would find ours first.
#include "arch32/log_add_exp_tiling.h"
#include "log_add_exp_infer.h"
#include "register/op_def_registry.h"

namespace ops {

using logaddexp::ascend::Base;
using logaddexp::ascend::Mode;

template <Base kBase, Mode kMode>
class SumOfPowers : public OpDef {
 public:
  explicit SumOfPowers(const char* name) : OpDef(name) {
    any_shape_and_type(Input("x"));
    any_shape_and_type(Input("y"));
    any_shape_and_type(Output("out"));
    // CANN hands the kernel a strided output as if it were dense, and tiling cannot see its
    // strides. So they come as an attribute, in elements; {0} stands for row-major.
    Attr("out_strides").AttrType(OPTIONAL).ListInt({0});
    SetInferShape(logaddexp::ascend::infer_shape);
    SetInferDataType(logaddexp::ascend::infer_data_type);
    AICore().SetTiling(logaddexp::ascend::tile<kBase, kMode>).AddConfig("ascend910b");
  }

 private:
  static OpParamDef& any_shape_and_type(OpParamDef& tensor) {
    return tensor.ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
        .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
  }
};

using LogAddExpInner = SumOfPowers<Base::e, Mode::accurate>;
using LogAddExpBaseTwo = SumOfPowers<Base::two, Mode::accurate>;
using LogAddExpFast = SumOfPowers<Base::e, Mode::fast>;
using LogAddExpBaseTwoFast = SumOfPowers<Base::two, Mode::fast>;

OP_ADD(LogAddExpInner);
OP_ADD(LogAddExpBaseTwo);
OP_ADD(LogAddExpFast);
OP_ADD(LogAddExpBaseTwoFast);

}  // namespace ops
