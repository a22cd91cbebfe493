// The simulator as the NPU of the emulated runtime.
#include "emulation/acl/npu.h"

#include "cann/errors.h"
#include "core/float_environment.h"
#include "emulation/sim/operator.h"
#include "emulation/sim/violation.h"
#include "opdev/op_errno.h"

namespace logaddexp::sim {
namespace {

void simulate(const Launch& launch) {
  // A device knows nothing of the client's rounding mode, flush-to-zero or exception flags.
  const core::DefaultFloatEnvironment environment;
  try {
    run(launch);
  } catch (const Violation& violation) {
    throw acl::StatusError(ACLNN_ERR_RUNTIME_ERROR, violation.what());
  }
}

class SimulatedNpu final : public acl::Npu {
 public:
  int64_t vector_cores() const override { return kVectorCores; }

  bool lists_types(std::string_view type, DType x, DType y, DType out) const override {
    const ops::OpDef& op = definition_of(type);
    for (size_t combination = 0; combination < op.inputs[0].types.size(); ++combination) {
      const auto lists = [&](const ops::OpParamDef& parameter, DType dtype) {
        return combination < parameter.formats && parameter.types.at(combination) == to_cann(dtype);
      };
      if (lists(op.inputs[0], x) && lists(op.inputs[1], y) && lists(op.outputs[0], out)) {
        return true;
      }
    }
    return false;
  }

  std::optional<acl::TiledKernel> tile(std::string_view type, const ConstView& x,
                                       const ConstView& y, const ConstView& out) const override {
    const std::optional<Tiling> tiling = sim::tile(type, x, y, out);
    if (!tiling) return std::nullopt;
    return acl::TiledKernel{tiling->workspace_bytes, [tiling = *tiling](const auto&... views) {
                              simulate(make_launch(tiling, views...));
                            }};
  }
};

}  // namespace
}  // namespace logaddexp::sim

const logaddexp::acl::Npu& logaddexp::acl::npu() {
  static constexpr sim::SimulatedNpu kNpu;
  return kNpu;
}
