// The entry of LogAddExpInner. CANN compiles it once for each type, named by DTYPE_X.
#include "arch32/kernel.h"

extern "C" __global__ __aicore__ void log_add_exp_inner(GM_ADDR x, GM_ADDR y, GM_ADDR out,
                                                        GM_ADDR workspace, GM_ADDR tiling) {
  using namespace logaddexp::ascend;
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(logaddexp::ascend::TilingData);
  GET_TILING_DATA_WITH_STRUCT(logaddexp::ascend::TilingData, tiling_data, tiling);
  (void)workspace;
  run_kernel<DTYPE_X, Base::e, Mode::accurate>(tiling_data, x, y, out);
}
