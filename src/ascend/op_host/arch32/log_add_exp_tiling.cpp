#include "log_add_exp_tiling.h"

#include <exception>

#include "../shapes.h"
#include "core/dtype.h"
#include "core/pairwise.h"
#include "core/shape.h"
#include "tile_plan.h"
#include "tiling/platform/platform_ascendc.h"

namespace logaddexp::ascend {
namespace {

template <class T>
T& present(T* pointer) {
  if (pointer == nullptr) throw ArgumentError("the tiling context is incomplete");
  return *pointer;
}

DType to_dtype(ge::DataType type) {
  if (type == ge::DT_FLOAT) return DType::float32;
  if (type == ge::DT_FLOAT16) return DType::float16;
  if (type == ge::DT_BF16) return DType::bfloat16;
  throw ArgumentError("unsupported type");
}

Dims output_strides(const gert::TilingContext& context) {
  const auto& attribute = present(present(context.GetAttrs()).GetListInt(0));
  Dims strides;
  for (size_t i = 0; i < attribute.GetSize(); ++i) {
    if (attribute.GetData()[i] < 0) throw ArgumentError("negative output stride");
    strides.push_back(attribute.GetData()[i]);
  }
  return strides == Dims(0) ? Dims() : strides;
}

// The front function may have shrunk an axis to 1 in both inputs, so each is broadcast to the
// output's shape here, and not to the other's.
ConstView input_view(const gert::TilingContext& context, size_t index, const Dims& out_shape) {
  const Dims shape = to_dims(present(context.GetInputShape(index)).GetStorageShape());
  core::element_count("an input", shape);
  if (core::broadcast(shape, out_shape) != out_shape)
    throw ArgumentError("an input exceeds the output");
  const Dims dense = core::strides_or_dense("an input", shape, {});
  const size_t added_axes = out_shape.size() - shape.size();
  Dims strides;
  for (size_t axis = 0; axis < out_shape.size(); ++axis) {
    const bool repeats = axis < added_axes || shape[axis - added_axes] == 1;
    strides.push_back(repeats ? 0 : dense[axis - added_axes]);
  }
  return {nullptr, to_dtype(present(context.GetInputDesc(index)).GetDataType()), out_shape,
          strides};
}

void fill_context(gert::TilingContext& context, Mode mode, bool has_third_scratch) {
  const ConstView out(nullptr, to_dtype(present(context.GetOutputDesc(0)).GetDataType()),
                      to_dims(present(context.GetOutputShape(0)).GetStorageShape()),
                      output_strides(context));
  const core::Loops loops =
      core::make_loops(input_view(context, 0, out.shape), input_view(context, 1, out.shape), out);

  const platform_ascendc::PlatformAscendC platform(&present(context.GetPlatformInfo()));
  uint64_t buffer_bytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, buffer_bytes);

  present(context.GetTilingData<TilingData>()) =
      plan_tiles(loops, {core::size_of(out.dtype), mode == Mode::accurate, has_third_scratch},
                 static_cast<int64_t>(buffer_bytes));
  context.SetBlockDim(cores_for(loops.size, platform.GetCoreNumAiv()));
  present(context.GetWorkspaceSizes(1)) = 0;
}

}  // namespace

// CANN takes only a status from here. The front function has already explained any bad input.
ge::graphStatus tile(gert::TilingContext* context, Mode mode, bool has_third_scratch) {
  try {
    fill_context(present(context), mode, has_third_scratch);
    return ge::GRAPH_SUCCESS;
  } catch (const std::exception&) {
    return ge::GRAPH_FAILED;
  }
}

}  // namespace logaddexp::ascend
