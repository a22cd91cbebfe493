#include "emulation/sim/operator.h"

#include <algorithm>

#include "core/dtype.h"
#include "core/pairwise.h"
#include "core/shape.h"
#include "emulation/for_each_offset.h"
#include "emulation/sim/violation.h"

// The kernel's entry, compiled once for each type.
using Entry = void(uint8_t* x, uint8_t* y, uint8_t* out, uint8_t* workspace, uint8_t* tiling);
extern "C" Entry log_add_exp_inner_float, log_add_exp_inner_half, log_add_exp_inner_bfloat16_t;

namespace logaddexp::sim {
namespace {

gert::StorageShape shape_of(const ConstView& view) {
  return {{{view.shape.begin(), view.shape.end()}}};
}

Range dense_range(const ConstView& view) {
  return {view.data,
          static_cast<uint64_t>(core::element_count("", view.shape) * core::size_of(view.dtype))};
}

// Its runs of consecutive elements.
std::vector<Range> ranges_of(const View& view) {
  const core::Loops loops = core::make_loops(view, view, view);
  const size_t run_axes = loops.axes[0].stride[core::kOut] == 1 ? 1 : 0;
  Dims shape;
  Dims strides;
  for (size_t i = loops.rank; i-- > run_axes;) {
    shape.push_back(loops.axes[i].extent);
    strides.push_back(loops.axes[i].stride[core::kOut]);
  }
  const int64_t bytes = core::size_of(view.dtype);
  std::vector<Range> ranges;
  emulation::for_each_offset(shape, strides, [&](int64_t offset) {
    ranges.emplace_back(static_cast<char*>(view.data) + offset * bytes,
                        (run_axes == 1 ? loops.axes[0].extent : 1) * bytes);
  });
  return ranges;
}

uint8_t* address_of(const void* data) { return static_cast<uint8_t*>(const_cast<void*>(data)); }

}  // namespace

ge::DataType to_cann(DType dtype) {
  constexpr ge::DataType kTypes[] = {ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_UNDEFINED};
  return kTypes[static_cast<int>(dtype)];
}

std::optional<Tiling> tile(const ConstView& x, const ConstView& y, const ConstView& out,
                           const fe::PlatFormInfos& platform) {
  const ops::OpDef& op = ops::registered_operator();
  gert::TilingContext context;
  context.input_shapes = {shape_of(x), shape_of(y)};
  context.output_shapes = {shape_of(out)};
  context.inputs = {{to_cann(x.dtype)}, {to_cann(y.dtype)}};
  context.outputs = {{to_cann(out.dtype)}};
  context.attributes.lists = {{op.attributes.at(0).default_values}};
  if (!out.strides.empty()) {
    context.attributes.lists[0].values.assign(out.strides.begin(), out.strides.end());
  }
  context.platform = platform;
  if (op.ai_core.tiling(&context) != ge::GRAPH_SUCCESS) return std::nullopt;
  if (context.block_dim < 1 || context.block_dim > platform.vector_cores) {
    violate("SetBlockDim", context.block_dim, " is outside 1 to ", platform.vector_cores);
  }
  if (context.workspace_sizes.size() != 1) violate("GetWorkspaceSizes", "ask for one size");
  return Tiling{context.tiling_data, context.block_dim, context.workspace_sizes[0]};
}

Launch make_launch(const Tiling& tiling, const ConstView& x, const ConstView& y, const View& out) {
  Entry* const entry = out.dtype == DType::float32   ? log_add_exp_inner_float
                       : out.dtype == DType::float16 ? log_add_exp_inner_half
                                                     : log_add_exp_inner_bfloat16_t;
  const auto kernel = [entry, data = tiling.data, a = x.data, b = y.data, result = out.data] {
    entry(address_of(a), address_of(b), address_of(result), nullptr, address_of(data.data()));
  };
  return {kernel, tiling.cores, {dense_range(x), dense_range(y)}, ranges_of(out)};
}

}  // namespace logaddexp::sim
