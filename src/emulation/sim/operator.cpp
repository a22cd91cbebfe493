#include "emulation/sim/operator.h"

#include <algorithm>

#include "core/dtype.h"
#include "core/pairwise.h"
#include "core/shape.h"
#include "emulation/for_each_offset.h"
#include "emulation/sim/violation.h"

// Each operator's definition, and its kernel's entry for each element type.
#define LOGADDEXP_KERNEL(Type, name)   \
  namespace ops {                      \
  const OpDef& definition_of_##Type(); \
  }                                    \
  extern "C" logaddexp::sim::Entry name##_half, name##_bfloat16_t, name##_float;
#include "kernels.inc"
#undef LOGADDEXP_KERNEL

namespace logaddexp::sim {
namespace {

struct Operator {
  std::string_view type;
  const ops::OpDef& (*definition)();
  Entry* entries[3];  // by DType
};

constexpr Operator kOperators[] = {
#define LOGADDEXP_KERNEL(Type, name) \
  {#Type, ops::definition_of_##Type, {name##_half, name##_bfloat16_t, name##_float}},
#include "kernels.inc"
};

const Operator& find(std::string_view type) {
  const auto found = std::ranges::find(kOperators, type, &Operator::type);
  if (found == std::end(kOperators)) violate("OP_ADD", "no operator has the type ", type);
  return *found;
}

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

const ops::OpDef& definition_of(std::string_view type) { return find(type).definition(); }

std::optional<Tiling> tile(std::string_view type, const ConstView& x, const ConstView& y,
                           const ConstView& out, const fe::PlatFormInfos& platform) {
  const ops::OpDef& op = definition_of(type);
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
  return Tiling{find(type).entries[static_cast<int>(out.dtype)], context.tiling_data,
                context.block_dim, context.workspace_sizes[0]};
}

Launch make_launch(const Tiling& tiling, const ConstView& x, const ConstView& y, const View& out) {
  const auto kernel = [entry = tiling.entry, data = tiling.data, a = x.data, b = y.data,
                       result = out.data] {
    entry(address_of(a), address_of(b), address_of(result), nullptr, address_of(data.data()));
  };
  return {kernel, tiling.cores, {dense_range(x), dense_range(y)}, ranges_of(out)};
}

}  // namespace logaddexp::sim
